package pipeline

import (
	"time"

	"kfeed/internal/config"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// submit is the point from which a record counts as read. It reports whether
// all of the chunk was.
func (r *run) submit(chunk *record.Chunk) bool {
	count := len(chunk.Records)
	var failure *problem.Error
	if r.TopicsVary {
		count, failure = r.openTopics(chunk.Records)
	}
	r.gate.Lock()
	defer r.gate.Unlock()
	if r.closed {
		return false
	}
	routed := chunk.Slice(0, count)
	if warning := r.Partitioner.Assign(&routed, r.sink.Partitions); warning != nil {
		r.Console.Warning(warning)
	}
	admitted := chunk.Slice(0, r.admit(&routed))
	r.ledger.Add(&admitted)
	r.sink.Append(&admitted)
	if r.Sync {
		r.sink.Flush()
	}
	if failure != nil && r.reading.Err() == nil {
		r.fail(failure.At(record.Place(chunk.Source, chunk.Records[count].Line)))
	}
	return len(admitted.Records) == len(chunk.Records)
}

// admit gives records their time and rejects those that are too large. It
// returns how many are read: all, or those up to the failure that stops the run.
func (r *run) admit(chunk *record.Chunk) int {
	now := time.Now().UnixMilli()
	limit, setting := recordLimit(r.Config)
	for i := range chunk.Records {
		rec := &chunk.Records[i]
		if rec.Fate == record.Live {
			if rec.Timestamp == record.NoTimestamp {
				rec.Timestamp = now
			} else {
				r.checkAge(chunk.Source, rec, now)
			}
			if wire.MayExceed(rec, limit) && wire.MaxSize(rec) > limit {
				rec.RejectOversize(int64(len(rec.Key)+len(rec.Value)), r.tooLarge(wire.MaxSize(rec), setting))
			}
		}
		if rec.Fate.Bad() && !r.countFailures(rec.Err, 1) {
			return i + 1
		}
	}
	return len(chunk.Records)
}

func (r *run) tooLarge(size int, setting config.Name) *problem.Error {
	return problem.New(problem.Input, "the record takes %d bytes with Kafka's framing, and %s", size, r.Config.Describe(setting)).
		WithHint("raise %s, and the topic's max.message.bytes if need be", setting)
}
