package monitor

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/source"
)

func (s *Sample) ack(records int64, latency time.Duration) {
	s.Acked += records
	s.Latencies.Add(latency, records)
}

func TestEachLineDescribesItsOwnInterval(t *testing.T) {
	now := time.Now()
	s := Sample{Started: now, Lag: source.BytesLeft(0, 1000e6)}
	m := meter{last: new(s), lastAt: now}
	for _, step := range []struct {
		happens func()
		want    string
	}{
		{func() {}, "no records; 0/s; 1 GB left"},
		{func() { s.ack(1_000_000, 2*time.Second); s.Lag.Amount, s.Pending = 900e6, 7 }, "1,000,000 acked; 100k/s, p99 2s; 900 MB left (1m30s)"},
		{func() { s.ack(50, 3*time.Millisecond); s.Failed = 1 }, "1,000,050 acked, 1 failed; 5/s, p99 3ms; 900 MB left (3m0s)"},
		{func() { s.Uncommitted = 2 }, "1,000,050 acked, 1 failed, 2 uncommitted, 7 pending; 0/s; 900 MB left (4m30s)"},
		{func() { s.Uncommitted, s.Pending, s.Lag.Amount = 0, 0, 1900e6 }, "1,000,050 acked, 1 failed; 0/s; 1.9 GB left"},
		{func() { s.Lag = source.BytesLeft(2001e6, 2000e6) }, "1,000,050 acked, 1 failed; 0/s; all read"},
		{func() { s.Queued = 1200 }, "1,000,050 acked, 1 failed; 0/s; 1,200 records left"},
		{func() { s.Lag.Known = false }, "1,000,050 acked, 1 failed; 0/s"},
	} {
		step.happens()
		now = now.Add(10 * time.Second)
		if got := m.advance(new(s), now).line(); got != step.want {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

func TestTheEstimateForgetsAnOldPace(t *testing.T) {
	now := time.Now()
	s := Sample{Lag: source.Lag{Known: true, Amount: 1_000_000 + 100 + 60, Unit: source.Records}}
	m := meter{last: new(s), lastAt: now}
	var last interval
	for i := range 200 {
		s.Lag.Amount -= map[bool]int64{true: 10_000, false: 1}[i < 100]
		now = now.Add(time.Second)
		last = m.advance(new(s), now)
	}
	if got, want := last.line(), "no records; 0/s; 60 records left (1m0s)"; got != want || len(m.lags) > estimateLines+1 {
		t.Errorf("got %q from %d samples, want %q", got, len(m.lags), want)
	}
	if fields := fmt.Sprint(last.fields()); !strings.HasSuffix(fields, " lag_records=60 time_left_ms=60000]") {
		t.Errorf("the fields are %s", fields)
	}
}

func TestLinesComeAtEachIntervalUntilTheyAreStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		out := console.New(&text, console.Quiet, console.ColorNever)
		stop := StartProgress(out, time.Minute, func() *Sample { return &Sample{} })
		time.Sleep(3*time.Minute + time.Second)
		stop()
		stop()
		time.Sleep(time.Hour)
		out.Flush(t.Context())
		if want := strings.Repeat("progress: no records; 0/s\n", 3); text.String() != want {
			t.Errorf("got %q, want %q", &text, want)
		}
	})
}

func TestASlowSampleNeitherDelaysTheEndNorFollowsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		var delay atomic.Int64
		out := console.New(&stderr, console.Normal, console.ColorNever)
		stop := StartProgress(out, time.Second, func() *Sample {
			time.Sleep(time.Duration(delay.Load()))
			return &Sample{}
		})
		delay.Store(int64(time.Hour))
		time.Sleep(2 * time.Second)
		began := time.Now()
		if stop(); time.Since(began) > 0 {
			t.Errorf("the end waited %v", time.Since(began))
		}
		time.Sleep(2 * time.Hour)
		if out.Flush(t.Context()); stderr.Len() > 0 {
			t.Errorf("after the end came %q", stderr.String())
		}
	})
}
