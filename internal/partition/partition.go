// Package partition chooses each record's partition as the clients it names
// would, or leaves the choice to the accumulator, which owns stickiness. It
// does no I/O.
package partition

import (
	"hash/crc32"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A Strategy maps records to partitions.
type Strategy uint8

// The strategies.
const (
	Murmur2       Strategy = iota // Java's default
	UniformSticky                 // ignores keys, and fills one batch at a time
	RoundRobin                    // ignores keys, and moves on with every record
	CRC32                         // librdkafka's default, consistent_random
	FNV1a                         // sarama's default
)

// StrategyNames lists the strategies' names, in the order of their constants.
func StrategyNames() []string {
	return []string{"murmur2", "uniform-sticky", "round-robin", "crc32", "fnv1a"}
}

func (s Strategy) String() string { return StrategyNames()[s] }

// IgnoresKeys reports whether records with equal keys may land apart.
func (s Strategy) IgnoresKeys() bool { return s == UniformSticky || s == RoundRobin }

// Of returns a key's partition, or record.AnyPartition if the key does not
// decide it. There must be at least one partition.
func (s Strategy) Of(key []byte, partitions int32) int32 {
	var hash uint32
	switch {
	case key == nil:
		return record.AnyPartition
	case s == Murmur2:
		hash = murmur2(key) & 0x7fffffff
	case s == CRC32 && len(key) > 0: // librdkafka takes an empty key for no key
		hash = crc32.ChecksumIEEE(key)
	case s == FNV1a:
		// The magnitude of the hash as a signed number.
		if hash = fnv1a(key); int32(hash) < 0 {
			hash = -hash
		}
	default:
		return record.AnyPartition
	}
	return int32(hash % uint32(partitions))
}

// A Partitioner serves one run, from one goroutine, in input order.
type Partitioner struct {
	strategy Strategy
	explicit bool
	// partition is the explicit one.
	partition int32
	// turns is each topic's next round-robin partition.
	turns  map[string]int32
	warned bool
}

// New returns a partitioner that follows a strategy.
func New(strategy Strategy) *Partitioner {
	return &Partitioner{strategy: strategy, turns: map[string]int32{}}
}

// NewExplicit returns a partitioner that sends everything to one partition.
func NewExplicit(partition int32) *Partitioner {
	return &Partitioner{explicit: true, partition: partition}
}

// Check refuses an explicit partition that the topic lacks. Call it before the
// topic's first Assign.
func (p *Partitioner) Check(topic string, partitions int32) error {
	if !p.explicit || 0 <= p.partition && p.partition < partitions {
		return nil
	}
	return problem.New(problem.Refused, "topic %q has no partition %d: its partitions are 0 to %d", topic, p.partition, partitions-1).
		WithHint("give -p one of those, or leave it out")
}

// Assign sets the partition of the live records, and rejects those that cannot
// have one. partitions gives a topic's count, which is at least 1. Assign
// returns a warning, once in a run, when order by key is lost; otherwise nil.
func (p *Partitioner) Assign(chunk *record.Chunk, partitions func(topic string) int32) (warning *problem.Error) {
	records := chunk.Records
	var topic string
	var count int32
	for i := range records {
		r := &records[i]
		if r.Fate != record.Live {
			continue
		}
		if count == 0 || r.Topic != topic {
			topic, count = r.Topic, partitions(r.Topic)
		}
		switch {
		case p.explicit:
			r.Partition = p.partition
		case p.strategy == RoundRobin:
			r.Partition = p.turns[topic] % count
			p.turns[topic] = r.Partition + 1
		default:
			r.Partition = p.strategy.Of(r.Key, count)
		}
	}
	if p.warned || !p.strategy.IgnoresKeys() || !anyKeyed(records) {
		return nil
	}
	p.warned = true
	return problem.New(problem.Usage, "the %s partitioner ignores keys, so records with the same key lose their order", p.strategy).
		WithHint("--partitioner murmur2 keeps each key on one partition")
}

func anyKeyed(records []record.Record) bool {
	for i := range records {
		if r := &records[i]; r.Fate == record.Live && r.Key != nil {
			return true
		}
	}
	return false
}
