package trial

import (
	"context"
	"os"
	"syscall"
)

// pendingSignal returns 0 if none has come.
func pendingSignal(signals <-chan os.Signal) syscall.Signal {
	select {
	case signal := <-signals:
		number, _ := signal.(syscall.Signal)
		return number
	default:
		return 0
	}
}

// A halt stops a run as a signal does. It has no number, so the run's result shows none.
type halt struct{}

func (halt) Signal()        {}
func (halt) String() string { return "halt" }

// withHalt passes signals on until ctx ends. Its function adds a halt, and is called at most once.
func withHalt(ctx context.Context, signals <-chan os.Signal) (<-chan os.Signal, func()) {
	merged := make(chan os.Signal, 1)
	pass := func(signal os.Signal) {
		select {
		case merged <- signal:
		case <-ctx.Done():
		}
	}
	go func() {
		for {
			select {
			case signal := <-signals:
				pass(signal)
			case <-ctx.Done():
				return
			}
		}
	}()
	return merged, func() { go pass(halt{}) }
}
