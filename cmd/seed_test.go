package cmd

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
)

// seed, given [-commit | -abort] TOPIC[:PARTITIONS] RECORD..., writes to a topic, which
// it creates if it is given a count. A flag puts the records in one transaction.
func seed(ts *testscript.TestScript, _ bool, args []string) {
	if !strings.HasPrefix(args[0], "-") {
		writeRecords(ts, args).Close()
		return
	}
	client := writeRecords(ts, args[1:], kgo.TransactionalID(rand.Text()))
	defer client.Close()
	ts.Check(client.EndTransaction(context.Background(), args[0] == "-commit"))
}

// pendingKey finds the producer of a script's open transaction.
type pendingKey struct{}

// leavePending is seed in a transaction that stays open until "pending -commit".
func leavePending(ts *testscript.TestScript, _ bool, args []string) {
	pending := ts.Value(pendingKey{}).(*[1]*kgo.Client)
	if args[0] == "-commit" {
		ts.Check(pending[0].EndTransaction(context.Background(), kgo.TryCommit))
		return
	}
	pending[0] = writeRecords(ts, args, kgo.TransactionalID(rand.Text()), kgo.TransactionTimeout(5*time.Minute))
	ts.Defer(pending[0].Close)
}

func writeRecords(ts *testscript.TestScript, args []string, transactional ...kgo.Opt) *kgo.Client {
	client := scriptClient(ts, append(transactional, kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	topic, count, creates := strings.Cut(args[0], ":")
	if creates {
		if _, err := kadm.NewClient(client).CreateTopic(context.Background(), int32(wholeNumber(ts, count)), 1, nil, topic); !errors.Is(err, kerr.TopicAlreadyExists) {
			ts.Check(err)
		}
	}
	if len(transactional) > 0 {
		ts.Check(client.BeginTransaction())
	}
	var records []*kgo.Record
	for _, text := range args[1:] {
		records = append(records, parseRecord(ts, topic, text))
	}
	ts.Check(client.ProduceSync(context.Background(), records...).FirstErr())
	return client
}

var recordSyntax = regexp.MustCompile(`^(?:(.*)\|)?(.*?)(?:@(\d+))?(?:#(\d+))?((?:;.*)?)$`)

// parseRecord reads [KEY|]VALUE[@MILLIS][#PARTITION][;HEADER=VALUE]..., with Go's escapes and null.
func parseRecord(ts *testscript.TestScript, topic, text string) *kgo.Record {
	bytesOf := func(text string) []byte {
		if text == "null" {
			return nil
		}
		return []byte(unescaped(ts, text))
	}
	parts := recordSyntax.FindStringSubmatch(text)
	r := &kgo.Record{Topic: topic, Value: bytesOf(parts[2])}
	if strings.Contains(text, "|") {
		r.Key = bytesOf(parts[1])
	}
	if parts[3] != "" {
		r.Timestamp = time.UnixMilli(wholeNumber(ts, parts[3]))
	}
	if parts[4] != "" {
		r.Partition = int32(wholeNumber(ts, parts[4]))
	}
	for _, header := range strings.Split(parts[5], ";")[1:] {
		name, value, _ := strings.Cut(header, "=")
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: unescaped(ts, name), Value: bytesOf(value)})
	}
	return r
}

// trimLog does what retention does.
func trimLog(ts *testscript.TestScript, _ bool, args []string) {
	client := scriptClient(ts)
	defer client.Close()
	var before kadm.Offsets
	before.AddOffset(args[0], int32(wholeNumber(ts, args[1])), wholeNumber(ts, args[2]), -1)
	deleted, err := kadm.NewClient(client).DeleteRecords(context.Background(), before)
	ts.Check(err)
	ts.Check(deleted.Error())
}

func scriptClient(ts *testscript.TestScript, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.DisableClientMetrics(), kgo.SeedBrokers(strings.Split(ts.Getenv("KFEED_BROKERS"), ",")...))...)
	ts.Check(err)
	return client
}

func wholeNumber(ts *testscript.TestScript, digits string) int64 {
	n, err := strconv.ParseInt(digits, 10, 64)
	ts.Check(err)
	return n
}

func startLockedCluster(ts *testscript.TestScript, _ bool, args []string) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, args[0]), kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", "wonder"))
	ts.Check(err)
	ts.Defer(cluster.Close)
	ts.Setenv("LOCKED", cluster.ListenAddrs()[0])
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.SASL(plain.Auth{User: "alice", Pass: "wonder"}.AsMechanism()))
	ts.Check(err)
	defer client.Close()
	for _, text := range args[1:] {
		ts.Check(client.ProduceSync(context.Background(), parseRecord(ts, args[0], text)).FirstErr())
	}
}

func configureTopic(ts *testscript.TestScript, _ bool, args []string) {
	client := scriptClient(ts)
	defer client.Close()
	admin := kadm.NewClient(client)
	for _, setting := range args[1:] {
		name, value, _ := strings.Cut(setting, "=")
		_, err := admin.AlterTopicConfigs(context.Background(), []kadm.AlterConfig{{Name: name, Value: &value}}, args[0])
		ts.Check(err)
	}
	topics, err := admin.DescribeTopicConfigs(context.Background(), args[0])
	ts.Check(err)
	for _, setting := range topics[0].Configs {
		fmt.Fprintf(ts.Stdout(), "%s=%s\n", setting.Key, setting.MaybeValue())
	}
}
