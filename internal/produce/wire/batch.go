// Package wire writes Kafka's record batch, version 2, in place: a record goes
// from the input's buffer to its final bytes in one copy.
package wire

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"kfeed/internal/record"
)

// HeaderSize is the size of a batch with no records.
const HeaderSize = 61

// maxRecordOverhead bounds a record's length, attributes and two deltas.
const maxRecordOverhead = 21

// Where the header's fields start.
const (
	atLength        = 8
	atLeaderEpoch   = 12
	atMagic         = 16
	atCRC           = 17
	atAttributes    = 21
	atLastOffset    = 23
	atBaseTimestamp = 27
	atMaxTimestamp  = 35
	atProducerID    = 43
	atEpoch         = 51
	atSequence      = 53
	atCount         = 57
)

// A Producer is the identity under which a broker deduplicates batches.
type Producer struct {
	ID    int64
	Epoch int16
}

// NoProducer marks a batch that is not idempotent.
var NoProducer = Producer{ID: -1, Epoch: -1}

// A Batch is a record batch under construction. Bytes starts with HeaderSize
// bytes that Stamp fills; its owner provides the capacity.
type Batch struct {
	Bytes        []byte
	Count        int32
	MaxTimestamp int64

	baseTimestamp int64
	codec         Codec
}

// MaxSize bounds the size of a batch that holds only r. It is the figure that
// the Java producer holds against max.request.size.
func MaxSize(r *record.Record) int {
	return HeaderSize + maxRecordOverhead + payloadSize(r)
}

// Measure returns the size of r as the next record of b, without and with its
// length prefix.
func (b *Batch) Measure(r *record.Record) (body, total int) {
	body = 1 + varintSize(b.timestampDelta(r)) + varintSize(int64(b.Count)) + payloadSize(r)
	return body, varintSize(int64(body)) + body
}

// Append adds r, whose body size Measure gave.
func (b *Batch) Append(r *record.Record, body int) {
	if b.Count == 0 {
		b.baseTimestamp = r.Timestamp
	}
	b.MaxTimestamp = max(b.MaxTimestamp, r.Timestamp)
	out := append(binary.AppendVarint(b.Bytes, int64(body)), 0)
	out = binary.AppendVarint(out, r.Timestamp-b.baseTimestamp)
	out = binary.AppendVarint(out, int64(b.Count))
	out = appendField(appendField(out, r.Key), r.Value)
	out = binary.AppendVarint(out, int64(len(r.Headers)))
	for _, h := range r.Headers {
		out = append(binary.AppendVarint(out, int64(len(h.Key))), h.Key...)
		out = appendField(out, h.Value)
	}
	b.Bytes = out
	b.Count++
}

// Stamp writes the header. It may be called again to renumber the batch.
func (b *Batch) Stamp(producer Producer, sequence int32) {
	h, be := b.Bytes, binary.BigEndian
	be.PutUint64(h, 0)
	be.PutUint32(h[atLength:], uint32(len(h)-atLeaderEpoch))
	be.PutUint32(h[atLeaderEpoch:], ^uint32(0))
	h[atMagic] = 2
	be.PutUint16(h[atAttributes:], uint16(b.codec))
	be.PutUint32(h[atLastOffset:], uint32(b.Count-1))
	be.PutUint64(h[atBaseTimestamp:], uint64(b.baseTimestamp))
	be.PutUint64(h[atMaxTimestamp:], uint64(b.MaxTimestamp))
	be.PutUint64(h[atProducerID:], uint64(producer.ID))
	be.PutUint16(h[atEpoch:], uint16(producer.Epoch))
	be.PutUint32(h[atSequence:], uint32(sequence))
	be.PutUint32(h[atCount:], uint32(b.Count))
	be.PutUint32(h[atCRC:], crc32.Checksum(h[atAttributes:], crc32.MakeTable(crc32.Castagnoli)))
}

func (b *Batch) timestampDelta(r *record.Record) int64 {
	if b.Count == 0 {
		return 0
	}
	return r.Timestamp - b.baseTimestamp
}

func payloadSize(r *record.Record) int {
	size := fieldSize(r.Key) + fieldSize(r.Value) + varintSize(int64(len(r.Headers)))
	for _, h := range r.Headers {
		size += fieldSize(h.Key) + fieldSize(h.Value)
	}
	return size
}

// fieldSize serves null too: -1 and 0 both take one byte.
func fieldSize(field []byte) int { return varintSize(int64(len(field))) + len(field) }

func varintSize(n int64) int {
	zigzag := uint64(n<<1) ^ uint64(n>>63)
	return (bits.Len64(zigzag|1)*9 + 64) / 64 // the bits, divided by 7 and rounded up
}

func appendField(out, field []byte) []byte {
	if field == nil {
		return append(out, 1) // -1
	}
	return append(binary.AppendVarint(out, int64(len(field))), field...)
}

// Exceeds reports whether MaxSize(r) is above limit, and is quick where it is not.
func Exceeds(r *record.Record, limit int) bool {
	const maxFraming = HeaderSize + maxRecordOverhead + 3*binary.MaxVarintLen32
	return (len(r.Headers) > 0 || len(r.Key)+len(r.Value)+maxFraming > limit) && MaxSize(r) > limit
}
