package discard

import (
	"fmt"
	"hash/crc32"

	"kfeed/internal/record"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// maxBatchBytes is Kafka's default max.message.bytes.
	maxBatchBytes = 1<<20 + 12
	// A batch's length counts from after its first offset and the length
	// itself. Its checksum covers all that follows the checksum.
	lengthCountsFrom = 12
	checksumFrom     = 21
	batchMagic       = 2
)

func (b *Broker) produce(request *kmsg.ProduceRequest) kmsg.Response {
	response := request.ResponseKind().(*kmsg.ProduceResponse)
	for _, topic := range request.Topics {
		results := kmsg.ProduceResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			result := kmsg.NewProduceResponseTopicPartition()
			result.Partition = p.Partition
			if records, refusal := b.check(p); refusal != nil {
				result.ErrorCode = refusal.Code
				b.noteFault(fmt.Errorf("refused a batch for %s[%d]: %w", topic.Topic, p.Partition, refusal))
			} else if b.outOfService(p.Partition) {
				result.ErrorCode = kerr.NotEnoughReplicas.Code
			} else {
				result.BaseOffset = b.appendRecords(record.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, records)
			}
			results.Partitions = append(results.Partitions, result)
		}
		response.Topics = append(response.Topics, results)
	}
	return response
}

// check returns how many records a batch says it holds, or why Kafka would
// refuse it.
func (b *Broker) check(p kmsg.ProduceRequestTopicPartition) (int64, *kerr.Error) {
	var batch kmsg.RecordBatch
	switch {
	case p.Partition < 0 || int(p.Partition) >= b.options.Partitions:
		return 0, kerr.UnknownTopicOrPartition
	case len(p.Records) > maxBatchBytes:
		return 0, kerr.MessageTooLarge
	case batch.ReadFrom(p.Records) != nil,
		batch.Magic != batchMagic,
		lengthCountsFrom+int(batch.Length) != len(p.Records),
		uint32(batch.CRC) != crc32.Checksum(p.Records[checksumFrom:], crc32.MakeTable(crc32.Castagnoli)):
		return 0, kerr.CorruptMessage
	case batch.NumRecords <= 0 || batch.NumRecords != batch.LastOffsetDelta+1:
		return 0, kerr.InvalidRecord
	}
	return int64(batch.NumRecords), nil
}

func (b *Broker) appendRecords(to record.TopicPartition, records int64) (baseOffset int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	baseOffset = b.endOffsets[to]
	b.endOffsets[to] += records
	b.totals.Records += records
	return baseOffset
}

func (b *Broker) countWireBytes(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.totals.WireBytes += int64(n)
}
