package pipeline

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// A cancelled context wakes its waiters before it cancels its children. Here
// the two are apart, to hold that moment open.
func TestAnAwaitedSignalHasAlsoEndedReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r run
		r.interrupted, r.interrupt = context.WithCancel(t.Context())
		r.reading, r.stopReading = context.WithCancel(t.Context())
		r.interrupt()
		time.AfterFunc(time.Minute, r.stopReading)

		r.awaitSignal(time.Now().Add(signalLag))
		if r.reading.Err() == nil {
			t.Error("reading goes on, so half a line would be sent")
		}
	})
}
