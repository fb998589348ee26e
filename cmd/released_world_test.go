package cmd

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
)

const releasedPositionTopic = "_kfeed_positions"

// A world is a copy of a release's files, a cluster and a registry. Topics t
// and u have one partition. Topics keyed and typed have three, and typed has
// schemas.
type world struct {
	release
	t          *testing.T
	ctx        context.Context
	name, work string
	cluster    *kfake.Cluster
	// places are the variables that commands and files may name.
	places map[string]string
}

// A call is a run of kfeed, and the exit code that it must have.
type call struct {
	// Command is split at spaces, and '' is an empty argument.
	Command string `json:"command"`
	Env     string `json:"env,omitempty"`
	// Broker is "hangs up", or the error that answers every Produce request.
	Broker string `json:"broker,omitempty"`
	Exit   int    `json:"exit"`
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWorld(t *testing.T, r release, name string) *world {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	w := &world{release: r, t: t, ctx: ctx, name: name, work: t.TempDir()}
	noError(t, os.CopyFS(w.work, os.DirFS(filepath.Join(r.folder, "files"))))
	var err error
	w.cluster, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t", "u"), kfake.SeedTopics(3, "keyed", "typed"))
	noError(t, err)
	t.Cleanup(w.cluster.Close)
	registry := srfake.New()
	t.Cleanup(registry.Close)
	registry.SeedSchema("typed-key", 1, 11, sr.Schema{Schema: w.read("key.avsc")})
	registry.SeedSchema("typed-value", 1, 12, sr.Schema{Schema: w.read("value.avsc")})
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	t.Cleanup(func() { _ = silent.Close() })
	w.places = map[string]string{"WORK": w.work, "BROKER": w.cluster.ListenAddrs()[0], "REGISTRY": registry.URL(), "SILENT": silent.Addr().String()}
	return w
}

// portable replaces what differs between worlds by its variable.
func (w *world) portable(text string) string {
	for _, name := range []string{"WORK", "REGISTRY", "BROKER"} {
		text = strings.ReplaceAll(text, w.places[name], "$"+name)
	}
	return text
}

func (w *world) words(text string) []string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = os.Expand(strings.TrimPrefix(word, "''"), func(name string) string { return w.places[name] })
	}
	return words
}

// run returns stdout.
func (w *world) run(c call) string {
	w.t.Helper()
	if c.Broker != "" {
		w.failProduce(c.Broker)
	}
	command := exec.CommandContext(w.ctx, w.binary, w.words(c.Command)...)
	command.Dir = w.work
	command.Env = append(w.words("HOME=$WORK XDG_CONFIG_HOME=$WORK TMPDIR=$WORK BROKER=$BROKER REGISTRY=$REGISTRY KFEED_BROKERS=$BROKER "+c.Env),
		"GOCOVERDIR="+os.Getenv("GOCOVERDIR"))
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	if command.ProcessState.ExitCode() != c.Exit {
		w.t.Fatalf("kfeed %s: %v, want exit %d\n%s%s", c.Command, err, c.Exit, stdout, &stderr)
	}
	return string(stdout)
}

func (w *world) failProduce(how string) {
	codes := map[string]int16{}
	for _, err := range []*kerr.Error{kerr.NotEnoughReplicas, kerr.TopicAuthorizationFailed, kerr.InvalidRecord} {
		codes[err.Message] = err.Code
	}
	w.cluster.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		w.cluster.KeepControl()
		if how == "hangs up" {
			return nil, errors.New(how), true
		}
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			answer := kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, p := range topic.Partitions {
				refusal := kmsg.NewProduceResponseTopicPartition()
				refusal.Partition, refusal.ErrorCode = p.Partition, codes[how]
				answer.Partitions = append(answer.Partitions, refusal)
			}
			response.Topics = append(response.Topics, answer)
		}
		return response, nil, true
	})
}

func (w *world) read(file string) string {
	data, err := os.ReadFile(filepath.Join(w.work, file))
	noError(w.t, err)
	return string(data)
}

func (w *world) write(file, text string) {
	noError(w.t, os.WriteFile(filepath.Join(w.work, file), []byte(text), 0o600))
}

func (w *world) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(w.places["BROKER"]))...)
	noError(w.t, err)
	return client
}

// committed returns the topics' records, by topic, partition and offset.
func (w *world) committed(topics ...string) (records []*kgo.Record) {
	client := w.client(kgo.ConsumeTopics(topics...), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(w.ctx, topics...)
	noError(w.t, err)
	var unread int64
	ends.Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			unread++
		}
	})
	for unread > 0 {
		fetches := client.PollFetches(w.ctx)
		noError(w.t, fetches.Err())
		for _, r := range fetches.Records() {
			if !r.Attrs.IsControl() {
				records = append(records, r)
			}
			if r.Offset+1 == ends[r.Topic][r.Partition].Offset {
				unread--
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return records
}

// holds checks all that is in the cluster, positions aside.
func (w *world) holds(released *[]string) {
	w.t.Helper()
	now := []string{}
	for _, r := range w.committed("t", "u", "keyed", "typed") {
		line := fmt.Sprintf("%s[%d] %s %s", r.Topic, r.Partition, quote(r.Key), quote(r.Value))
		for _, h := range r.Headers {
			line += fmt.Sprintf(" %q=%s", h.Key, quote(h.Value))
		}
		if r.Timestamp.Year() < 2024 { // a later one is the time of a run
			line += fmt.Sprintf(" at %d", r.Timestamp.UnixMilli())
		}
		now = append(now, line)
	}
	if w.recording {
		*released = now
	}
	if !slices.Equal(now, *released) {
		w.t.Errorf("the cluster holds\n%s\nwant\n%s", strings.Join(now, "\n"), strings.Join(*released, "\n"))
	}
}

func (w *world) lastPosition() (key, value string) {
	positions := w.committed(releasedPositionTopic)
	last := positions[len(positions)-1]
	return string(last.Key), string(last.Value)
}

// storePosition commits a position as its job did.
func (w *world) storePosition(key, value string) {
	client := w.client(kgo.TransactionalID("kfeed-" + key))
	defer client.Close()
	_, err := kadm.NewClient(client).CreateTopic(w.ctx, 1, 1, map[string]*string{"cleanup.policy": new("compact")}, releasedPositionTopic)
	if !errors.Is(err, kerr.TopicAlreadyExists) {
		noError(w.t, err)
	}
	noError(w.t, client.BeginTransaction())
	noError(w.t, client.ProduceSync(w.ctx, &kgo.Record{Topic: releasedPositionTopic, Key: []byte(key), Value: []byte(value)}).FirstErr())
	noError(w.t, client.EndTransaction(w.ctx, kgo.TryCommit))
}

// topicID is spelled as in a position.
func (w *world) topicID(topic string) string {
	id := w.cluster.TopicInfo(topic).TopicID
	return hex.EncodeToString(id[:])
}
