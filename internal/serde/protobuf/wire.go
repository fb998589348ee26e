package protobuf

import (
	"cmp"
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// A span is the part of the output that holds a field or a map's entry.
type span struct {
	name     string
	rank     uint64
	from, to int
}

func byRank(a, b span) int { return cmp.Compare(a.rank, b.rank) }
func byName(a, b span) int { return cmp.Compare(a.name, b.name) }

// arrange sorts the output of the spans from base on, refuses repeats, and forgets the spans.
func (e *encoder) arrange(base int, compare func(a, b span) int) *problem.Error {
	spans := e.spans[base:]
	e.spans = e.spans[:base]
	if !slices.IsSortedFunc(spans, compare) {
		from := spans[0].from
		slices.SortStableFunc(spans, compare)
		e.scratch = append(e.scratch[:0], e.out[from:]...)
		e.out = e.out[:from]
		for _, s := range spans {
			e.out = append(e.out, e.scratch[s.from-from:s.to-from]...)
		}
	}
	for i := 1; i < len(spans); i++ {
		if compare(spans[i-1], spans[i]) == 0 {
			e.enter(spans[i].name)
			return schema.BadValue("is given twice, first as %q", schema.Excerpt(spans[i-1].name))
		}
	}
	return nil
}

// delimited puts a tag and a length before what write adds.
func (e *encoder) delimited(number protowire.Number, write func() *problem.Error) *problem.Error {
	e.out = append(protowire.AppendTag(e.out, number, protowire.BytesType), 0)
	from := len(e.out)
	if failure := write(); failure != nil {
		return failure
	}
	var room [binary.MaxVarintLen64]byte
	length := protowire.AppendVarint(room[:0], uint64(len(e.out)-from))
	e.out = slices.Replace(e.out, from-1, from, length...)
	return nil
}
