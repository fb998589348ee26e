//go:build kafka

package e2e

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/dev/kafkatest"
)

func TestCopyingATopic(t *testing.T) {
	t.Parallel()
	pair := startClusterPair(t)
	t.Run("the source is up", func(t *testing.T) {
		for name, test := range map[string]func(*testing.T){
			"killed":                         pair.killACopy,
			"killed as it follows":           pair.killAFollowingCopy,
			"retention between runs":         pair.expireBetweenRuns,
			"retention during a run":         pair.expireDuringARun,
			"created anew between runs":      pair.recreateBetweenRuns,
			"created anew during a run":      pair.recreateDuringARun,
			"a transaction is left open":     pair.leaveATransactionOpen,
			"dead letters are driven again":  pair.redrive,
			"the destination is made for it": pair.createTheDestination,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t)
			})
		}
	})
	t.Run("the source's broker dies", pair.killTheSource)
}

// A clusterPair is two clusters, of which neither takes the other's login.
type clusterPair struct{ source, destination *kafkatest.Cluster }

const (
	readerPassword = "reader-" + secretMark
	writerPassword = "writer-" + secretMark
)

func startClusterPair(t *testing.T) (pair clusterPair) {
	var starting sync.WaitGroup
	start := func(cluster **kafkatest.Cluster, options kafkatest.Options, login map[string]string) {
		options.Listeners = []kafkatest.Listener{{Name: saslListener, Protocol: "SASL_PLAINTEXT", Properties: login}}
		starting.Go(func() {
			var err error
			if *cluster, err = kafkatest.Start(options); err != nil {
				t.Error(err)
				return
			}
			t.Cleanup((*cluster).Close)
		})
	}
	start(&pair.source, kafkatest.Options{
		ClusterID: "a2ZlZWQtdGhlLXNvdXJjZQ",
		Properties: map[string]string{
			"authorizer.class.name":           "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
			"super.users":                     "User:ANONYMOUS",
			"log.cleaner.backoff.ms":          "200",
			"log.initial.task.delay.ms":       "200",
			"log.retention.check.interval.ms": "200",
			// A broker closes the connection of a fetch whose segment is deleted under it.
			"log.segment.delete.delay.ms": "60000",
		},
	}, map[string]string{
		"sasl.enabled.mechanisms": "PLAIN",
		"plain.sasl.jaas.config":  fmt.Sprintf("%s required user_reader=%q;", plainModule, readerPassword),
	})
	start(&pair.destination, kafkatest.Options{
		FormatArgs: []string{"--add-scram", fmt.Sprintf("SCRAM-SHA-512=[name=writer,password=%s]", writerPassword)},
	}, map[string]string{
		"sasl.enabled.mechanisms":        "SCRAM-SHA-512",
		"scram-sha-512.sasl.jaas.config": scramModule + " required;",
	})
	if starting.Wait(); t.Failed() {
		t.FailNow()
	}
	return pair
}

// A topicCopy is a source, a destination, and how kfeed reaches them.
type topicCopy struct {
	from, to topic
	brokers  string
	flags    []string
}

// newSource creates a topic that the source's login may read, and no more.
func (p clusterPair) newSource(t *testing.T, partitions int, configs map[string]string) topic {
	t.Helper()
	from := missingTopicOn(t, p.source).create(t, partitions, configs)
	must(t, p.source.Allow("reader", kadm.OpRead, from.name))
	return from
}

// copyOf does not create the destination.
func (p clusterPair) copyOf(t *testing.T, from topic) topicCopy {
	const protocol = "security.protocol=SASL_PLAINTEXT\n"
	return topicCopy{from, missingTopicOn(t, p.destination), p.destination.Broker(1).Listener(saslListener), []string{
		"-F", writeFile(t, "writer.properties", protocol+withPassword("SCRAM-SHA-512", "writer", writerPassword)),
		"--from-topic", from.name, "--from-brokers", p.source.Broker(1).Listener(saslListener),
		"--from-properties", writeFile(t, "reader.properties", protocol+withPassword("PLAIN", "reader", readerPassword)),
	}}
}

// asJob creates the destination, and has the copy keep its partitions and its position.
func (c topicCopy) asJob(t *testing.T, partitions int) topicCopy {
	t.Helper()
	c.to.create(t, partitions, nil)
	// In a shared position topic, a killed run's open transaction would hold up other tests.
	return c.with("--keep", "partition", "--resume", c.to.name, "--position-topic", c.to.name+"-positions")
}

func (c topicCopy) with(flags ...string) topicCopy {
	c.flags = slices.Concat(c.flags, flags)
	return c
}

func (c topicCopy) start(t *testing.T, flags ...string) *liveRun {
	t.Helper()
	run := &liveRun{t: t, exited: make(chan struct{})}
	run.cmd = commandWithin(t, liveLimit, binary, produceArgs(c.brokers, c.to.name, c.with(flags...).flags)...)
	run.cmd.Stdout, run.cmd.Stderr = &run.stdout, &run.stderr
	must(t, run.cmd.Start())
	go func() {
		_ = run.cmd.Wait() // its exit code is read from ProcessState
		close(run.exited)
	}()
	t.Cleanup(func() { <-run.exited })
	return run
}

func (c topicCopy) run(t *testing.T, flags ...string) result {
	t.Helper()
	return c.start(t, flags...).wait()
}

// byPartition leaves out the offsets, which a copy does not keep.
func (c contents) byPartition() map[int32][]stored {
	offsets := map[int32][]int64{}
	for at := range c {
		offsets[at.Partition] = append(offsets[at.Partition], at.Offset)
	}
	partitions := map[int32][]stored{}
	for partition := range offsets {
		slices.Sort(offsets[partition])
		for _, offset := range offsets[partition] {
			partitions[partition] = append(partitions[partition], c[place{partition, offset}])
		}
	}
	return partitions
}

// wantEqual has kcat find the same committed records in both topics, so many and in the same order.
func (c topicCopy) wantEqual(t *testing.T, records int) {
	t.Helper()
	c.to.awaitCommitted(t, records)
	source, copied := c.from.readWithKcat(t), c.to.readWithKcat(t)
	if len(source) != records || len(copied) != records {
		t.Fatalf("the source has %d records and the copy %d, want %d", len(source), len(copied), records)
	}
	want, got := source.byPartition(), copied.byPartition()
	for _, partition := range slices.Sorted(maps.Keys(want)) {
		if len(got[partition]) != len(want[partition]) {
			t.Fatalf("partition %d has %d records, want %d", partition, len(got[partition]), len(want[partition]))
		}
		for i, record := range got[partition] {
			if record != want[partition][i] {
				t.Fatalf("record %d of partition %d is %#v, want %#v", i, partition, record, want[partition][i])
			}
		}
	}
}

// awaitCommitted returns once a consumer has seen so many. Commits reach the
// partitions a moment after their answer.
func (to topic) awaitCommitted(t *testing.T, records int) {
	t.Helper()
	consumer, err := kgo.NewClient(kgo.SeedBrokers(to.cluster.Bootstrap()), kgo.ConsumeTopics(to.name), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	must(t, err)
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for seen := 0; seen < records; seen += consumer.PollFetches(ctx).NumRecords() {
		if ctx.Err() != nil {
			t.Fatalf("%d of %d records are committed", seen, records)
		}
	}
}

func (to topic) client(t *testing.T, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(to.cluster.Bootstrap()), kgo.DefaultProduceTopic(to.name))...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

// eventually repeats a look at Kafka until it shows what a broker does in its own time.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
