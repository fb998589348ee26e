//go:build kafka

package kafkatest

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/dev/suite"
)

func TestRunJavaSeesKafkasJars(t *testing.T) {
	got := string(RunJava(t, strings.NewReader("naïve"), "testdata/Greet.java", "hello"))
	if want := "hello naïve t-3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryLayoutKeepsRecords(t *testing.T) {
	layouts := map[string]Options{"latest": {FormatArgs: []string{"--feature", "transaction.version=1"}}}
	if suite.Full {
		layouts["three brokers"] = Options{ThreeBrokers: true}
		layouts["3.9"] = Options{Version: Kafka39}
		layouts["2.8"] = Options{Version: Kafka28}
	}
	for name, options := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := New(t, options)
			if _, err := c.Leaders("t"); !errors.Is(err, kerr.UnknownTopicOrPartition) {
				t.Errorf("a missing topic gave %v", err)
			}
			if err := c.CreateTopic("t", 3, map[string]string{"message.timestamp.type": "LogAppendTime"}); err != nil {
				t.Fatal(err)
			}
			produce(t, c, &kgo.Record{Partition: 2, Value: []byte("a")}, &kgo.Record{Value: []byte("b")}, &kgo.Record{Partition: 2, Value: []byte("c")})

			records, err := c.ReadTopic("t")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, r := range records {
				got = append(got, fmt.Sprintf("%d@%d %s", r.Partition, r.Offset, r.Value))
				if r.Attrs.TimestampType() != 1 {
					t.Error("the topic's config was not applied")
				}
			}
			if want := []string{"0@0 b", "2@0 a", "2@1 c"}; !slices.Equal(got, want) {
				t.Errorf("read %q, want %q", got, want)
			}
		})
	}
}

func produce(t *testing.T, c *Cluster, records ...*kgo.Record) {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(c.addresses()...), kgo.DefaultProduceTopic("t"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if err := client.ProduceSync(t.Context(), records...).FirstErr(); err != nil {
		t.Fatal(err)
	}
}

func TestABrokerThatDiesExplainsItself(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	c, err := Start(Options{Version: Kafka28, Properties: map[string]string{"listeners": "PLAINTEXT://" + taken.Addr().String()}})
	if err == nil {
		c.Close()
		t.Fatal("the broker started on a port that was taken")
	}
	if want := "broker-1 has exited"; !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "Address already in use") {
		t.Errorf("want %q and the end of its log, got: %v", want, err)
	}
}
