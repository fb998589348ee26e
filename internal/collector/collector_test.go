package collector

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func currentPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func collectAndAwaitLoadPercent(t *testing.T) {
	t.Helper()
	runtime.GC()
	for deadline := time.Now().Add(time.Minute); currentPercent() != loadPercent; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("after a collection the percent is %d, want %d", currentPercent(), loadPercent)
		}
	}
}

func TestPace(t *testing.T) {
	t.Setenv("GOGC", "77")
	debug.SetGCPercent(77)
	Pace()
	if PaceForVerifying(); currentPercent() != 77 {
		t.Errorf("the user's GOGC=77 became %d", currentPercent())
	}

	t.Setenv("GOGC", "")
	if Pace(); currentPercent() != startPercent {
		t.Errorf("before the first collection the percent is %d, want %d", currentPercent(), startPercent)
	}
	collectAndAwaitLoadPercent(t)

	Pace()
	if PaceForVerifying(); currentPercent() != verifyPercent || steady.percent != verifyPercent {
		t.Errorf("for verifying the percent is %d and then %d, want %d", currentPercent(), steady.percent, verifyPercent)
	}
}
