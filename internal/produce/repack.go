package produce

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// splitBatch replaces a refused batch with two. They share its sequence numbers,
// so the batches behind keep theirs.
func (m *machine) splitBatch(b *batch) {
	if b.Count == 1 || b.maybeWritten {
		m.giveUp(b, refusal(b, b.answer.message))
		return
	}
	records, ok := m.unpack(b)
	if !ok {
		return
	}
	t := b.partition.topic
	if verdictOn(b.answer).remedy == split && (t.smallestRefused == 0 || len(b.Bytes) < t.smallestRefused) {
		// One huge record says nothing of how many ordinary ones would fit.
		t.smallestRefused = max(len(b.Bytes), t.largestAcked)
		m.limitBatches(t)
	}
	half := b.Count / 2
	first, second := m.pack(b, records[:half], b.ordinals[:half]), m.pack(b, records[half:], b.ordinals[half:])
	if b.numbered && m.Idempotent {
		first.numbered, first.sequence = true, b.sequence
		second.numbered, second.sequence = true, addSequence(b.sequence, half)
	}
	m.replace(b, first, second)
}

// failRejectedRecords fails the records that the broker named, and queues the valid
// ones again: all of them with KeepGoing, or else those ahead of the first rejected one.
func (m *machine) failRejectedRecords(b *batch) {
	if code := b.answer.code; b.answer.lacksRecordErrors && (code == kerr.InvalidRecord.Code || code == kerr.InvalidTimestamp.Code) {
		m.splitBatch(b)
		return
	}
	if len(b.answer.recordErrors) == 0 || b.maybeWritten {
		m.giveUp(b, refusal(b, b.answer.message))
		return
	}
	records, ok := m.unpack(b)
	if !ok {
		return
	}
	p := b.partition
	var valid []record.Record
	var ordinals []record.Ordinal
	for i, ordinal := range b.ordinals {
		message, rejected := b.answer.recordErrors[int32(i)]
		switch {
		case rejected:
			cause := refusal(b, message)
			m.holdBackAfter(p, ordinal, cause)
			m.listener.Settle(failure(p.topic.name, p.index, b.ordinals[i:i+1], cause))
		case p.heldBackCause != nil && ordinal > p.heldBackAfter:
			m.listener.Settle(failure(p.topic.name, p.index, b.ordinals[i:i+1], p.heldBackCause))
		default:
			valid, ordinals = append(valid, records[i]), append(ordinals, ordinal)
		}
	}
	m.leaveGap(b)
	if len(valid) == 0 {
		m.free(b)
		return
	}
	m.replace(b, m.pack(b, valid, ordinals))
}

func (m *machine) unpack(b *batch) ([]record.Record, bool) {
	records, err := b.Unpack()
	if err != nil {
		m.stopAndCancelRequests(problem.From(err))
	}
	return records, err == nil
}

// pack builds a batch from some of parent's records. It does not wait for
// memory, since it frees the parent's.
func (m *machine) pack(parent *batch, records []record.Record, ordinals []record.Ordinal) *batch {
	b := &batch{partition: parent.partition, created: parent.created, ackedBefore: parent.ackedBefore, ordinals: slices.Clone(ordinals)}
	b.Bytes = make([]byte, wire.HeaderSize)
	for i := range records {
		b.Bytes = slices.Grow(b.Bytes, wire.MaxSize(&records[i]))
		b.Add(&records[i], cap(b.Bytes))
	}
	b.size = len(b.Bytes) - wire.HeaderSize
	m.readAhead.unsettled += b.size
	b.Bytes = append(m.pool.take(len(b.Bytes)), b.Bytes...)
	return b
}

func (m *machine) replace(b *batch, pieces ...*batch) {
	p := b.partition
	at := slices.Index(p.queue, b)
	p.queue = slices.Replace(p.queue, at, at+1, pieces...)
	m.free(b)
	for _, piece := range pieces {
		m.close(piece)
	}
}
