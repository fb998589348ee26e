package pipeline

import (
	"time"

	"kfeed/internal/config"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// submit is the point from which a record counts as read. It reports whether
// all of the chunk was. unfinished forbids a commit after it.
func (r *run) submit(chunk *record.Chunk, unfinished bool) bool {
	count := len(chunk.Records)
	var failure *problem.Error
	if r.TopicsVary {
		count, failure = r.openTopics(chunk.Records)
	}
	r.gate.Lock()
	defer r.gate.Unlock()
	if r.closed || r.committer != nil && r.committer.last != record.Acked {
		return false
	}
	routed := chunk.Slice(0, count)
	if !r.partitionsEarly {
		if warning := r.Partitioner.Assign(&routed, r.sink.Partitions); warning != nil {
			r.Console.Warning(warning)
		}
	}
	read, done := r.admit(&routed)
	admitted := chunk.Slice(0, read)
	r.ledger.Add(&admitted)
	r.sink.Append(&admitted)
	if r.Sync {
		r.sink.Flush()
	}
	if r.committer != nil {
		r.committer.consume(&admitted, done, unfinished || done < len(chunk.Records) && r.origins != nil)
	}
	if failure != nil && r.reading.Err() == nil {
		r.fail(failure.At(record.Place(chunk.Source, chunk.Records[count].Line)))
	}
	return len(admitted.Records) == len(chunk.Records)
}

// admit gives records their time and rejects those that are too large. It
// returns how many are read: all, or those up to the failure that stops the run.
// done leaves that one out, since a job must meet it again.
func (r *run) admit(chunk *record.Chunk) (read, done int) {
	now := time.Now().UnixMilli()
	limit, setting := RecordLimit(r.Config)
	for i := range chunk.Records {
		rec := &chunk.Records[i]
		if rec.Fate == record.Live {
			if rec.Timestamp == record.NoTimestamp {
				rec.Timestamp = now
			} else {
				r.checkAge(chunk.Source, rec, now)
			}
			if r.Config.Acks == config.AcksNone && rec.Key == nil && r.topics[rec.Topic].config.Compacted {
				rec.Reject(problem.New(problem.Refused, "topic %q is compacted, and would refuse a record with no key", rec.Topic).
					WithHint("give records a key, with -K or --key-field"))
			}
			if wire.MayExceed(rec, limit) && wire.MaxSize(rec) > limit {
				rec.RejectOversize(int64(len(rec.Key)+len(rec.Value)), r.tooLarge(wire.MaxSize(rec), setting))
			}
		}
		if rec.Fate.Bad() && !r.countFailures(rec.Err, 1) {
			return i + 1, i
		}
	}
	return len(chunk.Records), len(chunk.Records)
}

func (r *run) tooLarge(size int, setting config.Name) *problem.Error {
	return problem.New(problem.Input, "the record takes %d bytes with Kafka's framing, and %s", size, r.Config.Describe(setting)).
		WithHint("raise %s, and the topic's max.message.bytes if need be", setting)
}
