package report

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"testing"

	"kfeed/internal/console"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const stamp = 1700000000123

// A transcript is a writer that a test may read while a ledger writes to it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (w *transcript) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(p)
}

func (w *transcript) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type fixture struct {
	*Ledger
	stdout transcript
	stderr messages
}

// messages is the transcript of a console, with what is still queued.
type messages struct {
	transcript
	console *console.Console
}

func (m *messages) String() string {
	m.console.Flush(context.Background())
	return m.transcript.String()
}

func start(opts Options) *fixture {
	f := &fixture{}
	if opts.Out == nil {
		opts.Out = &f.stdout
	}
	if opts.Console == nil {
		opts.Console = console.New(&f.stderr, console.Normal, console.ColorNever)
	}
	f.stderr.console = opts.Console
	f.Ledger = NewLedger(opts)
	return f
}

func (f *fixture) finish(t interface{ Fatalf(string, ...any) }) Totals {
	totals := f.Close()
	if unprinted, err := f.WaitForReceipts(context.Background(), context.Background()); unprinted != 0 || err != nil {
		t.Fatalf("%d receipts not printed: %v", unprinted, err)
	}
	f.console.Flush(context.Background())
	return totals
}

// liveChunk holds n records with a null key, whose lines are their ordinals plus 1.
func liveChunk(first record.Ordinal, n int) *record.Chunk {
	c := &record.Chunk{Source: "orders.txt", First: first, Records: make([]record.Record, n)}
	for i := range c.Records {
		c.Records[i] = record.Record{
			Value: []byte("value"), Topic: "orders", Line: int64(first) + int64(i) + 1,
			Timestamp: stamp, Partition: record.AnyPartition,
		}
	}
	return c
}

func ordinalsOf(c *record.Chunk) []record.Ordinal {
	var live []record.Ordinal
	for i, r := range c.Records {
		if r.Fate == record.Live {
			live = append(live, c.First+record.Ordinal(i))
		}
	}
	return live
}

func outcome(status record.Status, why *problem.Error, ordinals ...record.Ordinal) record.Outcome {
	o := record.Outcome{
		Ordinals: ordinals, Status: status, Topic: "orders", Partition: 2,
		BaseOffset: record.NoOffset, AppendTime: record.NoTimestamp, Err: why,
	}
	if status == record.Acked {
		o.BaseOffset = 41
	}
	return o
}

// deliver adds a chunk and acknowledges what is live in it.
func (f *fixture) deliver(c *record.Chunk) {
	f.Add(c)
	f.Settle(outcome(record.Acked, nil, ordinalsOf(c)...))
}

func lines(each ...string) string { return strings.Join(each, "\n") + "\n" }

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got: %v\nwant: %v", what, got, want)
	}
}

// WaitForRoom waits as the feeder of a run does.
func (l *Ledger) WaitForRoom(ctx context.Context) error {
	for l.Full() {
		select {
		case <-l.Released():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
