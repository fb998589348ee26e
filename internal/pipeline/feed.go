package pipeline

import (
	"errors"
	"io"
	"time"

	"kfeed/internal/config"
	"kfeed/internal/extract"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// signalLag is how long a last record without its terminator waits for a signal.
// Ctrl-C ends the writer of a pipe too, and the end of input can get here first.
const signalLag = 25 * time.Millisecond

// feed moves chunks from the input to the producer until reading ends.
func (r *run) feed() {
	defer r.stopReading()
	next := r.newSource()
	_, onlyFiles := r.reader.Size()
	for r.waitForRoom() {
		chunk, err := next()
		if err == nil && chunk.Unterminated && !onlyFiles {
			select {
			case <-r.reading.Done():
			case <-time.After(signalLag):
			}
		}
		switch {
		case r.reading.Err() != nil:
			return
		case errors.Is(err, io.EOF):
			r.exhausted.Store(true)
			return
		case err != nil:
			r.fail(problem.From(err))
			return
		}
		last := r.cutAtLimit(chunk)
		if whole := r.submitAll(chunk); last {
			r.exhausted.Store(whole)
			return
		}
	}
}

func (r *run) newSource() source {
	read := skipping(r.Window.Skip, r.reader.Read)
	newStage := func() stage { return extract.New(r.Extract).Extract }
	if r.Sync {
		return inline(read, newStage())
	}
	return parallel(r.reading, read, newStage)
}

// submitAll reports whether it got to the end of the chunk.
func (r *run) submitAll(chunk *record.Chunk) bool {
	if !r.Sync {
		return r.submit(chunk)
	}
	for i := range chunk.Records {
		if one := chunk.Slice(i, i+1); !r.waitForRoom() || !r.submit(&one) {
			return false
		}
	}
	return true
}

// waitForRoom pauses while the ledger is full, and reports whether to read on.
func (r *run) waitForRoom() bool {
	if r.ledger.Full() {
		r.producer.Hurry()
		_ = r.ledger.WaitForRoom(r.reading) // its error is the one tested below
	}
	return r.reading.Err() == nil
}

// submit is the point from which a record counts as read. It reports whether
// all of the chunk was.
func (r *run) submit(chunk *record.Chunk) bool {
	r.gate.Lock()
	defer r.gate.Unlock()
	if r.closed {
		return false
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
	return len(admitted.Records) == len(chunk.Records)
}

// admit gives records their time and rejects those that are too large. It
// returns how many are read: all, or those up to the failure that stops the run.
func (r *run) admit(records []record.Record) int {
	now := time.Now().UnixMilli()
	limit, setting := recordLimit(r.Config)
	for i := range records {
		rec := &records[i]
		if rec.Fate == record.Live {
			if rec.Timestamp == record.NoTimestamp {
				rec.Timestamp = now
			}
			if wire.MayExceed(rec, limit) && wire.MaxSize(rec) > limit {
				rec.RejectOversize(int64(len(rec.Key)+len(rec.Value)), r.tooLarge(wire.MaxSize(rec), setting))
			}
		}
		if rec.Fate.Bad() && !r.countFailures(rec.Err, 1) {
			return i + 1
		}
	}
	return len(records)
}

func (r *run) tooLarge(size int, setting config.Name) *problem.Error {
	return problem.New(problem.Input, "the record takes %d bytes with Kafka's framing, and %s", size, r.Config.Describe(setting)).
		WithHint("raise %s, and the topic's max.message.bytes if need be", setting)
}
