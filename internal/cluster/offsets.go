package cluster

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

// An OffsetQuery says which offset of a partition is asked for.
type OffsetQuery struct {
	timestamp int64
	isolation int8
}

const readCommitted = 1

// The offsets that bound a partition's log.
var (
	LogStart      = OffsetQuery{timestamp: -2}
	HighWatermark = OffsetQuery{timestamp: -1}
	// LastStable is where the oldest open transaction begins, or else the high watermark.
	LastStable = OffsetQuery{timestamp: -1, isolation: readCommitted}
)

// FirstSince asks for the first record whose timestamp is not before millis. The
// answer is -1 if there is none.
func FirstSince(millis int64) OffsetQuery { return OffsetQuery{timestamp: max(millis, 0)} }

// PartitionName is how messages name a partition: orders[2].
func PartitionName(topic string, partition int32) string {
	return fmt.Sprintf("%s[%d]", topic, partition)
}

// ListOffsets asks the leaders of the partitions, once.
func (c *Client) ListOffsets(ctx context.Context, topic Topic, partitions []int32, query OffsetQuery) (map[int32]int64, *problem.Error) {
	byLeader := map[int32][]kmsg.ListOffsetsRequestTopicPartition{}
	for _, partition := range partitions {
		place, err := topic.leaderOf(partition)
		if err != nil {
			return nil, err
		}
		at := kmsg.NewListOffsetsRequestTopicPartition()
		at.Partition, at.Timestamp, at.CurrentLeaderEpoch = partition, query.timestamp, place.LeaderEpoch
		byLeader[place.Leader] = append(byLeader[place.Leader], at)
	}
	offsets := map[int32]int64{}
	for leader, asked := range byLeader {
		req := kmsg.NewPtrListOffsetsRequest()
		req.IsolationLevel, req.Topics = query.isolation, []kmsg.ListOffsetsRequestTopic{{Topic: topic.Name, Partitions: asked}}
		resp, err := c.RequestFrom(ctx, leader, req)
		if err != nil {
			return nil, err
		}
		for _, t := range resp.(*kmsg.ListOffsetsResponse).Topics {
			for _, p := range t.Partitions {
				if p.ErrorCode != 0 {
					return nil, Unreadable(topic.Name, p.Partition, p.ErrorCode)
				}
				offsets[p.Partition] = p.Offset
			}
		}
	}
	for _, partition := range partitions {
		if _, answered := offsets[partition]; !answered {
			return nil, leftOut(topic, partition)
		}
	}
	return offsets, nil
}

// EpochEnd returns the offset at which the leader's log leaves a leader epoch, and
// the epoch that it leaves there, which may be an older one. Both are -1 if the log
// has never reached the epoch.
func (c *Client) EpochEnd(ctx context.Context, topic Topic, partition, epoch int32) (int64, int32, *problem.Error) {
	place, err := topic.leaderOf(partition)
	if err != nil {
		return 0, 0, err
	}
	at := kmsg.NewOffsetForLeaderEpochRequestTopicPartition()
	at.Partition, at.LeaderEpoch, at.CurrentLeaderEpoch = partition, epoch, place.LeaderEpoch
	req := kmsg.NewPtrOffsetForLeaderEpochRequest()
	req.ReplicaID, req.Topics = -1, []kmsg.OffsetForLeaderEpochRequestTopic{{Topic: topic.Name, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{at}}}
	resp, err := c.RequestFrom(ctx, place.Leader, req)
	if err != nil {
		return 0, 0, err
	}
	for _, t := range resp.(*kmsg.OffsetForLeaderEpochResponse).Topics {
		for _, p := range t.Partitions {
			return p.EndOffset, p.LeaderEpoch, Unreadable(topic.Name, partition, p.ErrorCode)
		}
	}
	return 0, 0, leftOut(topic, partition)
}

func (t Topic) leaderOf(partition int32) (Partition, *problem.Error) {
	if int(partition) >= len(t.Partitions) || t.Partitions[partition].Leader == NoLeader {
		return Partition{}, problem.Retriable("%s has no leader", PartitionName(t.Name, partition))
	}
	return t.Partitions[partition], nil
}

// Unreadable words the error code of a read. It is nil for code 0.
func Unreadable(topic string, partition int32, code int16) *problem.Error {
	if code == 0 {
		return nil
	}
	err := CodeProblem("cannot read "+PartitionName(topic, partition), code, "")
	if err.Kind == problem.Denied {
		return err.WithHint("ask for the READ permission on topic %q", topic)
	}
	return err
}

func leftOut(topic Topic, partition int32) *problem.Error {
	return problem.Retriable("the broker left %s out of its answer", PartitionName(topic.Name, partition))
}
