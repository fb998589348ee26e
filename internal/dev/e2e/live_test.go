//go:build kafka

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"
)

// A liveRun is kfeed with its input still open, so that a test can choose what
// happens between one record and the next. Line n holds numbered(n).
type liveRun struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
	summaryPath    string
	exited         chan struct{}
	fed            int
}

// liveLimit outlasts several restarts of a broker on a busy machine.
const liveLimit = 6 * time.Minute

func numbered(line int) message {
	return message{Key: text("k" + strconv.Itoa(line%1009)), Value: text(strconv.Itoa(line))}
}

func (to topic) start(t *testing.T, brokers string, args ...string) *liveRun {
	t.Helper()
	r := &liveRun{t: t, summaryPath: filepath.Join(t.TempDir(), "summary.json"), exited: make(chan struct{})}
	r.cmd = commandWithin(t, liveLimit, binary, produceArgs(brokers, to.name, append(args, "-K", ":", "--summary", r.summaryPath))...)
	r.cmd.Stdout, r.cmd.Stderr = &r.stdout, &r.stderr
	var err error
	r.stdin, err = r.cmd.StdinPipe()
	must(t, err)
	must(t, r.cmd.Start())
	go func() {
		_ = r.cmd.Wait() // its exit code is read from ProcessState
		close(r.exited)
	}()
	t.Cleanup(func() { <-r.exited })
	return r
}

// feed writes more lines. A kfeed that has stopped reading shows in its receipts.
func (r *liveRun) feed(lines int) {
	var input []byte
	for range lines {
		r.fed++
		m := numbered(r.fed)
		input = fmt.Appendf(input, "%s:%s\n", m.Key.Bytes, m.Value.Bytes)
	}
	_, _ = r.stdin.Write(input)
}

// deliver feeds lines and waits for their receipts.
func (r *liveRun) deliver(lines int) {
	r.t.Helper()
	r.feed(lines)
	r.awaitReceipts(r.fed)
}

// feedDuring runs fault while input flows: a burst at full speed, and then a
// trickle for as long as the fault takes.
func (r *liveRun) feedDuring(burst int, fault func()) {
	over := make(chan struct{})
	var feeder sync.WaitGroup
	feeder.Go(func() {
		for r.feed(burst); ; r.feed(50) {
			select {
			case <-over:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	defer func() {
		close(over)
		if r.t.Failed() {
			r.stdin.Close() // the feeder may be blocked on it
		}
		feeder.Wait()
	}()
	fault()
}

func (r *liveRun) awaitReceipts(count int) {
	r.t.Helper()
	r.await(fmt.Sprint(count, " receipts"), func() bool { return r.stdout.lines() >= count })
}

func (r *liveRun) awaitStderr(pattern string) {
	r.t.Helper()
	wanted := regexp.MustCompile(pattern)
	r.await(pattern+" on stderr", func() bool { return wanted.MatchString(r.stderr.String()) })
}

func (r *liveRun) await(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		hopeless := r.hasExited() || time.Now().After(deadline)
		if happened() {
			return
		}
		if hopeless {
			r.t.Fatalf("waited in vain for %s (exited: %t, receipts: %d):\n%s", what, r.hasExited(), r.stdout.lines(), excerpt(r.stderr.String()))
		}
	}
}

func (r *liveRun) hasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// wait returns once kfeed has ended by itself, with its input open or not.
func (r *liveRun) wait() result {
	r.t.Helper()
	r.await("kfeed to end", r.hasExited)
	return result{r.cmd.ProcessState.ExitCode(), r.stdout.String(), r.stderr.String(), r.summaryPath}
}

// finish ends the input. The run must succeed.
func (r *liveRun) finish() result {
	r.t.Helper()
	r.stdin.Close()
	ended := r.wait()
	ended.wantSuccess(r.t)
	return ended
}

// messages are all that was fed.
func (r *liveRun) messages() []message {
	all := make([]message, r.fed)
	for i := range all {
		all[i] = numbered(i + 1)
	}
	return all
}

// finishIn also checks that the topic equals the input.
func (r *liveRun) finishIn(to topic) (result, []receipt) {
	r.t.Helper()
	ended := r.finish()
	receipts := ended.receipts(r.t)
	to.await(r.t, r.fed) // a new leader shows consumers its last records a moment late
	to.readWithKcat(r.t).wantExactly(r.t, r.messages(), receipts, "acked")
	return ended, receipts
}

// A transcript is output that can be read while it is written.
type transcript struct {
	mu       sync.Mutex
	text     bytes.Buffer
	newlines int
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newlines += bytes.Count(p, []byte("\n"))
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *transcript) lines() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newlines
}
