package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/record"
)

// Unpack returns the records of b, so that a refused batch can be packed anew.
// They may point into b.Bytes.
func (b *Batch) Unpack() ([]record.Record, error) {
	plain, err := kgo.DefaultDecompressor().Decompress(b.Bytes[HeaderSize:], kgo.CompressionCodecType(b.codec))
	if err != nil {
		return nil, fmt.Errorf("cannot decompress our own batch: %w", err)
	}
	in := cursor(plain)
	records := make([]record.Record, b.Count)
	for i := range records {
		r := &records[i]
		in.varint() // length
		in.varint() // attributes, a zero byte
		r.Timestamp = b.baseTimestamp + in.varint()
		in.varint() // offset delta
		r.Key = in.field()
		r.Value = in.field()
		for range in.varint() {
			r.Headers = append(r.Headers, record.Header{Key: in.field(), Value: in.field()})
		}
	}
	return records, nil
}

// A cursor reads bytes that Append wrote, so it checks nothing.
type cursor []byte

func (c *cursor) varint() int64 {
	n, size := binary.Varint(*c)
	*c = (*c)[size:]
	return n
}

func (c *cursor) field() []byte {
	size := c.varint()
	if size < 0 {
		return nil
	}
	field := (*c)[:size:size]
	*c = (*c)[size:]
	return field
}
