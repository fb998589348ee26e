package produce

import (
	"slices"
	"strconv"

	"kfeed/internal/cluster"
)

// A modelTopic is a topic as the brokers have it now.
type modelTopic struct {
	name string
	id   cluster.TopicID
	logs []*modelLog
	// stale is what a broker that lags behind says of it.
	stale cluster.Topic
	// recreatedAt is when it was last deleted and created again, or never.
	recreatedAt instant
}

// A place is a partition of one of the simulation's topics.
type place struct {
	topic     string
	partition int32
}

func (s *simulation) createTopic() *modelTopic {
	n := len(s.topics) + 1
	t := &modelTopic{name: "t" + strconv.Itoa(n), id: cluster.TopicID{byte(n)}, recreatedAt: never}
	for range s.partitions {
		s.addPartition(t)
	}
	t.stale = t.layout()
	s.topics = append(s.topics, t)
	return t
}

func (s *simulation) topic(name string) *modelTopic {
	return s.topics[slices.IndexFunc(s.topics, func(t *modelTopic) bool { return t.name == name })]
}

func (s *simulation) logAt(at place) *modelLog { return s.topic(at.topic).logs[at.partition] }

func (s *simulation) addPartition(t *modelTopic) {
	t.logs = append(t.logs, &modelLog{leader: s.random.Int32N(int32(s.brokers)), producers: map[int64]*producerState{}})
}

func (t *modelTopic) layout() cluster.Topic {
	topic := cluster.Topic{Name: t.name, ID: t.id}
	for _, l := range t.logs {
		topic.Partitions = append(topic.Partitions, cluster.Partition{Leader: l.leader, LeaderEpoch: l.epoch})
	}
	return topic
}

// recreate deletes a topic and creates it again, with as many partitions.
func (s *simulation) recreate(t *modelTopic) {
	s.Trace("topic %s is created anew", t.name)
	count := len(t.logs)
	t.logs, t.recreatedAt = nil, s.now
	t.id[1]++
	for range count {
		s.addPartition(t)
	}
	t.stale = t.layout()
	s.recreated = true
}
