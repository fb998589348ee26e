package verify

import (
	"iter"
	"math/bits"
	"slices"
)

// A sorter puts any number of items in order, in bounded memory.
type sorter[T scratch] struct {
	// prefix is the first thing that compare looks at. It is a hash, so it decides most comparisons.
	prefix  func(*T) uint64
	compare func(a, b *T) int

	pending []T
	order   []uint64
	sorted  list[T]
	runs    []run
}

// A run is a sorted range of a list.
type run struct{ from, to int64 }

func newSorter[T scratch](d *disk, prefix func(*T) uint64, compare func(a, b *T) int) *sorter[T] {
	return &sorter[T]{prefix: prefix, compare: compare, sorted: list[T]{disk: d}}
}

func (s *sorter[T]) add(item T) {
	switch limits := &s.sorted.disk.limits; len(s.pending) {
	case limits.run:
		s.endRun()
	case limits.page: // growing by steps would leave several runs' worth of garbage
		s.pending = slices.Grow(s.pending, limits.run-limits.page)
	}
	s.pending = append(s.pending, item)
}

// endRun sorts words that hold a prefix and an index, which is several times as quick as moving items.
func (s *sorter[T]) endRun() {
	index := uint64(1)<<bits.Len(uint(len(s.pending))) - 1
	s.order = slices.Grow(s.order[:0], len(s.pending))
	for i := range s.pending {
		s.order = append(s.order, s.prefix(&s.pending[i])&^index|uint64(i))
	}
	slices.Sort(s.order)
	from := s.sorted.len()
	for rest := s.order; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n]&^index == rest[0]&^index {
			n++
		}
		slices.SortFunc(rest[:n], func(a, b uint64) int { return s.compare(&s.pending[a&index], &s.pending[b&index]) })
		for _, word := range rest[:n] {
			s.sorted.add(&s.pending[word&index])
		}
		rest = rest[n:]
	}
	s.runs, s.pending = append(s.runs, run{from, s.sorted.len()}), s.pending[:0]
}

// drain yields every item in order, each valid until the next, and frees the sorter.
func (s *sorter[T]) drain(yield func(*T) bool) {
	defer s.close()
	s.endRun()
	s.pending, s.order = nil, nil
	for d := s.sorted.disk; len(s.runs) > d.fanIn; {
		merged := list[T]{disk: d}
		var longer []run
		for runs := range slices.Chunk(s.runs, d.fanIn) {
			from := merged.len()
			for item := range s.merge(runs) {
				merged.add(item)
			}
			longer = append(longer, run{from, merged.len()})
		}
		s.sorted.close()
		s.sorted, s.runs = merged, longer
	}
	s.merge(s.runs)(yield)
}

func (s *sorter[T]) close() { s.sorted.close() }

// A head is the next item of a run.
type head[T scratch] struct {
	run
	cursor cursor[T]
	item   *T
	prefix uint64
}

func (s *sorter[T]) advance(h *head[T]) bool {
	if h.from == h.to {
		return false
	}
	h.item = h.cursor.at(h.from)
	h.from, h.prefix = h.from+1, s.prefix(h.item)
	return true
}

func (s *sorter[T]) merge(runs []run) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		var heap []*head[T]
		for _, r := range runs {
			if h := (&head[T]{run: r, cursor: cursor[T]{list: &s.sorted}}); s.advance(h) {
				heap = append(heap, h)
			}
		}
		slices.SortFunc(heap, func(a, b *head[T]) int { return s.compare(a.item, b.item) })
		// What follows a failed read is not to be looked at.
		for ctx := s.sorted.disk.ctx; len(heap) > 0 && ctx.Err() == nil && yield(heap[0].item); s.siftDown(heap) {
			if !s.advance(heap[0]) {
				heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
			}
		}
	}
}

func (s *sorter[T]) siftDown(heap []*head[T]) {
	before := func(a, b *head[T]) bool {
		return a.prefix < b.prefix || a.prefix == b.prefix && s.compare(a.item, b.item) < 0
	}
	for parent, child := 0, 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) && before(heap[child+1], heap[child]) {
			child++
		}
		if !before(heap[child], heap[parent]) {
			return
		}
		heap[parent], heap[child] = heap[child], heap[parent]
	}
}
