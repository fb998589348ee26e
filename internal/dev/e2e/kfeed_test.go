//go:build kafka

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fastjson "github.com/go-json-experiment/json"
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

type summary struct {
	counts
	Retries int
}

var statusByAcks = map[string]string{"0": "sent", "1": "acked", "all": "acked"}

func produceArgs(brokers, topic string, args []string) []string {
	return append([]string{"produce", topic, "-b", brokers, "--report", "jsonl"}, args...)
}

func produceCommand(t *testing.T, brokers, topic string, args ...string) *exec.Cmd {
	return command(t, binary, produceArgs(brokers, topic, args)...)
}

func produce(t *testing.T, brokers, topic, stdin string, args ...string) result {
	t.Helper()
	summary := filepath.Join(t.TempDir(), "summary.json")
	cmd := produceCommand(t, brokers, topic, append([]string{"--summary", summary}, args...)...)
	r := runToEnd(t, cmd, stdin)
	r.summaryPath = summary
	return r
}

func runToEnd(t *testing.T, cmd *exec.Cmd, stdin string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		t.Fatalf("%s did not exit by itself: %v\n%s", filepath.Base(cmd.Path), err, excerpt(stderr.String()))
	}
	return result{exitCode: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

func (to topic) produce(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	return produce(t, to.cluster.Bootstrap(), to.name, stdin, args...)
}

// load is a run that must succeed.
func (to topic) load(t *testing.T, stdin string, args ...string) []receipt {
	t.Helper()
	r := to.produce(t, stdin, args...)
	r.wantSuccess(t)
	return r.receipts(t)
}

// receipts also checks that they are in input order, and match the summary.
func (r result) receipts(t *testing.T) []receipt {
	t.Helper()
	receipts := make([]receipt, 0, strings.Count(r.stdout, "\n"))
	statuses := map[string]int{}
	for line := range strings.Lines(r.stdout) {
		var each receipt
		if err := fastjson.Unmarshal([]byte(line), &each); err != nil {
			t.Fatalf("receipt %q: %v", line, err)
		}
		if n := len(receipts); n > 0 && receipts[n-1].Source == each.Source && receipts[n-1].Line >= each.Line {
			t.Fatalf("receipt %q follows that of line %d", line, receipts[n-1].Line)
		}
		receipts = append(receipts, each)
		statuses[each.Status]++
	}

	got := r.summary(t).counts
	want := counts{
		Read: len(receipts) + got.Skipped, Skipped: got.Skipped, ExitCode: r.exitCode,
		Acked: statuses["acked"], Sent: statuses["sent"], Failed: statuses["failed"], Unknown: statuses["unknown"],
	}
	if got != want {
		t.Errorf("the summary has %+v, and the receipts %+v", got, want)
	}
	return receipts
}

func (r result) summary(t *testing.T) (s summary) {
	t.Helper()
	text, err := os.ReadFile(r.summaryPath)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		t.Fatalf("the summary: %v\n%s", err, excerpt(r.stderr))
	}
	return s
}

func (r result) wantSuccess(t *testing.T) {
	t.Helper()
	if r.exitCode != 0 {
		t.Fatalf("exit code %d:\n%s", r.exitCode, excerpt(r.stderr))
	}
}

// wantFailure checks the exit code, that stderr holds every phrase, and that it
// says what to do.
func (r result) wantFailure(t *testing.T, exitCode int, phrases ...string) {
	t.Helper()
	if r.exitCode != exitCode {
		t.Errorf("exit code %d, want %d:\n%s", r.exitCode, exitCode, excerpt(r.stderr))
	}
	r.wantStderr(t, append(phrases, "hint:")...)
}

func (r result) wantStderr(t *testing.T, phrases ...string) {
	t.Helper()
	if missing := slices.DeleteFunc(phrases, func(p string) bool { return strings.Contains(r.stderr, p) }); len(missing) > 0 {
		t.Errorf("stderr lacks %q:\n%s", missing, excerpt(r.stderr))
	}
}

// excerpt keeps the two ends of a long output, and the start of each line.
func excerpt(output string) string {
	const ends, width = 8, 300
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if len(lines) > 2*ends {
		lines = slices.Replace(lines, ends, len(lines)-ends, "...")
	}
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.*s", width, line)
	}
	return strings.Join(lines, "\n")
}
