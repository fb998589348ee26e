package job

import (
	"kfeed/internal/cluster"
	"kfeed/internal/record"
)

// A Checkpoint is what a transaction carries beside the run's records.
type Checkpoint struct {
	// Records go to the position topic.
	Records []record.Record
	// Offsets, unless nil, are committed to a consumer group.
	Offsets *cluster.GroupOffsets
}

// Checkpoints follow the records that a run is done with, for the goroutine that commits.
type Checkpoints interface {
	Advance(chunk *record.Chunk, n int)
	Moved() bool
	// Take returns the checkpoint for the transaction that is ending, which may be
	// the run's last. Decided is then told its status.
	Take(last bool) Checkpoint
	Decided(record.Status)
}

// NoCheckpoints is for transactions that carry only records.
type NoCheckpoints struct{}

// Advance does nothing.
func (NoCheckpoints) Advance(*record.Chunk, int) {}

// Moved is never so.
func (NoCheckpoints) Moved() bool { return false }

// Take returns an empty checkpoint.
func (NoCheckpoints) Take(bool) Checkpoint { return Checkpoint{} }

// Decided does nothing.
func (NoCheckpoints) Decided(record.Status) {}
