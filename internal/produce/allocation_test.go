package produce

import (
	"testing"

	"kfeed/internal/cluster"
	"kfeed/internal/record"
)

// A request costs a few allocations, however many records it carries.
func TestAccumulatingAllocatesNothingPerRecord(t *testing.T) {
	allocations := func(records int) float64 {
		m := newBench(t, 6, func(c *Config) { c.Linger, c.BatchSize, c.BatchMaxSize, c.BufferMemory = 0, 16<<10, 1<<20, 32<<20 })
		m.learnedConfig("t", cluster.TopicConfig{MaxMessageBytes: 1 << 20})
		chunk := &record.Chunk{Records: make([]record.Record, records)}
		for i := range chunk.Records {
			chunk.Records[i] = record.Record{Topic: "t", Key: make([]byte, 10), Value: make([]byte, 110), Partition: int32(i % 6)}
		}
		const runs = 100
		each := testing.AllocsPerRun(runs, func() {
			m.offer(chunk)
			for m.advance(); len(m.requests) > 0; {
				m.ack()
			}
		})
		if acked := m.statuses[record.Acked]; acked < runs*records {
			t.Fatalf("%d of %d records were acknowledged", acked, runs*records)
		}
		return each
	}
	if few, many := allocations(60), allocations(3000); many > few {
		t.Errorf("%v allocations for a request of 60 records, and %v for one of 3,000", few, many)
	}
}
