//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/dev/benchmark/discard"
	"kfeed/internal/dev/kafkatest"
)

const (
	// drainLimit is how long unacknowledged records may trail their producer's exit.
	drainLimit = 2 * time.Second
	// countLimit ends a count that an open transaction holds back.
	countLimit = 2 * time.Minute
)

// A target is where a race's records go.
type target interface {
	// receive calls send with an empty topic, and returns what then arrived.
	receive(ctx context.Context, how delivery, expected int64, send func(destination) error) (arrival, error)
}

type destination struct{ brokers, topic string }

// positionTopic is new for each run, so that none reads the positions of those before it.
func (d destination) positionTopic() string { return d.topic + "-positions" }

type arrival struct{ records, bytes int64 }

// A discardTarget starts a new broker for each run.
type discardTarget discard.Options

func discarding(options discard.Options) func(workload) (target, error) {
	return func(workload) (target, error) { return discardTarget(options), nil }
}

func (d discardTarget) receive(_ context.Context, how delivery, expected int64, send func(destination) error) (arrival, error) {
	broker, err := discard.Start(discard.Options(d))
	if err != nil {
		return arrival{}, err
	}
	defer broker.Close()
	sendErr := send(destination{broker.Addr(), "benchmark"})
	totals, fault := broker.Totals()
	for exited := time.Now(); how == unacknowledged && totals.Records < expected && time.Since(exited) < drainLimit; {
		time.Sleep(time.Millisecond)
		totals, fault = broker.Totals()
	}
	return arrival{totals.Records, totals.WireBytes}, errors.Join(sendErr, fault)
}

// A kafkaTarget keeps one broker warm for all races, and gives each run a new topic.
type kafkaTarget struct {
	cluster *kafkatest.Cluster
	topics  int
}

func (w workload) realKafka() (_ target, err error) {
	if w.kafka.cluster == nil {
		w.kafka.cluster, err = kafkatest.Start(kafkatest.Options{FullJIT: true})
	}
	return w.kafka, err
}

func (k *kafkaTarget) receive(ctx context.Context, how delivery, _ int64, send func(destination) error) (arrival, error) {
	k.topics++
	topic := fmt.Sprint("benchmark-", k.topics)
	if err := k.cluster.CreateTopic(topic, partitions, nil); err != nil {
		return arrival{}, err
	}
	to := destination{k.cluster.Bootstrap(), topic}
	if how == transactional {
		if err := k.cluster.CreateTopic(to.positionTopic(), 1, map[string]string{"cleanup.policy": "compact"}); err != nil {
			return arrival{}, err
		}
	}
	if err := send(to); err != nil {
		return arrival{}, err
	}
	ends, err := k.cluster.EndOffsets(topic)
	if err != nil {
		return arrival{}, err
	}
	var arrived arrival
	if how == transactional {
		if arrived.records, err = k.countCommitted(ctx, topic, ends); err != nil {
			return arrival{}, err
		}
	} else {
		for _, end := range ends {
			arrived.records += end
		}
	}
	if arrived.bytes, err = k.cluster.LogBytes(topic); err != nil {
		return arrival{}, err
	}
	// Otherwise the disk fills, and later runs pay for flushing earlier ones.
	return arrived, k.cluster.DeleteTopic(topic)
}

// countCommitted reads the topic, since markers and aborted records take offsets too.
func (k *kafkaTarget) countCommitted(ctx context.Context, topic string, ends []int64) (committed int64, _ error) {
	consumer, err := kgo.NewClient(kgo.SeedBrokers(k.cluster.Bootstrap()), kgo.ConsumeTopics(topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	if err != nil {
		return 0, err
	}
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(ctx, countLimit)
	defer cancel()

	next := make([]int64, len(ends))
	for partition, end := range ends {
		for next[partition] < end {
			fetches := consumer.PollFetches(ctx)
			if err := fetches.Err(); err != nil {
				return 0, fmt.Errorf("counting the committed records of %s: %w", topic, err)
			}
			for r := range fetches.RecordsAll() {
				next[r.Partition] = r.Offset + 1
				if !r.Attrs.IsControl() {
					committed++
				}
			}
		}
	}
	return committed, nil
}

func (k *kafkaTarget) close() {
	if k.cluster != nil {
		k.cluster.Close()
		k.cluster = nil
	}
}
