//go:build unix

package main

import (
	"errors"
	"fmt"

	"kfeed/internal/benchmark/discard"
	"kfeed/internal/kafkatest"
)

// A target is where a row's records go.
type target interface {
	// receive calls send with an empty topic, and returns what then arrived.
	receive(send func(destination) error) (arrival, error)
	close()
}

type destination struct{ brokers, topic string }

type arrival struct{ records, bytes int64 }

// A discardTarget starts a new broker for each run.
type discardTarget discard.Options

func discarding(options discard.Options) func() (target, error) {
	return func() (target, error) { return discardTarget(options), nil }
}

func (d discardTarget) receive(send func(destination) error) (arrival, error) {
	broker, err := discard.Start(discard.Options(d))
	if err != nil {
		return arrival{}, err
	}
	defer broker.Close()
	sendErr := send(destination{broker.Addr(), "benchmark"})
	totals, fault := broker.Totals()
	return arrival{totals.Records, totals.WireBytes}, errors.Join(sendErr, fault)
}

func (discardTarget) close() {}

// A kafkaTarget keeps one broker warm, and gives each run a new topic.
type kafkaTarget struct {
	cluster *kafkatest.Cluster
	topics  int
}

func startKafka() (target, error) {
	cluster, err := kafkatest.Start(kafkatest.Options{FullJIT: true})
	if err != nil {
		return nil, err
	}
	return &kafkaTarget{cluster: cluster}, nil
}

func (k *kafkaTarget) receive(send func(destination) error) (arrival, error) {
	k.topics++
	topic := fmt.Sprint("benchmark-", k.topics)
	if err := k.cluster.CreateTopic(topic, partitions, nil); err != nil {
		return arrival{}, err
	}
	if err := send(destination{k.cluster.Bootstrap(), topic}); err != nil {
		return arrival{}, err
	}
	ends, err := k.cluster.EndOffsets(topic)
	if err != nil {
		return arrival{}, err
	}
	var arrived arrival
	for _, end := range ends {
		arrived.records += end
	}
	if arrived.bytes, err = k.cluster.LogBytes(topic); err != nil {
		return arrival{}, err
	}
	// Otherwise the disk fills, and later runs pay for flushing earlier ones.
	return arrived, k.cluster.DeleteTopic(topic)
}

func (k *kafkaTarget) close() { k.cluster.Close() }
