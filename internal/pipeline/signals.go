package pipeline

import (
	"context"
	"os"
	"syscall"
	"time"

	"kfeed/internal/problem"
)

const (
	// signalEcho is how long a repeat counts as the same signal. timeout(1), for one,
	// signals its child and then the whole process group.
	signalEcho = 50 * time.Millisecond
	// signalLag allows for a sender that signals the writer of our input first, and
	// us a moment later.
	signalLag = 25 * time.Millisecond
)

// watchSignals stops the run at the first signal, and gives up what is left of
// it at the second or after the close timeout.
func (r *run) watchSignals() {
	interrupted := r.interrupted.Done()
	var closeTimeout <-chan time.Time
	var first time.Time
	take := func(signal os.Signal) {
		number, _ := signal.(syscall.Signal)
		r.ending.update(func(end *reasons) {
			// A terminal that hangs up is a closed stdout too, and that may be seen first.
			if end.signal == 0 || end.signal == syscall.SIGPIPE && number == syscall.SIGHUP {
				end.signal = number
			}
		})
		r.interrupt()
		if first.IsZero() {
			first = time.Now()
		} else if time.Since(first) > signalEcho {
			r.force(problem.New(problem.Expired, "given up at the second signal"))
		}
	}
	for {
		select {
		case signal := <-r.Signals:
			take(signal)
		case caughtUp := <-r.signalProbes:
			for len(r.Signals) > 0 {
				take(<-r.Signals)
			}
			close(caughtUp)
		case <-interrupted:
			interrupted, closeTimeout = nil, time.After(r.Config.CloseTimeout)
		case <-closeTimeout:
			r.force(problem.New(problem.Expired, "not acknowledged within --close-timeout (%v)", r.Config.CloseTimeout))
		case <-r.forced.Done():
			return
		}
	}
}

// awaitSignal returns once any signal that is sent by the deadline has
// interrupted the run and ended reading. A signal to a whole pipeline ends the
// writer of our input too, and that end can get here first.
func (r *run) awaitSignal(deadline time.Time) {
	r.catchUpWithSignals(deadline)
	if r.interrupted.Err() != nil {
		<-r.reading.Done() // a context is cancelled a moment after its parent
	}
}

func (r *run) catchUpWithSignals(deadline time.Time) {
	select {
	case <-r.interrupted.Done():
		return
	case <-time.After(time.Until(deadline)):
	}
	awaitSignalDelivery()
	caughtUp := make(chan struct{})
	select {
	case r.signalProbes <- caughtUp:
		<-caughtUp
	case <-r.interrupted.Done():
	}
}

// unlessInterrupted leaves a step of start-up behind when ctx ends. It is for
// those that read files, which no context can cut short.
func unlessInterrupted[T any](ctx context.Context, step func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = step()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// failedStart blames the signal, if one has come, for an error at start-up.
func (r *run) failedStart(err error) (Result, error) {
	if signal := r.ending.snapshot().signal; signal != 0 {
		return Result{Signal: signal}, nil
	}
	return Result{}, err
}

func (r *run) outputClosed() {
	r.ending.noteSignal(syscall.SIGPIPE)
	r.interrupt()
}
