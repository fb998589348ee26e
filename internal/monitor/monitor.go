// Package monitor shows a run while it goes on: as lines of progress, and as a page
// for Prometheus. Both ask the run for a sample when they need one, so a record
// costs the same whether or not anybody watches.
package monitor

import (
	"time"

	"kfeed/internal/report"
	"kfeed/internal/source"
)

// Options say how a run is watched. The zero value does not watch it.
type Options struct {
	// Progress is the time between lines of progress, or 0 for none.
	Progress time.Duration
	// Metrics is the host and port to serve on, or empty.
	Metrics string
}

// A Sample is the state of a run at one moment. It holds no text, so nothing of a
// record, a path or a setting can reach those who watch.
type Sample struct {
	report.Standing
	Started time.Time
	DryRun  bool
	// Retries counts the batches that were sent again.
	Retries int64
	// BufferUsed is the part of BufferLimit, which is buffer.memory, that batches take.
	BufferUsed, BufferLimit int
	// Queued records are read, and wait for their turn. The lag no longer has them.
	Queued int64
	Lag    source.Lag
}

// A Sampler may be called from several goroutines at once.
type Sampler func() *Sample
