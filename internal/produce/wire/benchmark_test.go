package wire

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"kfeed/internal/record"
)

const benchmarkBatchBytes = 1 << 20

func benchmarkRecords() []record.Record {
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]record.Record, 5000)
	for i := range records {
		key := fmt.Appendf(nil, "user-%05d", random.IntN(100_000))
		records[i] = record.Record{Key: key, Value: fmt.Appendf(nil,
			`{"id":%d,"user":"%s","sku":"%06X","total":%.2f,"status":"paid","time":%d}`,
			10_000_000+i, key, random.IntN(1<<24), random.Float64()*1000, 1_700_000_000_000+int64(i)*7)}
	}
	return records
}

// BenchmarkBatch fills, compresses and seals a batch.
func BenchmarkBatch(b *testing.B) {
	records, buffer := benchmarkRecords(), make([]byte, HeaderSize, benchmarkBatchBytes)
	for _, c := range []struct {
		name  string
		codec Codec
		level int
	}{{"none", None, 0}, {"gzip", Gzip, -1}, {"snappy", Snappy, 0}, {"lz4", LZ4, 9}, {"zstd", Zstd, 3}} {
		b.Run(c.name, func(b *testing.B) {
			compress := func(*Batch) {}
			if c.codec != None {
				compressor, err := NewCompressor(c.codec, c.level)
				if err != nil {
					b.Fatal(err)
				}
				compress = compressor.Compress
			}
			b.ReportAllocs()
			var batch Batch
			for b.Loop() {
				batch = Batch{Bytes: buffer}
				for i := range records {
					if _, added := batch.Add(&records[i], benchmarkBatchBytes); !added {
						b.Fatal("the batch is full")
					}
				}
				compress(&batch)
				batch.Stamp(NoProducer, 0)
				Seal(batch.Bytes)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(records)), "ns/record")
			b.ReportMetric(float64(len(batch.Bytes))/float64(len(records)), "bytes/record")
		})
	}
}
