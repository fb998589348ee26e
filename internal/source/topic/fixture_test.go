package topic

import (
	"cmp"
	"crypto/rand"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/cluster"
	"kfeed/internal/console"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// A fixture is a cluster with the topic s, and a job that reads it.
type fixture struct {
	*testing.T
	kafka *kfake.Cluster
	parts map[int64]source.Part
}

func newFixture(t *testing.T, partitions int32, configs map[string]string) *fixture {
	t.Parallel()
	kafka, err := kfake.NewCluster(kfake.NumBrokers(2))
	f := &fixture{T: t, kafka: kafka, parts: map[int64]source.Part{}}
	f.must(err)
	t.Cleanup(kafka.Close)
	f.must(kafka.CreateTopic("s", partitions, configs))
	return f
}

func (f *fixture) must(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) producer(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(f.kafka.ListenAddrs()...), kgo.DefaultProduceTopic("s"),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.DisableClientMetrics())...)
	f.must(err)
	f.Cleanup(client.Close)
	return client
}

// write adds a batch to partition 0 for each value, whose first letter is its key.
func (f *fixture) write(values ...string) {
	client := f.producer()
	for _, value := range values {
		f.must(client.ProduceSync(f.Context(), kgo.KeyStringRecord(value[:1], value)).FirstErr())
	}
}

func (f *fixture) transact(client *kgo.Client, commit bool, records ...*kgo.Record) {
	f.must(client.BeginTransaction())
	f.must(client.ProduceSync(f.Context(), records...).FirstErr())
	f.must(client.EndTransaction(f.Context(), kgo.TransactionEndTry(commit)))
}

func (f *fixture) transactor() *kgo.Client { return f.producer(kgo.TransactionalID(rand.Text())) }

// A run is one run of the job.
type run struct {
	*fixture
	reader *Reader
	cursor source.Cursor
}

func (f *fixture) start(topic Topic) *run {
	client, err := cluster.New(cluster.Options{Brokers: f.kafka.ListenAddrs(), ConnectTimeout: time.Minute, DialTimeout: time.Minute, RequestTimeout: time.Minute, IdleTimeout: time.Minute,
		Trace: func(string, ...any) {}, Warn: func(string, ...any) {}})
	f.must(err)
	f.Cleanup(client.Close)
	r := &run{fixture: f}
	topic.Name, topic.Patience = "s", cmp.Or(topic.Patience, time.Minute)
	reader, err := topic.Open(source.Environment{Cluster: client, Console: console.New(io.Discard, console.Quiet, console.ColorNever), Topic: "t"})
	f.must(err)
	f.Cleanup(reader.Close)
	r.reader = reader.(*Reader)
	r.cursor = r.reader.Resume(source.Resumption{Job: "j", From: source.Position{Parts: slices.Collect(maps.Values(f.parts))}})
	return r
}

const all = -1

// take reads so many values, or all, and commits the position after them.
func (r *run) take(limit int) (values []string, err error) {
	for chunk := new(record.Chunk); len(values) != limit; {
		if err = r.reader.Read(chunk); err != nil {
			break
		}
		n := 0
		for ; n < len(chunk.Records) && len(values) != limit; n++ {
			values = append(values, string(chunk.Records[n].Value))
		}
		r.cursor.Advance(chunk, n)
	}
	for _, part := range r.cursor.Take().Parts {
		if r.parts[part.ID] = part; part.State == nil {
			delete(r.parts, part.ID)
		}
	}
	if problem.IsEOF(err) {
		err = nil
	}
	return values, err
}

func (r *run) gives(limit int, want ...string) {
	r.Helper()
	if got, err := r.take(limit); err != nil || !slices.Equal(got, want) {
		r.Fatalf("got %.20q and %v, want %.20q", got, err, want)
	}
}

// fails returns the values that came before the problem.
func (r *run) fails(kind problem.Kind, message string) []string {
	r.Helper()
	values, err := r.take(all)
	if err == nil || problem.From(err).Kind != kind || !strings.Contains(err.Error(), message) {
		r.Fatalf("got %d values and %v, want a problem of kind %d that says %q", len(values), err, kind, message)
	}
	return values
}
