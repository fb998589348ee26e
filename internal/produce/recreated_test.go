package produce

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"kfeed/internal/cluster"
)

func newBenchWithOneAcked(t *testing.T) *bench {
	b := newBench(t, 1, func(c *Config) { c.Linger = 0 })
	b.feed(1, first)
	b.ack()
	b.wait(time.Second)
	return b
}

func TestAnErrorInPlaceOfATopicConfirmsNothing(t *testing.T) {
	for _, refusal := range []*kerr.Error{kerr.TopicAuthorizationFailed, kerr.LeaderNotAvailable} {
		b := newBenchWithOneAcked(t)
		b.confirmTopics(true)
		b.advance()
		b.learnedMetadata([]cluster.Topic{{Name: "t", Code: refusal.Code}}, nil)
		if b.advance(); b.topicsConfirmed() {
			t.Errorf("%s passes for the topic's ID", refusal.Message)
		}
		if b.wait(idCheckTimeout); len(b.warnings) != 1 || !strings.Contains(b.warnings[0], refusal.Message) {
			t.Errorf("%s: the warnings are %q", refusal.Message, b.warnings)
		}
	}
}

func TestATopicThatTookRecordsSinceItWasMissingIsNotDeleted(t *testing.T) {
	b := newBenchWithOneAcked(t)
	b.learnedMetadata([]cluster.Topic{{Name: "t", Code: kerr.UnknownTopicOrPartition.Code}}, nil)
	b.feed(1, first)
	b.ack()
	b.wait(time.Minute)
	b.confirmTopics(true)
	b.advance()
	if b.wait(idCheckTimeout); b.stopCause != nil || len(b.warnings) != 1 {
		t.Errorf("the last check had no answer, and the machine says %v and %q", b.stopCause, b.warnings)
	}
}

func TestTheHintForALostTopicSparesTheOthers(t *testing.T) {
	recreatedAs := cluster.Topic{Name: "t", ID: cluster.TopicID{2}, Partitions: make([]cluster.Partition, 1)}
	for _, news := range []cluster.Topic{recreatedAs, {Name: "t", Code: kerr.UnknownTopicOrPartition.Code}} {
		for _, several := range []bool{false, true} {
			b := newBenchWithOneAcked(t)
			if several {
				b.addTopic(cluster.Topic{Name: "u", ID: cluster.TopicID{3}, Partitions: make([]cluster.Partition, 1)})
			}
			b.confirmTopics(true)
			b.advance()
			b.learnedMetadata([]cluster.Topic{news}, nil)
			b.wait(idCheckTimeout)
			if hint := b.stopCause.Hint; strings.Contains(hint, "other topics") != several {
				t.Errorf("several topics: %v; the hint is %q", several, hint)
			}
		}
	}
}
