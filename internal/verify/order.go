package verify

import "cmp"

// A placement is a record of the topic, and the range of the input that it can be from.
type placement struct {
	key               hash
	offset            int64
	earliest, latest  inputPlace
	source, partition int32
	topic             uint16
}

type inputPlace struct{ ordinal, line int64 }

func newPlacement(found, earliest, latest *entry) placement {
	return placement{
		key: found.key, topic: found.topic, partition: found.origin, offset: found.position, source: earliest.origin,
		earliest: inputPlace{earliest.position, earliest.line}, latest: inputPlace{latest.position, latest.line},
	}
}

// compareSequences tells apart the sets of records whose order is promised.
func compareSequences(a, b *placement) int {
	return cmp.Or(a.key.compare(b.key), cmp.Compare(a.source, b.source), cmp.Compare(a.partition, b.partition))
}

func byKeyAndOffset(d *disk) *sorter[placement] {
	return newSorter(d, func(p *placement) uint64 { return p.key[0] }, func(a, b *placement) int {
		return cmp.Or(compareSequences(a, b), cmp.Compare(a.offset, b.offset))
	})
}

// checkOrder finds the records that come after one which the input certainly has later.
// It goes on from each, so that one record that has moved far counts once.
func checkOrder(placements *sorter[placement], f *findings) {
	var furthest placement
	for p := range placements.drain {
		switch {
		case compareSequences(p, &furthest) != 0, p.earliest.ordinal > furthest.earliest.ordinal:
			furthest = *p
		case p.latest.ordinal < furthest.earliest.ordinal:
			f.outOfOrder(
				&entry{topic: p.topic, origin: p.source, position: p.latest.ordinal, line: p.latest.line},
				&entry{topic: p.topic, origin: p.partition, position: p.offset}, furthest.earliest.line)
			furthest = *p
		}
	}
}
