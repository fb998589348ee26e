package wire

import (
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
	in := record.Packed(plain)
	records := make([]record.Record, b.Count)
	for i := range records {
		r := &records[i]
		in.Varint() // length
		in.Varint() // attributes, a zero byte
		r.Timestamp = b.baseTimestamp + in.Varint()
		in.Varint() // offset delta
		r.Key = in.Field()
		r.Value = in.Field()
		for range in.Varint() {
			r.Headers = append(r.Headers, record.Header{Key: in.Field(), Value: in.Field()})
		}
	}
	return records, nil
}
