package bench

import (
	"cmp"
	"slices"
	"time"

	"kfeed/internal/config"
	"kfeed/internal/pipeline"
	"kfeed/internal/produce"
)

const (
	// SpeedNoise is how far below the fastest a trial may be, and count as its equal.
	SpeedNoise = 0.10
	// sizeNoise allows for batches that happen to be cut elsewhere.
	sizeNoise = 0.05
)

// A Status says how a trial ended.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Failed  Status = "failed"
	Stopped Status = "stopped" // by a signal
	NotRun  Status = "not_run"
)

// A Trial is one run of the whole input under one profile and codec.
type Trial struct {
	Config *config.Config
	Status Status
	// Error is the first that the run reported.
	Error   string
	Elapsed time.Duration
	// FellShort says that the records were delivered more slowly than they were due.
	FellShort bool
	pipeline.Result
}

// Safe reports whether the settings neither lose nor duplicate records.
func (t *Trial) Safe() bool { return t.Config.Idempotence && t.Config.Acks == produce.AcksAll }

// HasLatency is false where nothing is acknowledged.
func (t *Trial) HasLatency() bool { return t.Config.Acks != produce.AcksNone }

// Delivered counts the records that were acknowledged or, with acks=0, written.
func (t *Trial) Delivered() int64 { return t.Totals.Acked + t.Totals.Sent }

// RecordRate is in records a second.
func (t *Trial) RecordRate() float64 { return float64(t.Delivered()) / t.Elapsed.Seconds() }

// MegabyteRate is in millions of bytes of keys and values a second, before compression.
func (t *Trial) MegabyteRate() float64 { return float64(t.Totals.Bytes) / 1e6 / t.Elapsed.Seconds() }

// Flags choose the trial's profile and codec for produce.
func (t *Trial) Flags() []string {
	return []string{"--profile", t.Config.Profile, "-z", t.Config.Compression.String()}
}

// Choose returns the best and the fastest of the safe trials that succeeded, or
// nil. One that fell short of its rate counts only if all did. Of those within noise
// of the fastest, the best writes the fewest bytes; of those within noise of that,
// it is the first, as a plan has the simplest first.
func Choose(trials []*Trial) (best, fastest *Trial) {
	left := slices.DeleteFunc(slices.Clone(trials), func(t *Trial) bool { return t.Status != OK || !t.Safe() })
	if len(left) == 0 {
		return nil, nil
	}
	if kept := slices.DeleteFunc(slices.Clone(left), func(t *Trial) bool { return t.FellShort }); len(kept) > 0 {
		left = kept
	}
	fastest = slices.MaxFunc(left, func(a, b *Trial) int { return cmp.Compare(a.RecordRate(), b.RecordRate()) })
	left = slices.DeleteFunc(left, func(t *Trial) bool { return t.RecordRate() < fastest.RecordRate()*(1-SpeedNoise) })
	smallest := slices.MinFunc(left, func(a, b *Trial) int { return cmp.Compare(a.WireBytes, b.WireBytes) })
	left = slices.DeleteFunc(left, func(t *Trial) bool { return float64(t.WireBytes) > float64(smallest.WireBytes)*(1+sizeNoise) })
	return left[0], fastest
}
