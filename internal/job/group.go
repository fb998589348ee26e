package job

import (
	"errors"
	"io"
	"unsafe"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const (
	// maxHeldBytes bounds the results of one source record.
	maxHeldBytes = 64 << 20
	recordBytes  = int(unsafe.Sizeof(record.Record{}))
)

var errNoOrigin = problem.New(problem.Input, "the envelope lacks the topic, partition or offset that it was consumed from").
	WithHint("--commit-group needs all three; keep them when you reshape a dump")

// A Group keeps a run's progress in a consumer group's offsets, which the run's
// envelopes name. One source record may have given several envelopes, which must
// commit together, so it holds back those of the last until a different one, or the
// end, follows. It belongs to the goroutine that feeds and commits.
type Group struct {
	name string
	// committed are the group's offsets at start-up, and moved those for the next commit.
	committed, moved map[record.TopicPartition]int64
	// latest is the last offset seen of each source partition.
	latest     map[record.TopicPartition]int64
	origin     record.Origin
	passedOver int64

	held      []*record.Chunk
	heldBytes int
	// ready are the chunks to give out, and end is what follows them, unless nil.
	ready []*record.Chunk
	end   error
}

// NewGroup starts from the offsets that the group has committed.
func NewGroup(name string, committed map[record.TopicPartition]int64) *Group {
	return &Group{name: name, committed: committed, moved: map[record.TopicPartition]int64{}, latest: map[record.TopicPartition]int64{}}
}

// PassedOver counts the envelopes that were below the group's offsets.
func (g *Group) PassedOver() int64 { return g.passedOver }

// Advance moves the offsets past the first n envelopes of a chunk.
func (g *Group) Advance(chunk *record.Chunk, n int) {
	for _, origin := range chunk.Origins[:n] {
		if at := (record.TopicPartition{Topic: origin.Topic, Partition: origin.Partition}); at.Topic != "" && origin.Offset >= g.committed[at] {
			g.moved[at] = origin.Offset + 1
		}
	}
}

// Moved reports whether there is an offset to commit.
func (g *Group) Moved() bool { return len(g.moved) > 0 }

// Take returns the offsets that have moved.
func (g *Group) Take(bool) (checkpoint Checkpoint) {
	if g.Moved() {
		checkpoint.Offsets, g.moved = &cluster.GroupOffsets{Group: g.name, Offsets: g.moved}, map[record.TopicPartition]int64{}
	}
	return checkpoint
}

// Decided does nothing, as only a commit lets the run go on.
func (g *Group) Decided(record.Status) {}

// Continues reports whether record i of the last chunk given out, or what follows
// that chunk, may have the origin of the record before.
func (g *Group) Continues(chunk *record.Chunk, i int) bool {
	switch {
	case i == 0:
		return false
	case i < len(chunk.Origins):
		return chunk.Origins[i] == chunk.Origins[i-1]
	case len(g.ready) > 0:
		return g.ready[0].Origins[0] == chunk.Origins[i-1]
	default:
		return g.end != nil // an end that has yet to be judged
	}
}

// Gather passes on the chunks of next, but for what it holds back. atEnd is called
// before the last envelopes are let go.
func (g *Group) Gather(next func() (*record.Chunk, error), atEnd func()) func() (*record.Chunk, error) {
	return func() (*record.Chunk, error) {
		for len(g.ready) == 0 && g.end == nil {
			chunk, err := next()
			if g.end = err; err == nil {
				g.end = g.take(chunk)
			} else if errors.Is(err, io.EOF) {
				atEnd()
				g.ready = g.held
			}
		}
		if len(g.ready) == 0 {
			return nil, g.end
		}
		chunk := g.ready[0]
		g.ready = g.ready[1:]
		return chunk, nil
	}
}

func (g *Group) take(chunk *record.Chunk) error {
	if last := &chunk.Records[len(chunk.Records)-1]; chunk.Unterminated && last.Fate == record.Unparsed {
		return problem.New(problem.Input, "the input ends inside an envelope, so the results of the last source record may be incomplete").
			AtLine(chunk.Source, last.Line).WithHint("check that whatever wrote the input ran to its end")
	}
	// start is where the last origin starts, or -1 if that was in an earlier chunk.
	start := -1
	for i := range chunk.Records {
		if origin := chunk.Origins[i]; g.admitOrigin(&chunk.Records[i], origin) && origin != g.origin {
			start, g.origin = i, origin
		}
		chunk.Origins[i] = g.origin // a record with none of its own goes with the one before
	}
	if start >= 0 {
		g.ready, g.held, g.heldBytes = g.held, nil, 0
	}
	if start > 0 {
		whole := chunk.Slice(0, start)
		g.ready = append(g.ready, &whole)
	}
	tail := chunk.Slice(max(start, 0), len(chunk.Records))
	if g.origin == (record.Origin{}) { // there is nothing yet to go with
		g.ready = append(g.ready, &tail)
		return nil
	}
	g.held = append(g.held, tail.Clone())
	for i := range tail.Records {
		g.heldBytes += 2*len(tail.Records[i].Raw) + recordBytes
	}
	if g.heldBytes > maxHeldBytes {
		return problem.New(problem.Input, "the envelopes from %s[%d]@%d take more than %d MiB, and must commit together", g.origin.Topic, g.origin.Partition, g.origin.Offset, maxHeldBytes>>20).
			WithHint("check that each envelope has the offset of its own source record")
	}
	return nil
}

// admitOrigin passes over a record that the group is done with, and rejects one
// that a second run could not tell apart. It reports whether origin counts.
func (g *Group) admitOrigin(r *record.Record, origin record.Origin) bool {
	at := record.TopicPartition{Topic: origin.Topic, Partition: origin.Partition}
	switch latest, seen := g.latest[at]; {
	case origin == record.Origin{}:
		if r.Fate == record.Live {
			r.Reject(errNoOrigin)
		}
		return false
	case seen && origin.Offset <= latest && origin != g.origin:
		if r.Fate == record.Live {
			r.Reject(problem.New(problem.Input, "offset %d of %s[%d] comes after offset %d", origin.Offset, at.Topic, at.Partition, latest).
				WithHint("--commit-group needs each partition's envelopes in order, and those of one offset next to each other"))
		}
		return false
	case origin.Offset < g.committed[at]:
		r.Fate, r.Err = record.Skipped, nil
		g.passedOver++
	}
	g.latest[at] = origin.Offset
	return true
}
