//go:build kafka

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A result is how one run of kfeed ended.
type result struct {
	exitCode       int
	stdout, stderr string
	summaryPath    string
}

type receipt struct {
	Source    string `json:"source"`
	Line      int    `json:"line"`
	Status    string `json:"status"`
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
	Offset    *int64 `json:"offset"`
	Timestamp *int64 `json:"timestamp"`
	KeySize   *int   `json:"key_size"`
	ValueSize *int   `json:"value_size"`
	Error     string `json:"error"`
}

// counts are the members of --summary that must agree with the receipts.
type counts struct {
	Read, Acked, Sent, Failed, Unknown, Skipped int
	ExitCode                                    int `json:"exit_code"`
}

func produceCommand(t *testing.T, brokers, topic string, args ...string) *exec.Cmd {
	return command(t, binary, append([]string{"produce", topic, "-b", brokers, "--report", "jsonl"}, args...)...)
}

func produce(t *testing.T, brokers, topic, stdin string, args ...string) result {
	t.Helper()
	summary := filepath.Join(t.TempDir(), "summary.json")
	cmd := produceCommand(t, brokers, topic, append([]string{"--summary", summary}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		t.Fatalf("kfeed did not exit by itself: %v\n%s", err, &stderr)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), summary}
}

func (to topic) produce(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	return produce(t, to.cluster.Bootstrap(), to.name, stdin, args...)
}

// load is a run that must succeed.
func (to topic) load(t *testing.T, stdin string, args ...string) []receipt {
	t.Helper()
	r := to.produce(t, stdin, args...)
	if r.exitCode != 0 {
		t.Fatalf("exit code %d:\n%s", r.exitCode, r.stderr)
	}
	return r.receipts(t)
}

// receipts also checks that they are in input order, and match the summary.
func (r result) receipts(t *testing.T) []receipt {
	t.Helper()
	var receipts []receipt
	statuses := map[string]int{}
	for line := range strings.Lines(r.stdout) {
		var each receipt
		if err := json.Unmarshal([]byte(line), &each); err != nil {
			t.Fatalf("receipt %q: %v", line, err)
		}
		if n := len(receipts); n > 0 && receipts[n-1].Source == each.Source && receipts[n-1].Line >= each.Line {
			t.Fatalf("receipt %q follows that of line %d", line, receipts[n-1].Line)
		}
		receipts = append(receipts, each)
		statuses[each.Status]++
	}

	var got counts
	text, err := os.ReadFile(r.summaryPath)
	if err == nil {
		err = json.Unmarshal(text, &got)
	}
	if err != nil {
		t.Fatalf("the summary: %v\n%s", err, r.stderr)
	}
	want := counts{
		Read: len(receipts) + got.Skipped, Skipped: got.Skipped, ExitCode: r.exitCode,
		Acked: statuses["acked"], Sent: statuses["sent"], Failed: statuses["failed"], Unknown: statuses["unknown"],
	}
	if got != want {
		t.Errorf("the summary has %+v, and the receipts %+v", got, want)
	}
	return receipts
}

// wantFailure checks the exit code, that stderr holds every phrase, and that it
// says what to do.
func (r result) wantFailure(t *testing.T, exitCode int, phrases ...string) {
	t.Helper()
	if r.exitCode != exitCode {
		t.Errorf("exit code %d, want %d:\n%s", r.exitCode, exitCode, r.stderr)
	}
	for _, phrase := range append(phrases, "hint:") {
		if !strings.Contains(r.stderr, phrase) {
			t.Errorf("stderr lacks %q:\n%s", phrase, r.stderr)
		}
	}
}
