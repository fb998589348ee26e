// Package resume is a job's stored position: its format, where it is kept, and
// the check that an input still starts with what the job has consumed. The
// position is written in the same transaction as the records that it counts.
package resume

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kfeed/internal/problem"
)

// formatVersion changes if a stored position would mean something else. Positions
// of every earlier version must stay readable.
const formatVersion = 1

// A Job is a load that can be run again.
type Job struct {
	Name string
	// PositionTopic keeps the position in its partition 0, under the key Name.
	PositionTopic string
	// Options are the flags that decide what a record is and where it goes, by
	// name, with their values as typed.
	Options map[string]string
}

// A Position is how far a job has come.
type Position struct {
	Version int `json:"kfeed_position"`
	Progress
	// Topic is empty if the records name their own, and TopicID if it has none.
	Topic   string `json:"topic"`
	TopicID string `json:"topic_id,omitempty"`
	// Options holds a hash for each, since a header's value may be a secret.
	Options map[string]string `json:"options"`
}

// Progress is the part of the input that is done with.
type Progress struct {
	// Records counts as --skip does, and Digest is their running hash.
	Records int64  `json:"records"`
	Digest  uint64 `json:"digest,string"`
	// Taken counts those that count against --limit.
	Taken int64 `json:"taken"`
}

// Start is the position of a job that has sent nothing.
func (j *Job) Start(topic, topicID string) Position {
	options := map[string]string{}
	for name, value := range j.Options {
		sum := sha256.Sum256([]byte(value))
		options[name] = hex.EncodeToString(sum[:8])
	}
	return Position{Version: formatVersion, Topic: topic, TopicID: topicID, Options: options}
}

// Encode returns the value of a position's record.
func (p *Position) Encode() []byte {
	value, _ := json.Marshal(p) // its types cannot fail
	return value
}

// Continue returns start moved on to a stored position, if that is this job's.
func (j *Job) Continue(start Position, value []byte) (Position, *problem.Error) {
	var stored Position
	switch err := json.Unmarshal(value, &stored); {
	case stored.Version > formatVersion:
		return start, problem.New(problem.Usage, "the position of job %q has format %d, and this kfeed reads up to %d", j.Name, stored.Version, formatVersion).
			WithHint("upgrade kfeed")
	case err != nil || stored.Version < 1 || stored.Records < 0:
		return start, j.mismatch("topic %q has a record with the key %q that is not a position", j.PositionTopic, j.Name)
	case stored.Topic != start.Topic:
		return start, j.mismatch("job %q sends to %s, not to %s", j.Name, describeTopic(stored.Topic), describeTopic(start.Topic))
	case stored.TopicID != start.TopicID && stored.TopicID != "" && start.TopicID != "":
		return start, j.mismatch("topic %q was deleted and created again after job %q had sent to it", start.Topic, j.Name)
	}
	both := maps.Clone(start.Options)
	maps.Copy(both, stored.Options)
	maps.DeleteFunc(both, func(name, _ string) bool { return stored.Options[name] == start.Options[name] })
	if len(both) > 0 {
		return start, j.mismatch("job %q was started with other options: --%s", j.Name, strings.Join(slices.Sorted(maps.Keys(both)), ", --"))
	}
	start.Progress = stored.Progress
	return start, nil
}

func (j *Job) mismatch(format string, args ...any) *problem.Error {
	return problem.New(problem.Usage, format, args...).
		WithHint("run it as before, give this load another name, or forget the position with --resume %s --restart", j.Name)
}

func describeTopic(name string) string {
	if name == "" {
		return "the topics that its records name"
	}
	return `topic "` + name + `"`
}
