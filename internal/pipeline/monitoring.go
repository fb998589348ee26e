package pipeline

import (
	"context"
	"sync/atomic"

	"kfeed/internal/monitor"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// monitoring is a run's lines of progress and its page of metrics. They begin before
// start-up, so that a port which is taken is found first, and a slow start is seen.
type monitoring struct {
	// ready says that start-up has made the parts that a sample reads.
	ready atomic.Bool
	// read counts the records that the source has given.
	read                      atomic.Int64
	stopProgress, stopMetrics func()
}

func (r *run) startMonitoring(ctx context.Context) (err error) {
	options, m := r.plan.Monitor, &r.monitoring
	// Start-up replaces the plan, so a sample cannot read it.
	atStart := monitor.Sample{Started: r.started, DryRun: r.plan.DryRun, BufferLimit: r.plan.Config.BufferMemory}
	sample := func() *monitor.Sample {
		s := atStart
		if m.ready.Load() {
			s.Lag = source.LagOf(r.reader) // first, since it may be slow
			s.Standing, s.Retries, s.BufferUsed = r.ledger.Standing(), r.sink.Retries(), r.sink.BufferUsed()
			s.Queued = m.read.Load() - s.Entered
		}
		return &s
	}
	if options.Metrics != "" {
		m.stopMetrics, err = monitor.ServeMetrics(ctx, r.env.Console, options.Metrics, sample)
	}
	if options.Progress > 0 && err == nil {
		m.stopProgress = monitor.StartProgress(r.env.Console, options.Progress, sample)
	}
	return err
}

// counting lets a sample see the records that are read ahead of their turn.
func (m *monitoring) counting(next read) read {
	return func(chunk *record.Chunk) error {
		err := next(chunk)
		if err == nil {
			m.read.Add(int64(len(chunk.Records)))
		}
		return err
	}
}

// endProgress leaves the last word to the closing line.
func (m *monitoring) endProgress() {
	if m.stopProgress != nil {
		m.stopProgress()
	}
}

func (m *monitoring) close() {
	m.endProgress()
	if m.stopMetrics != nil {
		m.stopMetrics()
	}
}
