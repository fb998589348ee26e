package dryrun

import (
	"cmp"
	"hash/maphash"
	"slices"

	"kfeed/internal/record"
	"kfeed/internal/report"
)

const (
	// maxCounters bounds the memory, to a few megabytes. A count is then too low
	// by at most the number of records over maxCounters.
	maxCounters = 1 << 14
	maxKeyText  = 64
	shownKeys   = 5
)

var seed = maphash.MakeSeed()

// A keyCounter finds the commonest keys by the method of Misra and Gries: when
// there is no counter left for a new key, every count drops by one.
type keyCounter struct {
	index    map[identity]int32
	counters []counter
	drops    int64
}

type identity struct {
	topic string
	hash  uint64
}

type counter struct {
	identity
	text      [maxKeyText]byte
	length    int
	partition int32
	// seen counts the key since it got its counter, when drops was since. The
	// counter is lost when the drops after that catch up with it.
	seen, since int64
}

func (k *keyCounter) add(topic string, key []byte, partition int32) {
	id := identity{topic, maphash.Bytes(seed, key)}
	if i, ok := k.index[id]; ok {
		c := &k.counters[i]
		if c.seen++; c.partition != partition {
			c.partition = record.AnyPartition
		}
		return
	}
	if len(k.counters) == maxCounters {
		k.drop()
		return
	}
	if k.index == nil {
		k.index = map[identity]int32{}
	}
	c := counter{identity: id, partition: partition, seen: 1, since: k.drops}
	c.length = copy(c.text[:], key)
	k.index[id] = int32(len(k.counters))
	k.counters = append(k.counters, c)
}

func (k *keyCounter) drop() {
	k.drops++
	k.counters = slices.DeleteFunc(k.counters, func(c counter) bool { return c.seen <= k.drops-c.since })
	clear(k.index)
	for i := range k.counters {
		k.index[k.counters[i].identity] = int32(i)
	}
}

// hottest leaves out keys that may be no commoner than one that it has lost.
func (k *keyCounter) hottest() []report.HotKey {
	counters := slices.Clone(k.counters)
	slices.SortStableFunc(counters, func(a, b counter) int { return cmp.Compare(b.seen, a.seen) })
	var keys []report.HotKey
	for _, c := range counters[:min(len(counters), shownKeys)] {
		if c.seen > max(k.drops, 1) {
			keys = append(keys, report.HotKey{Topic: c.topic, Text: string(c.text[:c.length]), Records: c.seen, Exact: c.since == 0, Partition: c.partition})
		}
	}
	return keys
}
