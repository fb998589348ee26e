package pipeline

import (
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A Window is the part of the input to send. The zero Window is all of it.
type Window struct {
	// Skip passes over that many records, whatever they hold.
	Skip int64
	// Limit ends the input after that many receipts, unless it is 0.
	Limit int64
	// Expect, unless nil, is how many records the input must have.
	Expect *int64
}

// skipping wraps read to pass over the first n records. It comes before they
// are taken apart, so that they cost little and a bad one does no harm.
func skipping(n int64, read func(*record.Chunk) error) func(*record.Chunk) error {
	return func(chunk *record.Chunk) error {
		err := read(chunk)
		for i := 0; n > 0 && i < len(chunk.Records); i++ {
			if r := &chunk.Records[i]; r.Fate != record.Blank {
				r.Fate, r.Err = record.Skipped, nil
				n--
			}
		}
		return err
	}
}

// cutAtLimit shortens chunk to the records within the limit, and reports whether
// that is now reached.
func (r *run) cutAtLimit(chunk *record.Chunk) bool {
	if r.Window.Limit == 0 {
		return false
	}
	for i := range chunk.Records {
		if !chunk.Records[i].Fate.HasReceipt() {
			continue
		}
		if r.taken >= r.Window.Limit { // by an earlier run of the job
			*chunk = chunk.Slice(0, i)
			return true
		}
		if r.taken++; r.taken == r.Window.Limit {
			*chunk = chunk.Slice(0, i+1)
			return true
		}
	}
	return false
}

// countRead counts records as --skip does, where anything needs that count.
func (r *run) countRead(chunk *record.Chunk) {
	if r.Window.Expect == nil && r.Transactions == nil {
		return
	}
	var read int64
	for i := range chunk.Records {
		if chunk.Records[i].Fate != record.Blank {
			read++
		}
	}
	r.read.Add(read)
}

// reachEnd notes that all of the input was read.
func (r *run) reachEnd() {
	if expect := r.Window.Expect; expect != nil && r.read.Load() != *expect {
		r.missedExpect.Store(true)
		r.fail(problem.New(problem.Input, "the input has %d records, and --expect is %d", r.read.Load(), *expect).
			WithHint("check that whatever wrote the input ran to its end"))
	}
	if _, onlyFiles := r.reader.Size(); !onlyFiles {
		r.endedAt = time.Now()
	}
	r.exhausted.Store(true)
}
