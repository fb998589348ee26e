package pipeline

import (
	"errors"
	"io"
	"sync/atomic"
	"time"
	"unsafe"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/report"
)

const (
	// maxHeldBytes bounds the results of one source record.
	maxHeldBytes = 64 << 20
	recordBytes  = int(unsafe.Sizeof(record.Record{}))
)

var errNoOrigin = problem.New(problem.Input, "the envelope lacks the topic, partition or offset that it was consumed from").
	WithHint("--commit-group needs all three; keep them when you reshape the output of kcat -C -J")

// An originKeeper reads envelopes for --commit-group. One source record may have
// given several, which must commit together, so it holds back those of the last
// until a different one, or the end, follows.
type originKeeper struct {
	*run
	next source
	// latest is the last offset seen of each source partition.
	latest map[cluster.TopicPartition]int64
	origin record.Origin
	// done counts the envelopes that are below the group's offsets.
	done atomic.Int64

	held      []*record.Chunk
	heldBytes int
	// ready are the chunks to give out, and end is what follows them, unless nil.
	ready []*record.Chunk
	end   error
}

// continues reports whether record i of the last chunk given out, or what follows
// that chunk, may have the origin of the record before.
func (k *originKeeper) continues(chunk *record.Chunk, i int) bool {
	switch {
	case i == 0:
		return false
	case i < len(chunk.Origins):
		return chunk.Origins[i] == chunk.Origins[i-1]
	case len(k.ready) > 0:
		return k.ready[0].Origins[0] == chunk.Origins[i-1]
	default:
		return k.end != nil // an end that has yet to be judged
	}
}

func (k *originKeeper) read() (*record.Chunk, error) {
	for len(k.ready) == 0 && k.end == nil {
		chunk, err := k.next()
		if k.end = err; err == nil {
			k.end = k.take(chunk)
		} else if errors.Is(err, io.EOF) {
			k.awaitSignal(time.Now().Add(signalLag))
			k.ready = k.held
		}
	}
	if len(k.ready) == 0 {
		return nil, k.end
	}
	chunk := k.ready[0]
	k.ready = k.ready[1:]
	return chunk, nil
}

func (k *originKeeper) take(chunk *record.Chunk) error {
	if last := &chunk.Records[len(chunk.Records)-1]; chunk.Unterminated && last.Fate == record.Unparsed {
		return problem.New(problem.Input, "the input ends inside an envelope, so the results of the last source record may be incomplete").
			At(record.Place(chunk.Source, last.Line)).WithHint("check that whatever wrote the input ran to its end")
	}
	// start is where the last origin starts, or -1 if that was in an earlier chunk.
	start := -1
	for i := range chunk.Records {
		if origin := chunk.Origins[i]; k.admitOrigin(&chunk.Records[i], origin) && origin != k.origin {
			start, k.origin = i, origin
		}
		chunk.Origins[i] = k.origin // a record with none of its own goes with the one before
	}
	if start >= 0 {
		k.ready, k.held, k.heldBytes = k.held, nil, 0
	}
	if start > 0 {
		whole := chunk.Slice(0, start)
		k.ready = append(k.ready, &whole)
	}
	tail := chunk.Slice(max(start, 0), len(chunk.Records))
	if k.origin == (record.Origin{}) { // there is nothing yet to go with
		k.ready = append(k.ready, &tail)
		return nil
	}
	k.held = append(k.held, tail.Clone())
	for i := range tail.Records {
		k.heldBytes += 2*len(tail.Records[i].Raw) + recordBytes
	}
	if k.heldBytes > maxHeldBytes {
		return problem.New(problem.Input, "the envelopes from %s[%d]@%d take more than %d MiB, and must commit together", k.origin.Topic, k.origin.Partition, k.origin.Offset, maxHeldBytes>>20).
			WithHint("check that each envelope has the offset of its own source record")
	}
	return nil
}

// admitOrigin passes over a record that the group is done with, and rejects one
// that a second run could not tell apart. It reports whether origin counts.
func (k *originKeeper) admitOrigin(r *record.Record, origin record.Origin) bool {
	at := cluster.TopicPartition{Topic: origin.Topic, Partition: origin.Partition}
	switch latest, seen := k.latest[at]; {
	case origin == record.Origin{}:
		if r.Fate == record.Live {
			r.Reject(errNoOrigin)
		}
		return false
	case seen && origin.Offset <= latest && origin != k.origin:
		if r.Fate == record.Live {
			r.Reject(problem.New(problem.Input, "offset %d of %s[%d] comes after offset %d", origin.Offset, at.Topic, at.Partition, latest).
				WithHint("--commit-group needs each partition's envelopes in order, and those of one offset next to each other"))
		}
		return false
	case origin.Offset < k.groupOffsets.Offsets[at]:
		r.Fate, r.Err = record.Skipped, nil
		k.done.Add(1)
	}
	k.latest[at] = origin.Offset
	return true
}

// reportDone says why envelopes were passed over. If all were, the group may be the wrong one.
func (k *originKeeper) reportDone(totals report.Totals) {
	switch done, group := k.done.Load(), k.Transactions.Group; {
	case done > 0 && totals.Read == totals.Skipped && k.exhausted.Load():
		k.Console.Warnf("nothing was left to send: the committed offsets of group %q are past %s of the envelopes", group, report.Grouped(done))
	case done > 0:
		k.Console.Notef("the committed offsets of group %q were past %s of the envelopes", group, report.Grouped(done))
	}
}
