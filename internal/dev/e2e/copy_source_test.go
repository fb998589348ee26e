//go:build kafka

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	awkwardPartitions = 6
	transactionSize   = 2_000
	// superseded is the value of a record that compaction is to remove.
	superseded = "superseded"
)

// compactedAtOnce has a segment closed only by a record that is ten minutes later.
var compactedAtOnce = map[string]string{"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0", "segment.ms": "600000"}

// An awkwardWriter fills a source with all that a careless copy would get wrong.
type awkwardWriter struct {
	to     topic
	client *kgo.Client
	random *rand.Rand
	epoch  time.Time
	// compacted says that records need keys, and that some are written to be removed.
	compacted bool
	// kept counts the committed records that are there to stay.
	kept int
}

func newAwkwardWriter(t *testing.T, to topic) *awkwardWriter {
	return &awkwardWriter{
		to: to, random: rand.New(rand.NewPCG(1, 0)), epoch: time.Now(),
		client: to.client(t, kgo.TransactionalID(to.name), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0)),
	}
}

// record has a key of its own, if it has one, and a timestamp that is out of order.
func (w *awkwardWriter) record(n int) *kgo.Record {
	r := &kgo.Record{
		Partition: int32(n % awkwardPartitions), Timestamp: w.epoch.Add(time.Duration(n-w.random.IntN(5000)) * time.Millisecond),
		Key: fmt.Appendf(nil, "\x00\xff\n%d", n), Value: fmt.Appendf(nil, "%d\x00\r\n\xc3%x", n, w.random.Uint64()),
	}
	switch kind := w.random.IntN(20); {
	case kind == 0:
		r.Value = nil
	case kind == 1:
		r.Value = []byte{}
	case kind == 2 && !w.compacted:
		r.Key = nil
	case kind == 3 && !w.compacted:
		r.Key = []byte{}
	case kind > 15:
		r.Headers = []kgo.RecordHeader{
			{Key: "hop", Value: []byte("\xfe\x01")}, {Key: "null"}, {Key: "empty", Value: []byte{}}, {Key: "hop", Value: fmt.Append(nil, n)},
		}
	}
	return r
}

func (w *awkwardWriter) transact(ctx context.Context, records []*kgo.Record, end kgo.TransactionEndTry) error {
	if err := w.client.BeginTransaction(); err != nil {
		return err
	}
	if err := w.client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return err
	}
	return w.client.EndTransaction(ctx, end)
}

// write commits so many records. An aborted transaction follows the last, and some others.
func (w *awkwardWriter) write(ctx context.Context, count int) error {
	for end := w.kept + count; w.kept < end; {
		var committed, aborted []*kgo.Record
		for range min(transactionSize, end-w.kept) {
			r := w.record(w.kept)
			if w.compacted && w.kept%5 == 0 {
				committed = append(committed, &kgo.Record{Partition: r.Partition, Timestamp: r.Timestamp, Key: r.Key, Value: []byte(superseded)})
			}
			if w.kept%7 == 0 {
				aborted = append(aborted, &kgo.Record{Partition: r.Partition, Timestamp: r.Timestamp, Key: r.Key, Value: []byte("aborted")})
			}
			committed = append(committed, r)
			w.kept++
		}
		if err := w.transact(ctx, committed, kgo.TryCommit); err != nil {
			return err
		}
		if w.kept == end || w.random.IntN(4) == 0 {
			if err := w.transact(ctx, aborted, kgo.TryAbort); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeWithGaps needs a topic that is compactedAtOnce. It ends compaction once that
// has made its gaps, so that the topic holds still and takes null keys.
func (w *awkwardWriter) writeWithGaps(t *testing.T, count int) {
	t.Helper()
	w.compacted = true
	must(t, w.write(t.Context(), count-awkwardPartitions))
	w.epoch = w.epoch.Add(20 * time.Minute)
	var closing []*kgo.Record
	for range awkwardPartitions {
		closing = append(closing, w.record(w.kept))
		w.kept++
	}
	must(t, w.transact(t.Context(), closing, kgo.TryCommit))
	eventually(t, "compaction", func() bool {
		return !bytes.Contains(w.to.kcat(t, "", "-C", "-e", "-q", "-X", "fetch.wait.max.ms=10"), []byte(superseded))
	})
	must(t, w.to.cluster.SetTopicConfig(w.to.name, "cleanup.policy", "delete"))
	w.compacted = false
}

// writeNumbers has kcat add the values from first to last to a topic of one partition.
func (to topic) writeNumbers(t *testing.T, first, last int) {
	t.Helper()
	to.kcat(t, strings.Join(numbersIn([2]int{first, last}), "\n")+"\n", "-P")
}

func numbersIn(ranges ...[2]int) (numbers []string) {
	for _, r := range ranges {
		for n := r[0]; n <= r[1]; n++ {
			numbers = append(numbers, strconv.Itoa(n))
		}
	}
	return numbers
}

// wantNumbers checks that the committed values are those of the ranges, in order.
func (to topic) wantNumbers(t *testing.T, ranges ...[2]int) {
	t.Helper()
	want := numbersIn(ranges...)
	to.awaitCommitted(t, len(want))
	if got := strings.Fields(string(to.kcat(t, "", "-C", "-e", "-q", "-X", "fetch.wait.max.ms=10"))); !slices.Equal(got, want) {
		t.Fatalf("the topic holds %v, want the ranges %v", got, ranges)
	}
}
