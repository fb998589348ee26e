package verify

import (
	"cmp"

	"kfeed/internal/record"
)

func byContent(d *disk) *sorter[entry] {
	return newSorter(d, func(e *entry) uint64 { return e.content[0] }, func(a, b *entry) int {
		if order := a.content.compare(b.content); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.time, b.time), comparePlaces(a, b))
	})
}

// copies are identical records of one side. There may be too many for memory.
type copies struct {
	list[entry]
	// Two cursors can walk through them at a distance.
	near, far cursor[entry]
}

func newCopies(d *disk) *copies {
	c := &copies{list: list[entry]{disk: d}}
	c.near.list, c.far.list = &c.list, &c.list
	return c
}

func (c *copies) reset() {
	c.list.reset()
	c.near.page, c.far.page = c.near.page[:0], c.far.page[:0]
}

// oneSource reports whether there are any, and all from the same source.
func (c *copies) oneSource() bool {
	return c.len() > 0 && c.near.at(0).origin == c.far.at(c.len()-1).origin
}

// A matcher pairs the identical records of the two sides by count.
type matcher struct {
	findings *findings
	order    *sorter[placement]
	// expected and found have one content and one time.
	expected, found *copies
	// untimed have that content too, and fit a record of any time. The first taken are matched.
	untimed *copies
	taken   int64
}

// match counts what is missing, extra and foreign, and then what is out of order.
func match(d *disk, entries *sorter[entry], f *findings) {
	m := matcher{findings: f, order: byKeyAndOffset(d), expected: newCopies(d), found: newCopies(d), untimed: newCopies(d)}
	var last entry
	for e := range entries.drain {
		if e.content != last.content || e.time != last.time {
			m.endTime(&last)
		}
		if e.content != last.content {
			m.endContent()
		}
		if last = *e; e.side == inInput {
			m.expected.add(e)
		} else {
			m.found.add(e)
		}
	}
	m.endTime(&last)
	m.endContent()
	for _, c := range []*copies{m.expected, m.found, m.untimed} {
		c.close()
	}
	checkOrder(m.order, f)
}

func (m *matcher) endTime(last *entry) {
	expected, found := m.expected.len(), m.found.len()
	if last.time == record.NoTimestamp && found == 0 {
		m.expected, m.untimed = m.untimed, m.expected
		return
	}
	for i := found; i < expected; i++ {
		m.findings.missing(m.expected.near.at(i), nil)
	}
	for i := expected; i < found; i++ {
		m.surplus(m.found.near.at(i))
	}
	// Nothing says which of too many copies is the extra one, or which source a copy came from.
	if last.hasKey && found <= expected && m.expected.oneSource() {
		m.place()
	}
	m.expected.reset()
	m.found.reset()
}

func (m *matcher) surplus(e *entry) {
	switch untimed := m.untimed; {
	case m.taken < untimed.len():
		if m.taken++; e.hasKey && m.expected.len() == 0 && untimed.oneSource() {
			m.order.add(newPlacement(e, untimed.near.at(0), untimed.far.at(untimed.len()-1)))
		}
	case m.expected.len() > 0:
		m.findings.duplicated(m.expected.near.at(0), e)
	case untimed.len() > 0:
		m.findings.duplicated(untimed.near.at(0), e)
	default:
		m.findings.foreign(e)
	}
}

func (m *matcher) endContent() {
	for ; m.taken < m.untimed.len(); m.taken++ {
		m.findings.missing(m.untimed.near.at(m.taken), nil)
	}
	m.untimed.reset()
	m.taken = 0
}

// place says which of the input's copies each of the topic's can be. A partition's
// nth is the input's nth, or later by at most the number that the partition lacks.
func (m *matcher) place() {
	for from, to := int64(0), int64(0); from < m.found.len(); from = to {
		for partition := m.found.far.at(from).origin; to < m.found.len() && m.found.far.at(to).origin == partition; {
			to++
		}
		lacking := m.expected.len() - (to - from)
		for n := range to - from {
			m.order.add(newPlacement(m.found.near.at(from+n), m.expected.near.at(n), m.expected.far.at(n+lacking)))
		}
	}
}
