package monitor

import (
	"context"
	"log/slog"
	"math"
	"strings"
	"sync"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/report"
	"kfeed/internal/source"
)

// ShortestInterval is the least time between lines of progress.
const ShortestInterval = 100 * time.Millisecond

// estimateLines is how many lines back the estimate of the time left looks. Input is
// read a chunk at a time, so a single interval of a slow run would mislead.
const estimateLines = 10

// StartProgress writes a line at every interval. No line follows stop, which may be
// called more than once, and does not wait for a sample that a slow disk holds up.
func StartProgress(out *console.Console, every time.Duration, sample Sampler) (stop func()) {
	running, cancel := context.WithCancel(context.Background())
	var writing sync.Mutex
	meter := meter{last: sample(), lastAt: time.Now()}
	go func() {
		for ticks := time.Tick(every); running.Err() == nil; {
			select {
			case <-running.Done():
				return
			case <-ticks:
			}
			i := meter.advance(sample(), time.Now())
			if writing.Lock(); running.Err() == nil {
				out.Progress(i.line(), i.fields()...)
			}
			writing.Unlock()
		}
	}()
	return func() {
		writing.Lock()
		defer writing.Unlock()
		cancel()
	}
}

// A meter turns successive samples into intervals.
type meter struct {
	last   *Sample
	lastAt time.Time
	lags   []lagAt // the oldest first
}

type lagAt struct {
	lag int64
	at  time.Time
}

// An interval is the time between two lines, with the sample at its end.
type interval struct {
	*Sample
	length, elapsed time.Duration
	// delivered has the records of this interval alone.
	delivered *report.Histogram
	// timeLeft is 0 if there is no estimate.
	timeLeft time.Duration
}

func (m *meter) advance(s *Sample, now time.Time) interval {
	i := interval{Sample: s, length: max(now.Sub(m.lastAt), 1), elapsed: now.Sub(s.Started), delivered: s.Latencies.Since(&m.last.Latencies)}
	m.last, m.lastAt = s, now
	if lag := s.Lag.Amount; s.Lag.Known {
		m.lags = append(m.lags[max(len(m.lags)-estimateLines, 0):], lagAt{lag, now})
		if oldest := m.lags[0]; lag < oldest.lag {
			if seconds := now.Sub(oldest.at).Seconds() * float64(lag) / float64(oldest.lag-lag); seconds < report.LongestEstimate.Seconds() {
				i.timeLeft = time.Duration(math.Ceil(seconds)) * time.Second
			}
		}
	}
	return i
}

func (i interval) hasLatency() bool { return i.delivered.Count() > 0 && !i.DryRun }

// line gives the totals, then the interval's pace, and then what is left.
func (i interval) line() string {
	totals := i.Phrases(console.Palette{})
	if i.Uncommitted > 0 {
		totals = append(totals, report.Grouped(i.Uncommitted)+" uncommitted")
	}
	// While records flow, some are always pending. That is news only when none was delivered.
	if i.Pending > 0 && i.delivered.Count() == 0 {
		totals = append(totals, report.Grouped(i.Pending)+" pending")
	}
	if len(totals) == 0 {
		totals = []string{"no records"}
	}
	line := strings.Join(totals, ", ") + "; " + report.Rate(i.delivered.Count(), i.length) + "/s"
	if i.hasLatency() {
		line += ", p99 " + report.RoughDuration(i.delivered.Permille(990))
	}
	switch lag := i.Lag.Amount; {
	case !i.Lag.Known:
	case lag+i.Queued == 0:
		line += "; all read"
	case lag == 0 || i.Lag.Unit == source.Records:
		line += "; " + report.Counted(lag+i.Queued, "record") + " left"
	default:
		line += "; " + report.ByteSize(lag) + " left"
	}
	if i.timeLeft > 0 {
		line += " (" + i.timeLeft.String() + ")"
	}
	return line
}

func (i interval) fields() []slog.Attr {
	fields := append(i.Fields(),
		slog.Int64("uncommitted", i.Uncommitted), slog.Int64("pending", i.Pending), slog.Int64("queued", i.Queued), slog.Int64("retries", i.Retries),
		slog.Int64("elapsed_ms", i.elapsed.Milliseconds()),
		slog.Float64("records_per_second", math.Round(1000*float64(i.delivered.Count())/i.length.Seconds())/1000))
	if i.hasLatency() {
		fields = append(fields, slog.Group("latency_ms",
			slog.Float64("p50", report.Millis(i.delivered.Permille(500))), slog.Float64("p99", report.Millis(i.delivered.Permille(990)))))
	}
	if i.Lag.Known {
		fields = append(fields, slog.Int64("lag_"+i.Lag.Unit.String(), i.Lag.Amount))
	}
	if i.timeLeft > 0 {
		fields = append(fields, slog.Int64("time_left_ms", i.timeLeft.Milliseconds()))
	}
	return fields
}
