//go:build unix

package cmd

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is far longer than any step takes, and shorter than the default
// timeouts, so that a run which waits one out counts as a hang.
const patience = 25 * time.Second

// A process is kfeed produce, between real pipes. Until start, a test may
// replace the streams of cmd.
type process struct {
	t   *testing.T
	cmd *exec.Cmd
	// stdin and stdout are the test's ends of the pipes.
	stdin, stdout    *os.File
	receipts, stderr transcript

	childEnds []*os.File
	reading   sync.WaitGroup
	exited    chan struct{}
}

func newProcess(t *testing.T, brokers string, args ...string) *process {
	t.Helper()
	p := &process{t: t, exited: make(chan struct{})}
	p.cmd = exec.CommandContext(t.Context(), "kfeed",
		append([]string{"produce", testTopic, "-b", brokers, "--report", "jsonl", "--summary", "summary.json"}, args...)...)
	p.cmd.Dir = t.TempDir()
	p.cmd.Env = []string{"HOME=" + p.cmd.Dir, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var in, out *os.File
	in, p.stdin = pipe(t)
	p.stdout, out = pipe(t)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr, p.childEnds = in, out, &p.stderr, []*os.File{in, out}
	return p
}

// startUnread starts the process with nobody reading its stdout.
func (p *process) startUnread() *process {
	p.t.Helper()
	must(p.t, p.cmd.Start())
	for _, end := range p.childEnds {
		end.Close()
	}
	go func() {
		_ = p.cmd.Wait() // the exit code is in ProcessState
		close(p.exited)
	}()
	p.t.Cleanup(func() {
		<-p.exited
		if p.t.Failed() {
			p.t.Logf("%v\n%s", p.cmd.Args, &p.stderr)
		}
	})
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	p.startUnread().readStdout()
	return p
}

func (p *process) readStdout() {
	p.reading.Go(func() { _, _ = io.Copy(&p.receipts, p.stdout) }) // a test may close it
}

// write sends text and leaves stdin open. The process need not read all of it.
func (p *process) write(text string) {
	go func() { _, _ = p.stdin.WriteString(text) }()
}

// load starts the process on a file.
func (p *process) load(text string) *process {
	p.t.Helper()
	must(p.t, os.WriteFile(p.path("input.txt"), []byte(text), 0o600))
	p.cmd.Args = append(p.cmd.Args, "input.txt")
	return p.start()
}

func (p *process) path(name string) string { return filepath.Join(p.cmd.Dir, name) }

func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

func (p *process) wait() (exitCode int) {
	p.t.Helper()
	awaitClosed(p.t, "the process to end", p.exited)
	p.reading.Wait()
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) expectExit(want ...int) {
	p.t.Helper()
	if got := p.wait(); !slices.Contains(want, got) {
		p.t.Errorf("%v, want the exit code %v", p.cmd.ProcessState, want)
	}
}

func (p *process) awaitReceipts(n int) {
	p.t.Helper()
	await(p.t, "receipts", func() bool { return strings.Count(p.receipts.String(), "\n") >= n })
}

func (p *process) says(pattern string) int {
	return len(regexp.MustCompile("(?m)"+pattern).FindAllString(p.stderr.String(), -1))
}

func (p *process) awaitMessage(pattern string) {
	p.t.Helper()
	await(p.t, "stderr to match "+pattern, func() bool { return p.says(pattern) > 0 })
}

func (p *process) expectMessage(pattern string) {
	p.t.Helper()
	if p.says(pattern) == 0 {
		p.t.Errorf("stderr does not match %s", pattern)
	}
}

// A transcript can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(b)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// numbered returns lines that each hold their own number, so that a record in
// the log tells where it came from.
func numbered(first, last int) string {
	var text []byte
	for line := first; line <= last; line++ {
		text = fmt.Appendf(text, "%d.\n", line)
	}
	return string(text)
}

func pipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func awaitClosed(t *testing.T, what string, done <-chan struct{}) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
	}
}

// runTogether runs all cases at once. They mostly wait, and t.Parallel would
// run only one for each core.
func runTogether[Case any](t *testing.T, cases map[string]Case, run func(*testing.T, Case)) {
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { run(t, c) }) })
	}
	running.Wait()
}
