package verify

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/cluster"
	"kfeed/internal/consume"
	"kfeed/internal/record"
)

// A topic is one that the input's records name.
type topic struct {
	name       string
	number     uint16
	partitions int32
	config     cluster.TopicConfig
	// log is nil if the topic does not exist.
	log   *consume.Log
	sides [2]tally
	// missing is its share of the report's.
	missing int64
}

// A tally is what one side of a topic has shown. It belongs to the goroutine that reads that side.
type tally struct {
	records int64
	// untimed counts the records whose time the input leaves open, or the broker has set.
	untimed          int64
	digest           digest
	keyIDs, valueIDs schemaIDs
}

func newTopic(name string, number int, partitions int32) *topic {
	t := &topic{name: name, number: uint16(number), partitions: partitions}
	for i := range t.sides {
		t.sides[i].digest.keyed = map[int32]*summary{}
	}
	return t
}

// timed reports whether timestamps are compared, once both sides are read.
func (t *topic) timed() bool {
	input := &t.sides[inInput]
	return input.untimed < input.records && t.sides[inTopic].untimed == 0
}

// agrees reports whether the topic holds the input and no more, just as one load leaves it.
func (t *topic) agrees() bool {
	return !t.config.Compacted && t.sides[inInput].digest.equals(&t.sides[inTopic].digest, t.timed())
}

// A journal takes down one side's records, in the order in which they are read.
type journal struct {
	entries list[entry]
	hasher  hasher
}

func (j *journal) expect(t *topic, r *record.Record, source int32, ordinal record.Ordinal) {
	j.hasher.begin(t.number, r.Key, r.Value)
	for _, h := range r.Headers {
		j.hasher.header(h.Key, h.Value)
	}
	j.add(t, &entry{side: inInput, time: r.Timestamp, origin: source, position: int64(ordinal), line: r.Line}, r.Key, r.Value, r.Partition)
}

func (j *journal) find(t *topic, r *kgo.Record) {
	const logAppendTime = 1
	j.hasher.begin(t.number, r.Key, r.Value)
	for _, h := range r.Headers {
		j.hasher.header([]byte(h.Key), h.Value)
	}
	e := entry{side: inTopic, time: max(r.Timestamp.UnixMilli(), 0), origin: r.Partition, position: r.Offset}
	if r.Attrs.TimestampType() == logAppendTime {
		e.time = record.NoTimestamp
	}
	j.add(t, &e, r.Key, r.Value, r.Partition)
}

func (j *journal) add(t *topic, e *entry, key, value []byte, partition int32) {
	e.topic, e.hasKey, e.tombstone = t.number, key != nil, value == nil
	j.hasher.end(e)
	j.entries.add(e)
	tally := &t.sides[e.side]
	if tally.records++; e.time == record.NoTimestamp {
		tally.untimed++
	}
	tally.digest.add(e, partition)
	tally.keyIDs.add(key)
	tally.valueIDs.add(value)
}

// maxSchemaIDs bounds those that are counted, since any bytes may look like one.
const maxSchemaIDs = 16

// schemaIDs count the keys or values that start with each ID, in Confluent's framing.
type schemaIDs []schemaUse

type schemaUse struct {
	id      uint32
	records int64
}

func (s *schemaIDs) add(part []byte) {
	if len(part) < 5 || part[0] != 0 {
		return
	}
	id := binary.BigEndian.Uint32(part[1:])
	for i := range *s {
		if use := &(*s)[i]; use.id == id {
			use.records++
			return
		}
	}
	if len(*s) < maxSchemaIDs {
		*s = append(*s, schemaUse{id, 1})
	}
}
