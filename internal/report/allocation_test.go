package report

import (
	"io"
	"testing"

	"kfeed/internal/record"
)

func TestTheLedgerAllocatesNothingPerRecord(t *testing.T) {
	// The printer runs beside the test, so a page or its text may be new now and then.
	const runs, allowedForAChunk = 200, 4
	for name, style := range map[string]Style{"text": Text, "jsonl": JSONL, "none": None} {
		f := start(Options{Style: style, Out: io.Discard})
		c := liveChunk(0, record.MaxChunkRecords)
		o := outcome(record.Acked, nil, ordinalsOf(c)...)
		allocations := testing.AllocsPerRun(runs, func() {
			if err := f.WaitForRoom(t.Context()); err != nil {
				t.Fatal(err)
			}
			f.Add(c)
			f.Settle(o)
			c.First += record.MaxChunkRecords
			for i := range o.Ordinals {
				o.Ordinals[i] += record.MaxChunkRecords
			}
		})
		f.finish(t)
		if allocations > allowedForAChunk {
			t.Errorf("%s: %v allocations for a chunk of %d records", name, allocations, record.MaxChunkRecords)
		}
	}
}
