package peek

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"kfeed/internal/consume"
)

// MaxCount is the most records that can be asked for by number.
const MaxCount = 1_000_000

const (
	// minWidth spares most topics a second round for the sake of a few markers.
	minWidth = 32
	// widening is how much further back each round reads than the one before.
	widening = 4
)

// A mark is what the search keeps of a record, so that its size does not matter.
type mark struct {
	millis, offset int64
	partition      int32
}

// A scan visits the committed records of the spans, each partition's in order.
type scan func(spans []consume.Span, visit func(mark)) error

// A tail is the end of a partition, as far back as it has been read.
type tail struct {
	from int64
	// earliest is the least timestamp in it. No record before it counts as later than that.
	earliest int64
	fresh    []mark
}

// findLast returns the spans that hold the last count records: those that are taken
// first by going back from the ends, always in the partition with the latest record.
// Offsets do not count records, so it reads backwards in rounds, each time only the
// partitions that may have more to give.
func findLast(bounds map[int32]consume.Bounds, count int, read scan) ([]consume.Span, error) {
	open := map[int32]*tail{}
	for partition, b := range bounds {
		if b.Start < b.End {
			open[partition] = &tail{from: b.End, earliest: math.MaxInt64}
		}
	}
	var last []mark // the latest first
	for width := int64(max(count/max(len(open), 1)+1, minWidth)); len(open) > 0; width = min(width, math.MaxInt64/widening) * widening {
		var spans []consume.Span
		for partition, t := range open {
			end := t.from
			t.from = max(end-width, bounds[partition].Start)
			spans = append(spans, consume.Span{Partition: partition, From: consume.At(t.from), End: end})
		}
		if err := read(spans, func(m mark) { open[m.partition].add(m, count) }); err != nil {
			return nil, err
		}
		for partition, t := range open {
			if last = append(last, t.take()...); t.from == bounds[partition].Start {
				delete(open, partition)
			}
		}
		slices.SortFunc(last, func(a, b mark) int {
			return cmp.Or(cmp.Compare(b.millis, a.millis), cmp.Compare(b.partition, a.partition), cmp.Compare(b.offset, a.offset))
		})
		if len(last) >= count {
			for _, m := range last[count-1:] { // all before such a record is out of the running
				delete(open, m.partition)
			}
			last = last[:count]
		}
	}
	spans := map[int32]consume.Span{}
	for _, m := range last {
		spans[m.partition] = consume.Span{Partition: m.partition, From: consume.At(m.offset), End: max(spans[m.partition].End, m.offset+1)}
	}
	return slices.Collect(maps.Values(spans)), nil
}

// add keeps no more marks than can be among the last count.
func (t *tail) add(m mark, count int) {
	if t.fresh = append(t.fresh, m); len(t.fresh) > count {
		t.fresh = t.fresh[1:]
	}
}

// take returns a round's marks, with times that sort them in the partition's order.
func (t *tail) take() []mark {
	marks := t.fresh
	for i := range slices.Backward(marks) {
		t.earliest = min(t.earliest, marks[i].millis)
		marks[i].millis = t.earliest
	}
	t.fresh = nil
	return marks
}
