package topic

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"kfeed/internal/cluster"
	"kfeed/internal/consume"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// A part's ID is its partition's number, and its state a consume.Position. Each
// shard has one more part, which is its note.
const noteID = -1

// A note says what the positions are positions in.
type note struct {
	Topic     string `json:"topic"`
	TopicID   string `json:"topic_id,omitempty"`
	ClusterID string `json:"cluster_id,omitempty"`
	// Since and Until keep their meaning from the job's first run.
	Since  *Moment `json:"since,omitempty"`
	Until  *Moment `json:"until,omitempty"`
	Ranges string  `json:"ranges,omitempty"`
}

func (t *Topic) noteOf(layout cluster.Topic) note {
	n := note{Topic: t.Name, ClusterID: layout.ClusterID, Since: t.Window.Since, Until: t.Window.Until}
	if layout.ID.Known() {
		n.TopicID = hex.EncodeToString(layout.ID[:])
	}
	if len(t.Window.Ranges) > 0 {
		n.Ranges = fmt.Sprint(t.Window.Ranges)
	}
	return n
}

// asksTheSame is false only for a job that has read no record, which may still change its flags.
func (n note) asksTheSame(other note) bool {
	return n.Topic == other.Topic && n.Ranges == other.Ranges && n.Since.text() == other.Since.text() && n.Until.text() == other.Until.text()
}

func (n note) isOf(other note) bool {
	if n.TopicID != "" && other.TopicID != "" {
		return n.TopicID == other.TopicID
	}
	return n.ClusterID == other.ClusterID
}

// Resume takes over the positions of this shard, and the times of any.
func (r *Reader) Resume(job source.Resumption) source.Cursor {
	r.job = job
	c := &cursor{label: r.label, parts: map[int64]*source.Part{}, moved: map[int64]bool{}}
	asked, timed := r.topic.noteOf(r.opened.Topic), false
	for _, part := range job.From.Parts {
		var stored note
		ours := part.Shard == r.topic.Shard.Index
		if ours {
			c.parts[part.ID] = &part
		}
		if part.ID != noteID || json.Unmarshal(part.State, &stored) != nil || stored.Topic == "" {
			continue
		}
		if r.noted = r.noted || ours; !stored.asksTheSame(asked) {
			continue
		}
		if ours {
			r.note = stored
		}
		if ours || !timed {
			r.topic.Window.Since, r.topic.Window.Until, timed = stored.Since, stored.Until, true
		}
	}
	return c
}

// A step is what a chunk of records does to its partition's position.
type step struct {
	partition, epoch int32
	// next follows the chunk's last record, whose offset is last. That is noRecord if it has none.
	last int64
	next consume.Position
}

const noRecord = -1

// A beginning replaces every position. Its chunk has no records.
type beginning struct {
	note note
	at   map[int32]consume.Position
}

func (*step) SourcePart()      {}
func (*beginning) SourcePart() {}

// A cursor has the parts as the next commit would store them.
type cursor struct {
	label func(partition int32) string
	parts map[int64]*source.Part
	moved map[int64]bool
}

func (c *cursor) Advance(chunk *record.Chunk, n int) {
	switch done := chunk.Part.(type) {
	case *beginning:
		for id := range c.parts {
			if _, kept := done.at[int32(id)]; !kept && id != noteID {
				c.parts[id].State, c.moved[id] = nil, true
			}
		}
		set(c, noteID, done.note)
		for partition, at := range done.at {
			set(c, partition, at)
		}
	case *step:
		if n == 0 && done.last != noRecord {
			return
		}
		at := done.next
		if n > 0 && chunk.Records[n-1].Line != done.last {
			at = consume.Position{Offset: chunk.Records[n-1].Line + 1, Epoch: done.epoch}
		}
		part := set(c, done.partition, at)
		for i := range chunk.Records[:n] {
			if fate := chunk.Records[i].Fate; fate == record.Live {
				part.Sent++
			} else if fate.Bad() {
				part.Rejected++
			}
		}
	}
}

func set[State note | consume.Position](c *cursor, partition int32, to State) *source.Part {
	id := int64(partition)
	if c.parts[id] == nil {
		c.parts[id] = &source.Part{ID: id}
	}
	part := c.parts[id]
	if state, _ := json.Marshal(to); !slices.Equal(state, part.State) { // its types cannot fail
		part.State, c.moved[id] = state, true
		if id != noteID {
			part.Label = c.label(partition)
		}
	}
	return part
}

func (c *cursor) Moved() bool { return len(c.moved) > 0 }

func (c *cursor) Take() (position source.Position) {
	for _, id := range slices.Sorted(maps.Keys(c.moved)) {
		if position.Parts = append(position.Parts, *c.parts[id]); c.parts[id].State == nil {
			delete(c.parts, id)
		}
	}
	clear(c.moved)
	return position
}
