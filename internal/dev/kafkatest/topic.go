package kafkatest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// CreateTopic creates a topic with a replica on every broker, and returns once
// every partition's leader serves it. configs may be nil.
func (c *Cluster) CreateTopic(name string, partitions int, configs map[string]string) error {
	topic := kmsg.NewCreateTopicsRequestTopic()
	topic.Topic, topic.NumPartitions, topic.ReplicationFactor = name, int32(partitions), int16(len(c.brokers))
	for key, value := range configs {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)

	response, err := request.RequestWith(context.Background(), c.admin)
	if err == nil {
		err = kerr.ErrorForCode(response.Topics[0].ErrorCode)
	}
	if err != nil {
		return fmt.Errorf("creating topic %s: %w", name, err)
	}
	_, err = c.EndOffsets(name)
	return err
}

// DeleteTopic deletes a topic. Its disk space is freed soon after.
func (c *Cluster) DeleteTopic(name string) error {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames = []string{name}
	request.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &name}}
	response, err := request.RequestWith(context.Background(), c.admin)
	if err == nil {
		err = kerr.ErrorForCode(response.Topics[0].ErrorCode)
	}
	if err != nil {
		return fmt.Errorf("deleting topic %s: %w", name, err)
	}
	return nil
}

// Leaders returns the ID of each partition's leader, once every running broker
// knows the topic. For a missing topic the error is kerr.UnknownTopicOrPartition.
func (c *Cluster) Leaders(topic string) ([]int32, error) {
	views, err := c.describe(context.Background(), topic)
	if err != nil {
		return nil, err
	}
	leaders := make([]int32, len(views[0]))
	for _, p := range views[0] {
		leaders[p.Partition] = p.Leader
	}
	return leaders, nil
}

// describe returns each running broker's view of a topic's partitions. One that
// has no leader is an error.
func (c *Cluster) describe(ctx context.Context, topic string) (views [][]kmsg.MetadataResponseTopicPartition, _ error) {
	for i, seed := range c.admin.SeedBrokers() {
		if c.brokers[i].node.state != running {
			continue
		}
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
		response, err := request.RequestWith(ctx, seed)
		if err == nil {
			err = kerr.ErrorForCode(response.Topics[0].ErrorCode)
		}
		if err != nil {
			return nil, fmt.Errorf("describing topic %s: %w", topic, err)
		}
		partitions := response.Topics[0].Partitions
		for _, p := range partitions {
			if p.Leader < 0 {
				return nil, fmt.Errorf("%s[%d] has no leader", topic, p.Partition)
			}
		}
		views = append(views, partitions)
	}
	if len(views) == 0 {
		return nil, errors.New("no broker is running")
	}
	return views, nil
}

// EndOffsets returns each partition's high watermark. It waits for a topic
// that is still being created.
func (c *Cluster) EndOffsets(topic string) ([]int64, error) {
	var ends []int64
	err := c.await(func(ctx context.Context) error {
		leaders, err := c.Leaders(topic)
		if err != nil {
			return err
		}
		ends = make([]int64, len(leaders))
		for partition, leader := range leaders {
			if ends[partition], err = c.endOffset(ctx, leader, topic, int32(partition)); err != nil {
				return fmt.Errorf("asking for the end of %s[%d]: %w", topic, partition, err)
			}
		}
		return nil
	})
	return ends, err
}

func (c *Cluster) endOffset(ctx context.Context, leader int32, topic string, partition int32) (int64, error) {
	const latest = -1
	asked := kmsg.NewListOffsetsRequestTopicPartition()
	asked.Partition, asked.Timestamp = partition, latest
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked}}}
	response, err := request.RequestWith(ctx, c.admin.Broker(int(leader)))
	if err != nil {
		return 0, err
	}
	answer := response.Topics[0].Partitions[0]
	return answer.Offset, kerr.ErrorForCode(answer.ErrorCode)
}

// ReadTopic returns every record now in a topic, committed or not, ordered by
// partition and then by offset.
func (c *Cluster) ReadTopic(topic string) ([]*kgo.Record, error) {
	ends, err := c.EndOffsets(topic)
	if err != nil {
		return nil, err
	}
	unread := map[int32]kgo.Offset{}
	for partition, end := range ends {
		if end > 0 {
			unread[int32(partition)] = kgo.NewOffset().AtStart()
		}
	}
	if len(unread) == 0 {
		return nil, nil
	}
	// A transaction's marker may be what holds a partition's last offset.
	consumer, err := kgo.NewClient(kgo.SeedBrokers(c.addresses()...), kgo.KeepControlRecords(),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: maps.Clone(unread)}))
	if err != nil {
		return nil, err
	}
	defer consumer.Close()

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var records []*kgo.Record
	for len(unread) > 0 {
		fetches := consumer.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, fmt.Errorf("reading topic %s: %w", topic, err)
		}
		for r := range fetches.RecordsAll() {
			if r.Offset+1 >= ends[r.Partition] {
				delete(unread, r.Partition)
			}
			if r.Offset < ends[r.Partition] && !r.Attrs.IsControl() {
				records = append(records, r)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return cmp.Compare(a.Partition, b.Partition) })
	return records, nil
}

// LogBytes returns the size of a topic's record batches on the first broker.
func (c *Cluster) LogBytes(topic string) (int64, error) {
	// Naming no topic asks for all, which spares listing the partitions.
	response, err := kmsg.NewPtrDescribeLogDirsRequest().RequestWith(context.Background(), c.admin.SeedBrokers()[0])
	if err != nil {
		return 0, fmt.Errorf("measuring topic %s: %w", topic, err)
	}
	var size int64
	for _, dir := range response.Dirs {
		for _, t := range dir.Topics {
			if t.Topic != topic {
				continue
			}
			for _, p := range t.Partitions {
				size += p.Size
			}
		}
	}
	return size, nil
}
