package source

import "kfeed/internal/record"

// A Position is how far a source has come. A job stores it with each commit.
type Position struct {
	// Records counts as --skip does, and Digest is their running hash.
	Records int64
	Digest  uint64
}

// A Resumption is what a job's earlier runs have left for its source.
type Resumption struct {
	Job  string
	From Position
	// RestartCost ends the hint for an input that has changed. It says how many
	// records --restart would send twice.
	RestartCost string
}

// A Resumable is a Reader that can be the source of a job.
type Resumable interface {
	// Resume comes before the first Read. Records before the position are then not
	// Live, and Read fails before any other if they are not what the job consumed.
	Resume(Resumption) Cursor
}

// A Cursor follows the records that the run is done with, which lag behind those
// that it has read. It belongs to the goroutine that commits.
type Cursor interface {
	// Advance moves over the first n records of a chunk, or of a slice of one. It is
	// given every record once, in order.
	Advance(chunk *record.Chunk, n int)
	// Moved reports whether there is anything new to store.
	Moved() bool
	// Take returns the position for a commit to store.
	Take() Position
}
