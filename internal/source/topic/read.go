package topic

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/consume"
	"kfeed/internal/record"
)

// chunkBytes keeps a chunk in the processor's cache from one stage to the next.
const chunkBytes = 128 << 10

// Read gives records of one partition and one leader epoch. A chunk with no records
// only moves positions.
func (r *Reader) Read(chunk *record.Chunk) (err error) {
	chunk.Reset()
	chunk.Content = record.Consumed
	for len(r.batch.Records) == 0 {
		consumer := r.consumer.Load()
		if consumer == nil {
			begun, err := r.begin()
			chunk.Part = begun
			return err
		}
		if r.batch, err = consumer.Next(r.ctx); err == nil {
			break
		}
		if !r.mayRestart(err) {
			return err
		}
		r.closeConsumer()
	}
	r.fill(chunk)
	return nil
}

// fill leaves out the records that are outside the window, which are no part of the input.
func (r *Reader) fill(chunk *record.Chunk) {
	batch, size, taken := &r.batch, 0, 0
	done := &step{partition: batch.Partition, last: noRecord, next: batch.Next}
	chunk.Source, chunk.SourcePartition, chunk.Part = r.label(batch.Partition), batch.Partition, done
	for i, consumed := range batch.Records {
		if i > 0 && (size >= chunkBytes || len(chunk.Records) == record.MaxChunkRecords || consumed.LeaderEpoch != done.epoch) {
			done.next = consume.Position{Offset: batch.Records[i-1].Offset + 1, Epoch: done.epoch}
			break
		}
		if taken, done.epoch = i+1, consumed.LeaderEpoch; r.topic.Window.holds(consumed.Timestamp.UnixMilli()) {
			done.last = consumed.Offset
			size += r.add(chunk, consumed)
		}
	}
	batch.Records = batch.Records[taken:]
	r.held.Store(int64(len(batch.Records)))
	r.bytes.Add(int64(size))
	r.offsets.Add(done.next.Offset - r.at[batch.Partition].Offset)
	r.at[batch.Partition], r.restarts = done.next, 0
}

// add appends a record that points at the consumer's bytes, and returns its size.
func (r *Reader) add(chunk *record.Chunk, consumed *kgo.Record) int {
	chunk.Records = append(chunk.Records, record.Record{
		Key: consumed.Key, Value: consumed.Value, Topic: r.env.Topic, Line: consumed.Offset,
		Timestamp: max(consumed.Timestamp.UnixMilli(), record.NoTimestamp), Partition: record.AnyPartition,
	})
	added := &chunk.Records[len(chunk.Records)-1]
	if r.topic.KeepPartition {
		added.Partition = consumed.Partition
	}
	if len(consumed.Headers) > 0 {
		r.headers = r.headers[:0]
		for _, header := range consumed.Headers {
			r.headers = append(r.headers, record.Header{Key: chunk.KeepText(header.Key), Value: header.Value})
		}
		added.Headers = chunk.WithHeaders(r.headers)
	}
	return added.Size()
}
