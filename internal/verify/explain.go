package verify

import (
	"fmt"
	"slices"

	"kfeed/internal/report"
)

// A Cause is a reason why a topic may lack records that were sent.
type Cause string

// The causes.
const (
	NoTopic     Cause = "no_topic"
	Retention   Cause = "retention"
	OtherSchema Cause = "schema_id"
)

// An Explanation puts a cause into words.
type Explanation struct {
	Cause   Cause  `json:"cause"`
	Topic   string `json:"topic"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitzero"`
}

func (t *topic) explain(options *Options) (found []Explanation) {
	if t.missing == 0 {
		return nil
	}
	if t.log == nil {
		return []Explanation{{Cause: NoTopic, Topic: t.name, Message: fmt.Sprintf("topic %q does not exist", t.name)}}
	}
	var deleted int64
	for _, bounds := range t.log.Bounds {
		deleted += bounds.Start
	}
	if deleted > 0 {
		share := "the missing records"
		if deleted < t.missing {
			share = "at most that many of the missing records"
		}
		found = append(found, Explanation{Cause: Retention, Topic: t.name,
			Message: fmt.Sprintf("topic %q has lost %s to retention or to a deletion, which may explain %s", t.name, report.Counted(deleted, "offset"), share)})
	}
	input, held := &t.sides[inInput], &t.sides[inTopic]
	if options.FramedKeys {
		found = append(found, t.explainSchema("key", input.keyIDs, held.keyIDs)...)
	}
	if options.FramedValues {
		found = append(found, t.explainSchema("value", input.valueIDs, held.valueIDs)...)
	}
	return found
}

// explainSchema names the commonest schema ID that the topic has and the input lacks.
func (t *topic) explainSchema(part string, expected, held schemaIDs) []Explanation {
	var other schemaUse
	for _, use := range held {
		if use.records > other.records && !slices.ContainsFunc(expected, func(e schemaUse) bool { return e.id == use.id }) {
			other = use
		}
	}
	if other.records == 0 || len(expected) == 0 {
		return nil
	}
	return []Explanation{{
		Cause: OtherSchema, Topic: t.name,
		Message: fmt.Sprintf("topic %q has %s under schema ID %d, and the input was encoded under ID %d, which may explain the missing records",
			t.name, report.Counted(other.records, part), other.id, expected[0].id),
		Hint: fmt.Sprintf("if the load used that schema, choose it with --%s-schema-id %d", part, other.id),
	}}
}
