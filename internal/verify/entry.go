package verify

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"kfeed/internal/intercept"
)

// A hash has 128 bits, from two seeds that are new in each run.
type hash [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func hashOf(b []byte) hash { return hash{maphash.Bytes(seeds[0], b), maphash.Bytes(seeds[1], b)} }

func (h hash) compare(other hash) int {
	if h[0] != other[0] {
		return cmp.Compare(h[0], other[0])
	}
	return cmp.Compare(h[1], other[1])
}

// A side is where a record was read. The input sorts first.
type side uint8

const (
	inInput side = iota
	inTopic
)

// An entry is all that is kept of a record.
type entry struct {
	// content covers the topic, key, value and headers, and key the first two of those.
	content, key hash
	// time is record.NoTimestamp if it is not to be compared.
	time int64
	// position is the record's ordinal in the input, or its offset in the topic.
	position int64
	line     int64
	// origin is the number of its source in the input, or its partition in the topic.
	origin            int32
	topic             uint16
	side              side
	hasKey, tombstone bool
}

// comparePlaces puts the input before the topic, and each source and partition in its order.
func comparePlaces(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.side, b.side), cmp.Compare(a.origin, b.origin), cmp.Compare(a.position, b.position))
}

// A hasher lays a record out so that no two differ only in where their parts end.
type hasher struct {
	text   []byte
	keyEnd int
}

func (h *hasher) begin(topic uint16, key, value []byte) {
	h.text = binary.LittleEndian.AppendUint16(h.text[:0], topic)
	h.part(key)
	h.keyEnd = len(h.text)
	h.part(value)
}

func (h *hasher) header(name, value []byte) {
	if !intercept.IsStamp(name) {
		h.text = append(binary.AppendUvarint(h.text, uint64(len(name))), name...)
		h.part(value)
	}
}

func (h *hasher) part(b []byte) {
	if b == nil {
		h.text = append(h.text, 0)
	} else {
		h.text = append(binary.AppendUvarint(h.text, uint64(len(b))+1), b...)
	}
}

func (h *hasher) end(e *entry) {
	if e.content = hashOf(h.text); e.hasKey {
		e.key = hashOf(h.text[:h.keyEnd])
	}
}

// A digest sums up one side of a topic: the records with no key in any order, and the
// others in the order of each partition. Equal digests leave nothing to look for.
type digest struct {
	keyless summary
	keyed   map[int32]*summary
}

// A summary is a hash of records without their timestamps, and one with them.
type summary struct{ untimed, timed hash }

func (d *digest) add(e *entry, partition int32) {
	if !e.hasKey {
		for i, word := range e.content {
			d.keyless.untimed[i] += word
			d.keyless.timed[i] += scramble(word + uint64(e.time))
		}
		return
	}
	s := d.keyed[partition]
	if s == nil {
		s = new(summary)
		d.keyed[partition] = s
	}
	for i, word := range e.content {
		s.untimed[i] = scramble(s.untimed[i]) + word
		s.timed[i] = scramble(s.timed[i]) + scramble(word+uint64(e.time))
	}
}

// scramble is one to one, so a chain never forgets a difference.
func scramble(word uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	word *= odd
	return bits.RotateLeft64((word^word>>32)*odd, 29)
}

func (d *digest) equals(other *digest, timed bool) bool {
	same := func(a, b *summary) bool { return b != nil && a.untimed == b.untimed && (!timed || a.timed == b.timed) }
	for partition, s := range d.keyed {
		if !same(s, other.keyed[partition]) {
			return false
		}
	}
	return len(d.keyed) == len(other.keyed) && same(&d.keyless, &other.keyless)
}
