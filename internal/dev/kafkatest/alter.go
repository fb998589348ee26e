package kafkatest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
)

// GrowTopic raises a topic's number of partitions, and returns once they all serve.
func (c *Cluster) GrowTopic(topic string, partitions int) error {
	responses, err := kadm.NewClient(c.admin).UpdatePartitions(context.Background(), partitions, topic)
	if err = cmp.Or(err, responses.Error()); err != nil {
		return fmt.Errorf("growing topic %s: %w", topic, err)
	}
	return c.await(func(context.Context) error {
		ends, err := c.EndOffsets(topic)
		if err == nil && len(ends) != partitions {
			err = fmt.Errorf("topic %s has %d partitions, want %d", topic, len(ends), partitions)
		}
		return err
	})
}

// SetTopicConfig changes one setting of a topic, and returns once a broker shows it.
func (c *Cluster) SetTopicConfig(topic, name, value string) error {
	admin := kadm.NewClient(c.admin)
	responses, err := admin.AlterTopicConfigs(context.Background(), []kadm.AlterConfig{{Name: name, Value: &value}}, topic)
	if err == nil {
		err = responses[0].Err
	}
	if err != nil {
		return fmt.Errorf("setting %s of topic %s: %w", name, topic, err)
	}
	return c.await(func(ctx context.Context) error {
		topics, err := admin.DescribeTopicConfigs(ctx, topic)
		isSet := func(config kadm.Config) bool { return config.Key == name && config.MaybeValue() == value }
		if err == nil && !slices.ContainsFunc(topics[0].Configs, isSet) {
			err = fmt.Errorf("%s of topic %s is not yet %s", name, topic, value)
		}
		return err
	})
}

// LimitProducer gives a client ID a quota, and returns once a broker shows it.
func (c *Cluster) LimitProducer(clientID string, bytesPerSecond int) error {
	const entityType = "client-id"
	admin := kadm.NewClient(c.admin)
	responses, err := admin.AlterClientQuotas(context.Background(), []kadm.AlterClientQuotaEntry{{
		Entity: kadm.ClientQuotaEntity{{Type: entityType, Name: &clientID}},
		Ops:    []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: float64(bytesPerSecond)}},
	}})
	if err == nil {
		err = responses[0].Err
	}
	if err != nil {
		return fmt.Errorf("setting the quota of %s: %w", clientID, err)
	}
	return c.await(func(ctx context.Context) error {
		quotas, err := admin.DescribeClientQuotas(ctx, true, []kadm.DescribeClientQuotaComponent{{Type: entityType, MatchName: &clientID}})
		if err == nil && len(quotas) == 0 {
			err = fmt.Errorf("%s has no quota yet", clientID)
		}
		return err
	})
}
