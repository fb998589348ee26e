//go:build kafka

package e2e

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/dev/kafkatest"
)

func (to topic) recreate(t *testing.T) {
	t.Helper()
	must(t, to.cluster.DeleteTopic(to.name))
	// With ZooKeeper, the name is free only a moment after the brokers have forgotten it.
	err := to.cluster.CreateTopic(to.name, 1, nil)
	for deadline := time.Now().Add(patience); errors.Is(err, kerr.TopicAlreadyExists) && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
		err = to.cluster.CreateTopic(to.name, 1, nil)
	}
	must(t, err)
}

// recreateATopic does so between two records, and after the last one. The cluster
// may be one that takes records by the topic's name alone.
func recreateATopic(t *testing.T, cluster *kafkatest.Cluster) {
	for _, mode := range []string{"--sync", "--atomic", "--resume"} {
		for name, more := range map[string]int{"between records": 1, "after the last": 0} {
			t.Run(mode+" "+name, func(t *testing.T) {
				to := missingTopicOn(t, cluster).create(t, 1, nil)
				args := []string{mode}
				if mode == "--resume" {
					args = append(args, to.name)
				}
				run := to.start(t, cluster.ProxiedBootstrap(), args...)
				holdNext(t, cluster, kmsg.Produce, kafkatest.AfterBroker, func() { run.feed(1) }).Release()
				if mode != "--atomic" {
					run.awaitReceipts(1)
				}
				to.recreate(t)
				run.feed(more)
				run.stdin.Close()
				run.wait().wantFailure(t, 6, "deleted and created again")
			})
		}
	}
}

func dropAnIdleConnection(t *testing.T, cluster *kafkatest.Cluster) {
	for _, args := range [][]string{{}, {"--commit-every", "1"}} {
		to := missingTopicOn(t, cluster).create(t, 1, nil)
		run := to.start(t, cluster.ProxiedBootstrap(), append(args, "--delivery-timeout", "10s")...)
		run.deliver(1)
		cluster.Broker(1).Proxy.DropConnections()
		run.deliver(1)
		run.finish()
		to.wantEachOnce(t, 2)
	}
}
