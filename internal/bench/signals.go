package bench

import (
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
