package verify

import (
	"cmp"
	"slices"

	"kfeed/internal/record"
)

func byKey(d *disk) *sorter[entry] {
	return newSorter(d, func(e *entry) uint64 { return e.key[0] }, func(a, b *entry) int {
		return cmp.Or(a.key.compare(b.key), comparePlaces(a, b))
	})
}

// A keyHistory is how one key of a compacted topic ends on each side.
type keyHistory struct {
	// expected has the input's last record, or that of each source if they have no order.
	expected []entry
	// found has the last record of each partition.
	found []entry
	// overtaken is a record of the topic that is expected, wherever it stands.
	overtaken *entry
}

// matchLast compares the last records of each key, which are all that compaction keeps.
func matchLast(entries *sorter[entry], sourcesHaveOrder bool, f *findings) {
	var h keyHistory
	var key hash
	var seen entry
	for e := range entries.drain {
		if e.key != key {
			h.judge(f)
			h, key = keyHistory{expected: h.expected[:0], found: h.found[:0]}, e.key
		}
		switch {
		case e.side == inTopic:
			if h.found = keepLast(h.found, e); h.expects(*e) {
				seen, h.overtaken = *e, &seen
			}
		case !sourcesHaveOrder:
			h.expected = keepLast(h.expected, e)
		case len(h.expected) == 0 || e.position > h.expected[0].position:
			h.expected = append(h.expected[:0], *e)
		}
	}
	h.judge(f)
}

// keepLast keeps one entry for each origin.
func keepLast(last []entry, e *entry) []entry {
	if n := len(last); n > 0 && last[n-1].origin == e.origin {
		last = last[:n-1]
	}
	return append(last, *e)
}

func (h *keyHistory) expects(found entry) bool {
	return slices.ContainsFunc(h.expected, func(e entry) bool {
		return e.tombstone && found.tombstone || e.content == found.content && (e.time == found.time || e.time == record.NoTimestamp)
	})
}

func (h *keyHistory) judge(f *findings) {
	if len(h.expected) == 0 {
		if live := slices.IndexFunc(h.found, func(e entry) bool { return !e.tombstone }); live >= 0 {
			f.foreign(&h.found[live])
		}
		return
	}
	f.report.Expected++
	switch deleted := slices.ContainsFunc(h.expected, func(e entry) bool { return e.tombstone }); {
	case slices.ContainsFunc(h.found, h.expects), deleted && len(h.found) == 0:
	case len(h.found) == 0:
		f.missing(&h.expected[0], nil)
	case h.overtaken != nil:
		f.outOfOrder(&h.expected[0], h.overtaken, noLine)
	default:
		f.missing(&h.expected[0], &h.found[0])
	}
}
