package bench

import (
	"slices"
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
