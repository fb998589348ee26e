//go:build kafka

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
)

// The next line is written only after the last one's receipt, so a producer
// that waited for more input would never finish.
func TestASlowPipeIsNotHeldBack(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1, nil)
	cmd := produceCommand(t, broker.Bootstrap(), to.name)
	cmd.Stderr = t.Output()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	receipts := bufio.NewReader(stdout)
	for i, line := range []string{"a", "b"} {
		if _, err := io.WriteString(stdin, line+"\n"); err != nil {
			t.Fatal(err)
		}
		if receipt, err := receipts.ReadString('\n'); !strings.Contains(receipt, `"acked"`) {
			t.Fatalf("the receipt of %s is %q: %v", line, receipt, err)
		}
		if got := to.readWithKcat(t)[place{0, int64(i)}].Value; got != text(line) {
			t.Fatalf("offset %d holds %+v, want %s", i, got, line)
		}
	}
	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestSyncSendsEachRecordAlone(t *testing.T) {
	t.Parallel()
	const batchHeaderBytes = 61
	lines := make([]string, 50)
	for i := range lines {
		lines[i] = fmt.Sprint(i)
	}
	to := newTopic(t, 1, nil)
	receipts := to.load(t, strings.Join(lines, "\n"), "--sync")
	to.readWithKcat(t).wantExactly(t, values(lines...), receipts, "acked")
	// A record is 7 bytes and its value, so one batch fewer would show.
	want := int64(len(lines)*(batchHeaderBytes+7) + len(strings.Join(lines, "")))
	if got := to.logBytes(t); got != want {
		t.Errorf("the log has %d bytes, want %d: a batch for each record", got, want)
	}
}

func TestCreateTopic(t *testing.T) {
	t.Parallel()
	to := missingTopic(t)
	args := []string{"--create-topic", "--partitions", "4", "--replication-factor", "1"}
	receipts := to.load(t, "a\nb\n", args...)
	// The second run finds the topic there, and appends.
	receipts = append(receipts, to.load(t, "c\n", args...)...)
	to.readWithKcat(t).wantExactly(t, values("a", "b", "c"), receipts, "acked")
	if leaders, err := broker.Leaders(to.name); len(leaders) != 4 {
		t.Errorf("the topic has %d partitions: %v", len(leaders), err)
	}
}

func TestBatchesStayWithinASmallTopicLimit(t *testing.T) {
	t.Parallel()
	lines := make([]string, 20_000)
	for i := range lines {
		lines[i] = fmt.Sprintf("%0100d", i)
	}
	// One limit is below the default batch.size; batches would grow past the other.
	for _, limit := range []string{"2000", "40000"} {
		t.Run(limit, func(t *testing.T) {
			to := newTopic(t, 2, map[string]string{"max.message.bytes": limit})
			receipts := to.load(t, strings.Join(lines, "\n"))
			to.readWithKcat(t).wantExactly(t, values(lines...), receipts, "acked")
		})
	}
}

func TestAnInputLargerThanTheBuffer(t *testing.T) {
	t.Parallel()
	input, messages := orders(50_000, "")
	to := newTopic(t, 50, nil)
	receipts := to.load(t, input, "-K", `\t`, "--buffer-memory", "1MiB")
	to.readWithKcat(t).wantExactly(t, messages, receipts, "acked")
}
