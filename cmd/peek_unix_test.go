//go:build unix

package cmd

import (
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (b *broker) peek(args ...string) *process {
	p := newProcess(b.t, b.addr)
	p.cmd.Args = append([]string{"kfeed", "peek", testTopic, "-b", b.addr}, args...)
	return p
}

// beginWith writes the values to the first partition, in a transaction that end ends.
func (b *broker) beginWith(values ...string) (end func(kgo.TransactionEndTry)) {
	client, err := kgo.NewClient(kgo.SeedBrokers(b.addr), kgo.TransactionalID("writer"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(b.t, err)
	b.t.Cleanup(client.Close)
	must(b.t, client.BeginTransaction())
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: testTopic, Value: []byte(value)})
	}
	must(b.t, client.ProduceSync(b.t.Context(), records...).FirstErr())
	return func(how kgo.TransactionEndTry) { must(b.t, client.EndTransaction(b.t.Context(), how)) }
}

func (p *process) expectValues(want string) {
	p.t.Helper()
	var got []string
	for _, match := range regexp.MustCompile(`"value":"(.*?)"`).FindAllStringSubmatch(p.receipts.String(), -1) {
		got = append(got, match[1])
	}
	if strings.Join(got, " ") != want {
		p.t.Errorf("printed %v, want %s", got, want)
	}
}

func TestPeekLooksPastAbortedRecordsAndWaitsForOpenOnes(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.beginWith("a", "b", "c")(kgo.TryCommit)
	b.beginWith(strings.Fields(numbered(1, 300))...)(kgo.TryAbort)
	p := b.peek("-c", "2").start()
	p.expectExit(0)
	p.expectValues("b c")

	end := b.beginWith("d")
	p = b.peek("--delivery-timeout", "2s", "--request-timeout", "1s").start()
	p.expectExit(9)
	p.expectMessage("a transaction is open")

	interrupted, patient := b.peek().start(), b.peek("-c", "2").start()
	interrupted.awaitMessage("a transaction is open")
	interrupted.signal(syscall.SIGINT)
	interrupted.expectExit(130)
	patient.awaitMessage("a transaction is open")
	end(kgo.TryCommit)
	patient.expectExit(0)
	patient.expectValues("c d")
}

func TestPeekAndShowEndWhenStdoutIsClosedOrBlocked(t *testing.T) {
	t.Parallel()
	const records = 5000 // their envelopes are more than a pipe holds
	b := startBroker(t)
	b.beginWith(strings.Fields(numbered(1, records))...)(kgo.TryCommit)
	runTogether(t, map[string][]string{
		"peek": {"peek", testTopic, "-c", "0"},
		"show": {"produce", "copy", "--from-topic", testTopic, "--dry-run", "--partitions", "1", "--show", strconv.Itoa(records)},
	}, func(t *testing.T, args []string) {
		for want, stop := range map[int]func(*process){
			141: func(p *process) { p.stdout.Close() },
			143: func(p *process) { p.signal(syscall.SIGTERM) },
		} {
			p := newProcess(t, b.addr)
			p.cmd.Args = append([]string{"kfeed", "-b", b.addr}, args...)
			_, err := p.startUnread().stdout.Read(make([]byte, 1))
			must(t, err)
			stop(p)
			if p.expectExit(want); p.says("error") > 0 {
				t.Errorf("exit %d came with %s", want, &p.stderr)
			}
		}
	})
}
