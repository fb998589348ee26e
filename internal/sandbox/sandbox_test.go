package sandbox

import (
	"context"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/problem"
)

func start(t *testing.T, options Options, clientOptions ...kgo.Opt) (*Sandbox, *kgo.Client) {
	t.Helper()
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	s, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	client, err := kgo.NewClient(append(clientOptions, kgo.SeedBrokers(s.Addrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		client.Close()
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
	return s, client
}

func TestATopicIsCreatedWhenItIsMissedASecondTime(t *testing.T) {
	_, client := start(t, Options{Partitions: 5})
	for topic, want := range map[string]int{"a.b_c-1": 5, "another": 5, "no/slash": 0, "..": 0} {
		for _, want := range []int{0, want} {
			request := kmsg.NewPtrMetadataRequest()
			request.AllowAutoTopicCreation = false
			request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
			response, err := request.RequestWith(t.Context(), client)
			if err != nil {
				t.Fatal(err)
			}
			if got := len(response.Topics[0].Partitions); got != want {
				t.Errorf("%s has %d partitions, want %d", topic, got, want)
			}
		}
	}
}

func TestRecordsCanBeReadBack(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, client := start(t, Options{}, kgo.ConsumeTopics("t"))
	if err := client.ProduceSync(ctx, &kgo.Record{Topic: "t", Partition: 2, Value: []byte("a")}).FirstErr(); err != nil {
		t.Fatal(err)
	}
	fetches := client.PollFetches(ctx)
	if got := fetches.Records(); len(got) != 1 || string(got[0].Value) != "a" {
		t.Errorf("got %v, %v", got, fetches.Err())
	}
}

func TestDiscardKeepsOffsetsTrue(t *testing.T) {
	_, client := start(t, Options{Discard: true})
	for want := range int64(3) {
		r, err := client.ProduceSync(t.Context(), &kgo.Record{Topic: "t"}).First()
		if err != nil || r.Offset != want {
			t.Fatalf("offset %d, %v; want %d", r.Offset, err, want)
		}
	}
}

func TestABusyPortIsRefused(t *testing.T) {
	s, _ := start(t, Options{})
	_, err := Start(Options{Port: netip.MustParseAddrPort(s.Addrs()[0]).Port()})
	if err == nil || problem.From(err).Kind != problem.Usage {
		t.Errorf("got %v", err)
	}
}

func TestAFetchThatIsFullShowsNoAbortedRecord(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	_, client := start(t, Options{}, kgo.TransactionalID("writer"), kgo.AllowAutoTopicCreation(), kgo.DefaultProduceTopic("t"),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxBytes(1))
	for _, value := range []string{"aborted", "committed"} {
		must(client.BeginTransaction())
		must(client.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr())
		must(client.EndTransaction(t.Context(), value == "committed"))
	}
	client.AddConsumeTopics("t")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	fetches := client.PollRecords(ctx, 1)
	must(fetches.Err())
	if first := string(fetches.Records()[0].Value); first != "committed" {
		t.Errorf("read %q first", first)
	}
}
