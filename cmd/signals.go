package cmd

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"
)

// stopSignals keeps signals from ending the process, so that a job can flush and
// clean up. The first also ends a.stopped. A closed stdout becomes a failed write.
func (a *app) stopSignals() <-chan os.Signal {
	caught := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		caught = append(caught, syscall.SIGHUP)
	}
	if a.stop == nil {
		a.stopped, a.stop = signal.NotifyContext(context.Background(), caught...)
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, caught...)
	signal.Ignore(syscall.SIGPIPE)
	return signals
}

// untilStopped ends when a caught signal has come. Where none is caught it never
// ends, as a signal then ends the process.
func (a *app) untilStopped() context.Context { return cmp.Or(a.stopped, context.Background()) }
