package pipeline

import (
	"os"
	"syscall"
	"testing"
	"time"

	"kfeed/internal/stop"
)

func TestAnAwaitedSignalHasAlsoEndedReading(t *testing.T) {
	for range 1000 {
		signals := make(chan os.Signal, 1)
		s := startStopper(stop.New(stop.Policy{}, false, time.Hour), signals)
		signals <- syscall.SIGTERM
		if s.awaitSignal(0); s.reading.Err() == nil {
			t.Fatal("reading goes on, so half a line would be sent")
		}
		s.close()
	}
}

func TestASignalAtTheVeryEndIsNotLost(t *testing.T) {
	for range 100 {
		signals := make(chan os.Signal, 1)
		s := startStopper(stop.New(stop.Policy{}, false, time.Hour), signals)
		signals <- syscall.SIGTERM
		if caught := s.close(); caught != syscall.SIGTERM {
			t.Fatalf("the signal is %v", caught)
		}
	}
}
