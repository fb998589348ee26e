//go:build unix

package pipeline

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// awaitSignalDelivery returns when the signals sent so far are in their channel.
// It sends a harmless one after them, which takes the same way through the
// kernel and the runtime.
func awaitSignalDelivery() {
	marker := make(chan os.Signal, 1)
	signal.Notify(marker, syscall.SIGWINCH)
	defer signal.Stop(marker)
	if syscall.Kill(os.Getpid(), syscall.SIGWINCH) == nil {
		select {
		case <-marker:
		case <-time.After(time.Second):
		}
	}
}
