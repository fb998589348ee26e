package cmd

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/job"
)

func dropTopic(ts *testscript.TestScript, _ bool, args []string) {
	partitions := 0
	if len(args) > 1 {
		var err error
		partitions, err = strconv.Atoi(args[1])
		ts.Check(err)
	}
	ts.Check(replaceTopic(ts.Getenv("KFEED_BROKERS"), args[0], int32(partitions)))
}

// replaceTopic deletes a topic, and creates it again unless partitions is 0.
func replaceTopic(brokers, topic string, partitions int32) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(brokers, ",")...))
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	if _, err := admin.DeleteTopic(ctx, topic); err != nil || partitions == 0 {
		return err
	}
	var configs map[string]*string
	if topic == job.DefaultTopic {
		configs = map[string]*string{"cleanup.policy": new("compact")}
	}
	_, err = admin.CreateTopic(ctx, partitions, 1, configs, topic)
	return err
}

// growTopic, given TOPIC PARTITIONS, raises the topic's number of partitions.
func growTopic(ts *testscript.TestScript, _ bool, args []string) {
	partitions, err := strconv.Atoi(args[1])
	ts.Check(err)
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(ts.Getenv("KFEED_BROKERS"), ",")...))
	ts.Check(err)
	defer client.Close()
	answers, err := kadm.NewClient(client).UpdatePartitions(context.Background(), partitions, args[0])
	ts.Check(err)
	ts.Check(answers.Error())
}
