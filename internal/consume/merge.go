package consume

import (
	"context"
	"math"
)

// A merger gives out the partitions' records in the order of their timestamps. It
// holds one fetch of each partition, and waits for none that has nothing to give.
type merger struct {
	consumer *Consumer
	held     map[int32][]Batch
}

func newMerger(c *Consumer) *merger { return &merger{consumer: c, held: map[int32][]Batch{}} }

// holds reports whether a partition is paused, until its records have had their turn.
func (m *merger) holds(partition int32) bool { return m != nil && len(m.held[partition]) > 0 }

// isComplete reports whether the earliest record of all is among those held.
func (m *merger) isComplete() bool {
	c := m.consumer
	if len(m.held) == 0 || len(c.ready) > 0 {
		return false
	}
	for number, p := range c.partitions {
		if p.behind() && !m.holds(number) && c.failure == nil {
			return false
		}
	}
	return true
}

func (m *merger) next(ctx context.Context) (Batch, error) {
	c := m.consumer
	for c.watch.beginWait(); !m.isComplete(); {
		if len(c.ready) == 0 {
			if err := c.fetch(ctx); err != nil {
				return Batch{}, err
			}
		}
		for _, batch := range c.ready {
			m.held[batch.Partition] = append(m.held[batch.Partition], batch)
			c.kafka.PauseFetchPartitions(c.only(batch.Partition))
		}
		c.ready = nil
	}
	first, earliest, second := int32(math.MaxInt32), int64(math.MaxInt64), int64(math.MaxInt64)
	for number, batches := range m.held {
		at := int64(math.MinInt64) // a batch with no records waits for nothing
		if records := batches[0].Records; len(records) > 0 {
			at = records[0].Timestamp.UnixMilli()
		}
		if at < earliest || at == earliest && number < first {
			first, earliest, at = number, at, earliest
		}
		second = min(second, at)
	}
	return m.takeUntil(first, second), nil
}

// takeUntil takes a partition's first records, up to the first that is after millis.
func (m *merger) takeUntil(number int32, millis int64) Batch {
	batch := m.held[number][0]
	for i := 1; i < len(batch.Records); i++ {
		if last := batch.Records[i-1]; batch.Records[i].Timestamp.UnixMilli() > millis {
			m.held[number][0].Records = batch.Records[i:]
			return Batch{number, batch.Records[:i], Position{last.Offset + 1, last.LeaderEpoch}}
		}
	}
	if m.held[number] = m.held[number][1:]; len(m.held[number]) == 0 {
		delete(m.held, number)
		if c := m.consumer; !c.partitions[number].finished() {
			c.kafka.ResumeFetchPartitions(c.only(number))
		}
	}
	return batch
}
