package pipeline

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"syscall"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// An ending collects, from any goroutine, the reasons why a run stops.
type ending struct {
	mu sync.Mutex
	reasons
}

type reasons struct {
	signal syscall.Signal
	kinds  []problem.Kind
	// unreported are the problems that no record's receipt has carried.
	unreported []*problem.Error
	// lost says that records are gone whose receipts say acked.
	lost bool
}

func (e *ending) update(change func(*reasons)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.reasons)
}

func (e *ending) snapshot() (s reasons) {
	e.update(func(r *reasons) { s = reasons{r.signal, slices.Clone(r.kinds), slices.Clone(r.unreported), r.lost} })
	return s
}

func (e *ending) noteSignal(signal syscall.Signal) {
	e.update(func(r *reasons) { r.signal = cmp.Or(r.signal, signal) })
}

// stop ends reading because of a problem that is reported elsewhere.
func (r *run) stop(kind problem.Kind) {
	r.noteKind(kind)
	r.stopReading()
}

func (r *run) noteKind(kind problem.Kind) {
	r.ending.update(func(end *reasons) {
		if !slices.Contains(end.kinds, kind) {
			end.kinds = append(end.kinds, kind)
		}
	})
}

// fail ends reading because of a problem that belongs to no record.
func (r *run) fail(p *problem.Error) {
	r.note(p)
	r.stopReading()
}

// note has a problem reported at the end, and count towards the exit code.
func (r *run) note(p *problem.Error) {
	r.ending.update(func(end *reasons) {
		if !slices.Contains(end.unreported, p) {
			end.unreported = append(end.unreported, p)
		}
	})
	r.noteKind(p.Kind)
}

// countFailures applies the policy to n more failed records, and reports
// whether the run goes on.
func (r *run) countFailures(cause *problem.Error, n int64) bool {
	total := r.failed.Add(n)
	if !r.Policy.stops(cause.Kind, total) {
		return true
	}
	if r.DryRun {
		// It goes on to find every bad record, and exits as the real run would.
		if total-n <= r.Policy.MaxErrors {
			r.noteKind(cause.Kind)
		}
		return true
	}
	if limit := r.Policy.MaxErrors; limit > 0 && total > limit && total-n <= limit {
		r.fail(problem.New(cause.Kind, "stopped: more records failed than --max-errors %d allows", limit))
	}
	r.stop(cause.Kind)
	return false
}

// A listener takes the producer's news to the ledger, the console and the policy.
type listener struct{ *run }

func (l listener) Settle(outcome record.Outcome) {
	if outcome.Ordinals[0] == positionOrdinal {
		return // if it failed, Halt has said why
	}
	l.ledger.Settle(l.leaveHintToJob(outcome))
	if cause := outcome.Err; cause != nil && cause.Kind != problem.Aborted {
		l.ending.update(func(end *reasons) {
			end.unreported = slices.DeleteFunc(end.unreported, func(p *problem.Error) bool { return errors.Is(cause, p) })
		})
		l.countFailures(cause, int64(len(outcome.Ordinals)))
	}
}

func (l listener) Warn(p *problem.Error)            { l.Console.Warning(p) }
func (l listener) Trace(format string, args ...any) { l.Console.Debugf(format, args...) }

func (l listener) Lost(cause *problem.Error) {
	l.ending.update(func(end *reasons) { end.lost = true })
	l.note(cause)
}

func (l listener) Halt(cause *problem.Error) {
	// Outside a transaction, the records that a signal cuts short carry the cause.
	cutShort := l.interrupted.Err() != nil && cause.Kind == problem.Expired && l.Transactions == nil
	if cause.Kind != problem.Aborted && !cutShort {
		l.fail(cause)
	}
}
