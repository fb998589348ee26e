package pipeline

import (
	"context"
	"strconv"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
)

// A stall is reported again when its reason changes, but no sooner than
// stallQuiet, and at the latest after stallReminder.
const (
	stallPoll     = 500 * time.Millisecond
	stallQuiet    = 3 * time.Second
	stallReminder = 30 * time.Second
)

// supervise returns when reading has ended and every record is settled.
func (r *run) supervise() {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		<-r.reading.Done()
		r.gate.Lock()
		defer r.gate.Unlock()
		r.closed = true
		if r.committer != nil {
			r.committer.finish()
		}
		r.sink.Finish()
	}()

	poll := time.NewTicker(stallPoll)
	defer poll.Stop()
	var stalls stallReporter
	var slowClose <-chan time.Time
	interrupted, forced := r.interrupted.Done(), r.forced.Done()
	for {
		select {
		case <-flushed:
			return
		case <-poll.C:
			if stall, ok := r.sink.Stall(); ok && stalls.due(stall) {
				r.Console.Warnf("%s%s", stall.Reason, timeLeft(stall.Left))
			}
			// With idle input or a stalled cluster, there is no write that would find this out.
			if r.interrupted.Err() == nil && r.Report.HasReceipts() && console.ReaderGone(r.Report.Out) {
				r.outputClosed()
			}
		case <-interrupted:
			interrupted, slowClose = nil, time.After(stallPoll)
		case <-slowClose:
			r.Console.Notef("stopping: waiting up to %v for what was read; interrupt again to give up now", r.Config.CloseTimeout)
		case <-forced:
			forced, slowClose = nil, nil
			r.sink.Abandon(problem.From(context.Cause(r.forced)))
		}
	}
}

type stallReporter struct {
	reason string
	at     time.Time
}

func (s *stallReporter) due(stall produce.Stall) bool {
	since := time.Since(s.at)
	if since < stallQuiet || since < stallReminder && stall.Reason == s.reason {
		return false
	}
	s.reason, s.at = stall.Reason, time.Now()
	return true
}

func timeLeft(left time.Duration) string {
	if left == produce.Forever {
		return "; no time limit"
	}
	return "; " + strconv.Itoa(int(left.Round(time.Second).Seconds())) + "s left"
}
