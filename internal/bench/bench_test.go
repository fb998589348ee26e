package bench

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"kfeed/internal/config"
	"kfeed/internal/produce"
)

func TestChoose(t *testing.T) {
	with := func(acks produce.Acks, idempotent bool, status Status, rate, wire int64) *Trial {
		t := &Trial{Config: &config.Config{}, Status: status, Elapsed: time.Second}
		t.Config.Acks, t.Config.Idempotence, t.Totals.Acked, t.WireBytes = acks, idempotent, rate, wire
		return t
	}
	safe := func(rate, wire int64) *Trial { return with(produce.AcksAll, true, OK, rate, wire) }
	for _, c := range []struct {
		name          string
		trials        []*Trial
		best, fastest int
	}{
		{"clearly faster beats smaller", []*Trial{safe(890, 10), safe(1000, 100)}, 1, 1},
		{"within noise, fewer bytes", []*Trial{safe(1000, 100), safe(910, 50)}, 1, 0},
		{"within noise on both, the simpler", []*Trial{safe(950, 104), safe(1000, 100)}, 0, 1},
		{"simpler but larger", []*Trial{safe(1000, 106), safe(950, 100)}, 1, 0},
		{"noise does not chain", []*Trial{safe(1000, 100), safe(920, 50), safe(850, 10)}, 1, 0},
		{"never fire-and-forget", []*Trial{with(produce.AcksNone, false, OK, 9000, 1), safe(10, 100)}, 1, 1},
		{"acks=all is not enough", []*Trial{with(produce.AcksAll, false, OK, 9000, 1), safe(10, 100)}, 1, 1},
		{"never a failed one", []*Trial{with(produce.AcksAll, true, Failed, 9000, 1), safe(10, 100)}, 1, 1},
		{"never a stopped one", []*Trial{safe(10, 100), with(produce.AcksAll, true, Stopped, 9000, 1)}, 0, 0},
		{"nothing safe", []*Trial{with(produce.AcksLeader, false, OK, 10, 1)}, -1, -1},
		{"no trials", nil, -1, -1},
	} {
		best, fastest := Choose(c.trials)
		if b, f := slices.Index(c.trials, best), slices.Index(c.trials, fastest); b != c.best || f != c.fastest {
			t.Errorf("%s: best %d and fastest %d, want %d and %d", c.name, b, f, c.best, c.fastest)
		}
	}
}

func TestGenerate(t *testing.T) {
	const records = 500
	for _, size := range []int{1, 50, 110, 200, 4096} {
		var text, packed bytes.Buffer
		if _, err := Generate(&text, records, size, nil); err != nil || text.Len() != records*(size+1) {
			t.Fatalf("size %d: %d bytes, %v", size, text.Len(), err)
		}
		isEvent := size >= 110
		for line := range bytes.Lines(text.Bytes()) {
			if len(line) != size+1 || isEvent && !json.Valid(line) {
				t.Fatalf("size %d: %q", size, line)
			}
		}
		packer := gzip.NewWriter(&packed)
		if _, err := packer.Write(text.Bytes()); err != nil || packer.Close() != nil {
			t.Fatal(err)
		}
		if ratio := float64(text.Len()) / float64(packed.Len()); isEvent && (ratio < 2.5 || ratio > 6) {
			t.Errorf("size %d: gzip shrinks it %.1f times", size, ratio)
		}
	}
}

// A signaller sends a signal at the first write.
type signaller struct {
	signals chan os.Signal
	written int
}

func (s *signaller) Write(b []byte) (int, error) {
	if s.written == 0 {
		s.signals <- syscall.SIGTERM
	}
	s.written += len(b)
	return len(b), nil
}

func TestGenerateStopsAtASignal(t *testing.T) {
	const size = 100_000
	out := &signaller{signals: make(chan os.Signal, 1)}
	if signal, err := Generate(out, 10, size, out.signals); signal != syscall.SIGTERM || err != nil || out.written > size+1 {
		t.Errorf("signal %d and error %v, after %d bytes", signal, err, out.written)
	}
}
