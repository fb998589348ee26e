package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"reflect"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/record"
)

func build(records []record.Record) *Batch {
	b := &Batch{Bytes: make([]byte, HeaderSize)}
	for i := range records {
		b.Bytes = slices.Grow(b.Bytes, MaxSize(&records[i]))
		b.Add(&records[i], cap(b.Bytes))
	}
	return b
}

func TestKnownBatch(t *testing.T) {
	b := build([]record.Record{{Key: []byte("k"), Value: []byte("v"), Timestamp: 1000}})
	b.Stamp(NoProducer, -1)
	Seal(b.Bytes)
	const want = "00000000000000000000003affffffff02716a618900000000000000000000000003e800000000000003e8" +
		"ffffffffffffffffffffffffffff0000000110000000026b027600"
	if got := hex.EncodeToString(b.Bytes); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLargestValueIsJavas(t *testing.T) {
	const limit, largest = 1 << 20, 1_048_489
	fits, exceeds := &record.Record{Value: make([]byte, largest)}, &record.Record{Value: make([]byte, largest+1)}
	if MaxSize(fits) > limit || MaxSize(exceeds) <= limit || !MayExceed(exceeds, limit) {
		t.Errorf("the largest value within %d bytes is not %d", limit, largest)
	}
}

func TestVarintSize(t *testing.T) {
	for shift := range 64 {
		for _, n := range []int64{1 << shift, 1<<shift - 1, -1 << shift, -1<<shift - 1} {
			if got, want := uvarintSize(zigzag(n)), len(binary.AppendVarint(nil, n)); got != want {
				t.Errorf("varintSize(%d) = %d, want %d", n, got, want)
			}
		}
	}
}

var anyRecord = rapid.Custom(func(t *rapid.T) record.Record {
	field := rapid.Custom(func(t *rapid.T) []byte {
		if rapid.Bool().Draw(t, "null") {
			return nil
		}
		return bytes.Repeat([]byte(rapid.String().Draw(t, "text")), rapid.IntRange(0, 40).Draw(t, "repeats"))
	})
	r := record.Record{Key: field.Draw(t, "key"), Value: field.Draw(t, "value"), Timestamp: rapid.Int64Range(0, 1<<42).Draw(t, "time")}
	for range rapid.IntRange(0, 3).Draw(t, "headers") {
		r.Headers = append(r.Headers, record.Header{Key: []byte(rapid.String().Draw(t, "name")), Value: field.Draw(t, "header")})
	}
	return r
})

// Another client's consumer is the witness, CRC included.
func TestConsumerReadsWhatWasWritten(t *testing.T) {
	compressors := map[Codec]*Compressor{}
	for codec, level := range map[Codec]int{Gzip: 6, Snappy: 0, LZ4: 17, Zstd: 3} {
		c, err := NewCompressor(codec, level)
		if err != nil {
			t.Fatal(err)
		}
		compressors[codec] = c
	}
	property.Check(t, func(t *rapid.T) {
		records := rapid.SliceOfN(anyRecord, 1, 80).Draw(t, "records")
		b := build(records)
		plain := len(b.Bytes)
		if len(records) == 1 && plain > MaxSize(&records[0]) {
			t.Fatalf("%d bytes, above the bound of %d", plain, MaxSize(&records[0]))
		}
		if c := compressors[Codec(rapid.IntRange(0, 4).Draw(t, "codec"))]; c != nil {
			c.Compress(b)
		}
		if len(b.Bytes) > plain {
			t.Fatalf("compression grew %d bytes to %d", plain, len(b.Bytes))
		}
		b.Stamp(Producer{ID: 7, Epoch: 2}, 40)
		Seal(b.Bytes)

		fetched, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{},
			&kmsg.FetchResponseTopicPartition{RecordBatches: b.Bytes}, kgo.DefaultDecompressor(), nil)
		var read []record.Record
		for _, r := range fetched.Records {
			got := record.Record{Key: r.Key, Value: r.Value, Timestamp: r.Timestamp.UnixMilli()}
			for _, h := range r.Headers {
				got.Headers = append(got.Headers, record.Header{Key: []byte(h.Key), Value: h.Value})
			}
			read = append(read, got)
		}
		if fetched.Err != nil || !reflect.DeepEqual(read, records) {
			t.Fatalf("read %v (%v)", read, fetched.Err)
		}
		if unpacked, err := b.Unpack(); err != nil || !reflect.DeepEqual(unpacked, records) {
			t.Fatalf("unpacked %v (%v)", unpacked, err)
		}
	})
}

func TestLZ4LevelsAreAccepted(t *testing.T) {
	for level := 1; level <= 17; level++ {
		c, err := NewCompressor(LZ4, level)
		if err != nil {
			t.Fatalf("level %d: %v", level, err)
		}
		b := build([]record.Record{{Value: bytes.Repeat([]byte("kafka"), 100)}})
		c.Compress(b)
		// Java's own frame header: independent blocks of 64 KiB, and no checksums.
		if got := hex.EncodeToString(b.Bytes[HeaderSize:][:7]); got != "04224d18604082" {
			t.Errorf("level %d: frame starts %s", level, got)
		}
	}
}
