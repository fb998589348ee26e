package pipeline

import (
	"errors"
	"io"
	"time"

	"kfeed/internal/extract"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// feed moves chunks from the input to the producer until reading ends.
func (r *run) feed() {
	defer r.stopReading()
	next := r.newSource()
	for r.waitForRoom() {
		chunk, err := next()
		switch {
		case r.reading.Err() != nil && err != nil:
			return
		case errors.Is(err, io.EOF):
			r.exhausted.Store(true)
			return
		case err != nil:
			r.fail(problem.From(err))
			return
		case !r.Sync:
			r.submit(chunk)
		default:
			for i := 0; i < len(chunk.Records) && r.waitForRoom(); i++ {
				one := chunk.Slice(i, i+1)
				r.submit(&one)
			}
		}
	}
}

func (r *run) newSource() source {
	newStage := func() stage { return extract.New(r.Extract).Extract }
	if !r.Sync {
		return parallel(r.reading, r.reader.Read, newStage)
	}
	return inline(r.reader.Read, newStage())
}

// waitForRoom pauses while the ledger is full, and reports whether to read on.
func (r *run) waitForRoom() bool {
	if r.ledger.Full() {
		r.producer.Hurry()
		_ = r.ledger.WaitForRoom(r.reading) // its error is the one tested below
	}
	return r.reading.Err() == nil
}

// submit is the point from which a record counts as read.
func (r *run) submit(chunk *record.Chunk) {
	r.gate.Lock()
	defer r.gate.Unlock()
	if r.closed {
		return
	}
	admitted := chunk.Slice(0, r.admit(chunk.Records))
	if warning := r.Partitioner.Assign(admitted.Records, r.producer.Partitions(r.Topic)); warning != nil {
		r.Console.Warning(warning)
	}
	r.ledger.Add(&admitted)
	r.producer.Append(&admitted)
	if r.Sync {
		r.producer.Flush()
	}
}

// admit gives records their time and rejects those that are too large. It
// returns how many are read: all, or those up to the failure that stops the run.
func (r *run) admit(records []record.Record) int {
	now := time.Now().UnixMilli()
	limit, setting := recordLimit(r.Config)
	for i := range records {
		rec := &records[i]
		if rec.Timestamp == record.NoTimestamp {
			rec.Timestamp = now
		}
		if rec.Fate == record.Live && wire.MayExceed(rec, limit) && wire.MaxSize(rec) > limit {
			rec.Reject(problem.New(problem.Input, "the record takes %d bytes with Kafka's framing, and %s", wire.MaxSize(rec), r.Config.Describe(setting)).
				WithHint("raise %s, and the topic's max.message.bytes if need be", setting))
		}
		if rec.Fate == record.Rejected && !r.countFailures(rec.Err, 1) {
			return i + 1
		}
	}
	return len(records)
}
