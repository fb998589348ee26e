package consume

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// MinBatchLimit is the size to which any one batch may expand.
	MinBatchLimit = 64 << 20
	// fetchTarget is the memory that one round of fetches should take, once it is
	// expanded. No batch is expanded after fetchLimit, until that round is taken.
	fetchTarget, fetchLimit = 8 << 20, 48 << 20
	// recordOverhead is about the size of a kgo.Record.
	recordOverhead = 180
	// A fetch starts small, since neither the link's speed nor the codec's ratio is known.
	minFetchBytes = 64 << 10
	// quickFetch is the longest wait after which a fetch may still grow.
	quickFetch = 500 * time.Millisecond
)

// errFetchFull ends a partition's fetch early. kgo asks for the rest again.
var errFetchFull = errors.New("the fetch has expanded to its limit")

// fetchMemory sizes fetches by what they take in memory, and by how long they take.
// Kafka's limits count compressed bytes, of which a megabyte can expand to gigabytes.
type fetchMemory struct {
	batchLimit, leaders int
	// sharers is how many partitions may each hold on to their part of a fetch.
	sharers      int
	fetchBytes   int64
	decompressor kgo.Decompressor

	// These count what kgo's goroutines have fetched since the last poll.
	wire, expanded atomic.Int64
	// batches counts all that have ever arrived.
	batches atomic.Int64
}

func newFetchMemory(maxRecordSize, leaders int) *fetchMemory {
	m := &fetchMemory{batchLimit: max(maxRecordSize, MinBatchLimit), leaders: max(leaders, 1), sharers: 1, fetchBytes: minFetchBytes}
	// Only a client builds a decompressor with a limit. This one never connects.
	builder, _ := kgo.NewClient(kgo.MaxDecompressBatchBytes(m.batchLimit), kgo.DisableClientMetrics()) // the limit is in kgo's range
	defer builder.Close()
	m.decompressor = builder.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	return m
}

func (m *fetchMemory) options() []kgo.Opt {
	const maxResponse = 1 << 30
	return []kgo.Opt{
		kgo.WithDecompressor(m), kgo.WithHooks(m), kgo.FetchMaxBytes(minFetchBytes), kgo.FetchMaxPartitionBytes(minFetchBytes),
		kgo.BrokerMaxReadBytes(int32(min(m.batchLimit+fetchLimit, maxResponse))),
	}
}

func (m *fetchMemory) Decompress(batch []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if m.expanded.Load() >= fetchLimit {
		return nil, errFetchFull
	}
	return m.decompressor.Decompress(batch, codec)
}

func (m *fetchMemory) OnFetchBatchRead(_ kgo.BrokerMetadata, _ string, _ int32, batch kgo.FetchBatchMetrics) {
	m.batches.Add(1)
	m.wire.Add(int64(batch.CompressedBytes))
	m.expanded.Add(int64(batch.UncompressedBytes + batch.NumRecords*recordOverhead))
}

// polled sizes the next fetches by the last, for which the reader waited so long.
func (m *fetchMemory) polled(kafka *kgo.Client, waited time.Duration) {
	wire, expanded := m.wire.Swap(0), m.expanded.Swap(0)
	if expanded == 0 {
		return
	}
	if waited < quickFetch {
		m.fetchBytes *= 4
	}
	m.resize(kafka, min(m.fetchBytes, fetchTarget*wire/expanded/int64(m.leaders)))
}

// slowed makes fetches smaller, so that a slow link carries one within the request timeout.
func (m *fetchMemory) slowed(kafka *kgo.Client) {
	m.resize(kafka, min(m.fetchBytes, minFetchBytes))
}

func (m *fetchMemory) resize(kafka *kgo.Client, fetchBytes int64) {
	m.fetchBytes = max(fetchBytes, 1)
	kafka.UpdateFetchMaxBytes(int32(m.fetchBytes), int32(max(m.fetchBytes/int64(m.sharers), 1)))
}
