package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

// A Fetch is one request for the committed records of a partition.
type Fetch struct {
	Partition int32
	Offset    int64
	// MaxBytes gives way to the first batch, which always comes whole.
	MaxBytes     int32
	MaxWait      time.Duration
	Decompressor kgo.Decompressor
}

// Fetch asks the leader once. Unlike kgo's consumer, it also tells the offset to
// go on from, which passes over markers, aborted records and gaps.
func (c *Client) Fetch(ctx context.Context, topic Topic, f Fetch) (_ []*kgo.Record, next int64, _ *problem.Error) {
	place, err := topic.leaderOf(f.Partition)
	if err != nil {
		return nil, f.Offset, err
	}
	at := kmsg.NewFetchRequestTopicPartition()
	at.Partition, at.FetchOffset, at.PartitionMaxBytes, at.CurrentLeaderEpoch = f.Partition, f.Offset, f.MaxBytes, place.LeaderEpoch
	req := kmsg.NewPtrFetchRequest()
	req.IsolationLevel, req.MinBytes, req.MaxBytes, req.MaxWaitMillis = readCommitted, 1, f.MaxBytes, int32(f.MaxWait.Milliseconds())
	req.Topics = []kmsg.FetchRequestTopic{{Topic: topic.Name, TopicID: topic.ID, Partitions: []kmsg.FetchRequestTopicPartition{at}}}
	answer, err := c.RequestFrom(ctx, place.Leader, req)
	if err != nil {
		return nil, f.Offset, err
	}
	resp := answer.(*kmsg.FetchResponse)
	if resp.ErrorCode != 0 {
		return nil, f.Offset, Unreadable(topic.Name, f.Partition, resp.ErrorCode)
	}
	if len(resp.Topics) == 0 || len(resp.Topics[0].Partitions) == 0 {
		return nil, f.Offset, leftOut(topic, f.Partition)
	}
	partition := &resp.Topics[0].Partitions[0]
	if partition.ErrorCode != 0 {
		return nil, f.Offset, Unreadable(topic.Name, f.Partition, partition.ErrorCode)
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: f.Offset, IsolationLevel: kgo.ReadCommitted(), Topic: topic.Name, Partition: f.Partition}
	fetched, next := kgo.ProcessFetchPartition(options, partition, f.Decompressor, nil)
	if fetched.Err != nil {
		return nil, f.Offset, problem.New(problem.Refused, "cannot read %s at offset %d: %w", PartitionName(topic.Name, f.Partition), f.Offset, fetched.Err)
	}
	return fetched.Records, next, nil
}

// NewConsumer returns a kgo client of its own, which connects and logs in as c does.
func (c *Client) NewConsumer(options ...kgo.Opt) (*kgo.Client, *problem.Error) {
	consumer, err := kgo.NewClient(slices.Concat(c.connectionOptions(), options)...)
	if err != nil {
		return nil, problem.New(problem.Usage, "cannot use these connection settings: %w", err)
	}
	return consumer, nil
}
