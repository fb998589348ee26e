//go:build kafka

package e2e

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// redrive sends the last hour's dead letters back. Older ones lie before and among them.
func (p clusterPair) redrive(t *testing.T) {
	letters := p.newSource(t, 1, nil)
	homes := []topic{missingTopicOn(t, p.source).create(t, 1, nil), missingTopicOn(t, p.source).create(t, 1, nil)}
	now, want := time.Now(), map[topic][]stored{}
	var records []*kgo.Record
	for n := range 100 {
		home, key, value, at := homes[n%2], "\x00\xff"+strconv.Itoa(n), "\x00\x00\x00\x00\x07\x80\n"+strconv.Itoa(n), now.Add(-time.Duration(n)*time.Second)
		if n < 20 || n%3 == 0 {
			at = at.Add(-2 * time.Hour)
		} else {
			want[home] = append(want[home], stored{message{text(key), text(value), "trace=1,error=none"}, at.UnixMilli()})
		}
		records = append(records, &kgo.Record{Key: []byte(key), Value: []byte(value), Timestamp: at, Headers: []kgo.RecordHeader{
			{Key: "error", Value: []byte("first")}, {Key: "home", Value: []byte(home.name)}, {Key: "trace", Value: []byte("1")}, {Key: "error"},
		}})
	}
	must(t, letters.client(t).ProduceSync(t.Context(), records...).FirstErr())

	for range 2 { // the second run has nothing to send
		runToEnd(t, command(t, binary, "produce", "-b", p.source.Bootstrap(), "--from-topic", letters.name, "--topic-header", "home", "--since", "1h",
			"--drop-header", "home", "--drop-header", "error", "-H", "error=none", "--resume", letters.name), "").wantSuccess(t)
	}
	for _, home := range homes {
		home.awaitCommitted(t, len(want[home]))
		if got := home.readWithKcat(t).byPartition()[0]; !slices.Equal(got, want[home]) {
			t.Errorf("%s holds %#v, want %#v", home.name, got, want[home])
		}
	}
}

func (p clusterPair) createTheDestination(t *testing.T) {
	const partitions, records = 5, 1000
	configs := map[string]string{"cleanup.policy": "compact,delete", "retention.ms": "123456789", "retention.bytes": "987654321"}
	c := p.copyOf(t, p.newSource(t, partitions, configs))
	must(t, p.source.Allow("reader", kadm.OpDescribeConfigs, c.from.name))
	c.from.load(t, numberedLines(records), "-K", ":")
	c.run(t, "--create-topic").wantSuccess(t)
	c.wantEqual(t, records) // with as many partitions, each key finds its own

	described, err := kadm.NewClient(c.to.client(t)).DescribeTopicConfigs(t.Context(), c.to.name)
	must(t, err)
	got := map[string]string{}
	for _, config := range described[0].Configs {
		if _, wanted := configs[config.Key]; wanted {
			got[config.Key] = config.MaybeValue()
		}
	}
	if !maps.Equal(got, configs) {
		t.Errorf("the destination has %v, want %v", got, configs)
	}
}
