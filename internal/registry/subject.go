package registry

// A Strategy says how subjects are named.
type Strategy uint8

// The strategies.
const (
	ByTopic       Strategy = iota // TOPIC-key and TOPIC-value
	ByRecord                      // the record's full name
	ByTopicRecord                 // TOPIC-, then the record's full name
)

// StrategyNames lists the strategies' names, in the order of their constants.
func StrategyNames() []string { return []string{"topic", "record", "topic-record"} }

func (s Strategy) String() string { return StrategyNames()[s] }

// Subject names the subject of a part, which is "key" or "value".
func (s Strategy) Subject(topic, part, recordName string) string {
	switch s {
	case ByRecord:
		return recordName
	case ByTopicRecord:
		return topic + "-" + recordName
	}
	return topic + "-" + part
}

// A Permission says what may be registered.
type Permission uint8

// The permissions.
const (
	NewSubjects Permission = iota
	NewVersions            // and new subjects
	Nothing
	ReadOnly // is Nothing for a run that looks for what was written
)
