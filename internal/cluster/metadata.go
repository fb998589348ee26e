package cluster

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

// NoLeader and NoEpoch stand where the cluster has none.
const (
	NoLeader int32 = -1
	NoEpoch  int32 = -1
)

// oldestMetadataVersion came with Kafka 2.1, as did zstd and leader epochs.
const oldestMetadataVersion = 7

// ErrRecreated is in the problem of a topic that has its old name and a new ID.
var ErrRecreated = errors.New("deleted and created again")

// A TopicID tells a topic from an earlier one of the same name.
type TopicID [16]byte

// Known reports whether the cluster gave an ID; those before Kafka 2.8 do not.
func (id TopicID) Known() bool { return id != TopicID{} }

// A Topic is the cluster's current word on a topic.
type Topic struct {
	Name string
	ID   TopicID
	// ClusterID is that of the cluster which has the topic.
	ClusterID string
	// Partitions is by partition number, and empty if Code is an error.
	Partitions []Partition
	Code       int16
}

// A Partition is where one partition lives.
type Partition struct {
	Leader, LeaderEpoch int32
	Replicas, InSync    int
}

// Missing reports whether the broker knows no such topic.
func (t Topic) Missing() bool { return t.Code == kerr.UnknownTopicOrPartition.Code }

// Is reports whether both are one topic, as far as their clusters can tell.
func (t Topic) Is(other Topic) bool {
	if t.ID.Known() && other.ID.Known() {
		return t.ID == other.ID
	}
	return t.Name == other.Name && t.ClusterID == other.ClusterID
}

// Topics fetches the layout of the named topics. It creates none.
func (c *Client) Topics(ctx context.Context, names []string) ([]Topic, *problem.Error) {
	resp, failed := c.metadata(ctx, names)
	if failed != nil {
		return nil, c.explainAll(failed)
	}
	return topicsIn(resp), nil
}

// metadata asks about the named topics, or about all if names is nil.
func (c *Client) metadata(ctx context.Context, names []string) (*kmsg.MetadataResponse, failures) {
	resp, failed := askAny[*kmsg.MetadataResponse](ctx, c, func() kmsg.Request {
		req := kmsg.NewPtrMetadataRequest()
		req.AllowAutoTopicCreation = false
		if names != nil {
			req.Topics = []kmsg.MetadataRequestTopic{}
		}
		for _, name := range names {
			req.Topics = append(req.Topics, kmsg.MetadataRequestTopic{Topic: &name})
		}
		return req
	})
	if failed != nil {
		return nil, failed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range resp.Brokers {
		c.addresses[b.NodeID] = joinAddress(b.Host, b.Port)
	}
	return resp, nil
}

func topicsIn(resp *kmsg.MetadataResponse) []Topic {
	topics := make([]Topic, len(resp.Topics))
	for i, t := range resp.Topics {
		topics[i] = Topic{Name: Text(t.Topic), ID: t.TopicID, ClusterID: Text(resp.ClusterID), Code: t.ErrorCode}
		if t.ErrorCode != 0 {
			continue
		}
		partitions := make([]Partition, len(t.Partitions))
		for j := range partitions {
			partitions[j] = Partition{Leader: NoLeader, LeaderEpoch: NoEpoch}
		}
		for _, p := range t.Partitions {
			if p.Partition >= 0 && int(p.Partition) < len(partitions) {
				partitions[p.Partition] = Partition{Leader: p.Leader, LeaderEpoch: p.LeaderEpoch, Replicas: len(p.Replicas), InSync: len(p.ISR)}
			}
		}
		topics[i].Partitions = partitions
	}
	return topics
}
