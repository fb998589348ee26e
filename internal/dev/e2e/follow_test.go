//go:build kafka

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/dev/suite"
)

var (
	followKills  = suite.Pick(5, 50)
	linesPerKill = suite.Pick(4_000, 20_000)
)

// loggedLineSize divides a page, so a copy of a file that is being written has only whole lines.
const loggedLineSize = 16

// loggedLines returns count lines, which are the numbers from first.
func loggedLines(first, count int) (lines []byte) {
	for n := range count {
		lines = fmt.Appendf(lines, "%0*d\n", loggedLineSize-1, first+n)
	}
	return lines
}

// A tally counts the copies of each logged line.
type tally []int

func (c *tally) add(line []byte) error {
	n, err := strconv.Atoi(string(line))
	if err != nil || len(line) != loggedLineSize-1 {
		return fmt.Errorf("%q is no line that was written", line)
	}
	*c = append(*c, make([]int, max(n+1-len(*c), 0))...)
	(*c)[n]++
	return nil
}

func (c *tally) addAll(t *testing.T, lines []byte) {
	t.Helper()
	for line := range bytes.FieldsSeq(lines) {
		must(t, c.add(line))
	}
}

func (c *tally) copies(line int) int {
	if line >= len(*c) {
		return 0
	}
	return (*c)[line]
}

// wantLinesOnce has kcat find each of the wanted lines, and no line twice.
func (to topic) wantLinesOnce(t *testing.T, wanted tally) {
	t.Helper()
	var found tally
	found.addAll(t, to.kcat(t, "", "-C", "-e", "-q", "-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=10"))
	var missing, doubled []int
	for line := range max(len(wanted), len(found)) {
		if copies := found.copies(line); copies > 1 {
			doubled = append(doubled, line)
		} else if copies == 0 && wanted.copies(line) > 0 {
			missing = append(missing, line)
		}
	}
	for what, lines := range map[string][]int{"missing": missing, "in the topic more than once": doubled} {
		if len(lines) > 0 {
			t.Errorf("%d lines are %s, from %d to %d", len(lines), what, lines[0], lines[len(lines)-1])
		}
	}
}

// A liveWriter takes steps in the background. It writes in bursts until it has its
// quota, and then a trickle, so that a slow machine is not buried in lines.
type liveWriter struct {
	written, quota atomic.Int64
	stop           func()
}

// start calls step with the number of the next line, and with how many to write.
func (w *liveWriter) start(t *testing.T, step func(first, count int) error) {
	const burst, trickle, pause = 400, 2, 10 * time.Millisecond
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(pause) {
			count := trickle
			if w.written.Load() < w.quota.Load() {
				count = burst
			}
			if err := step(int(w.written.Load()), count); err != nil {
				t.Error("the writer:", err)
				return
			}
			w.written.Add(int64(count))
		}
	})
	w.stop = func() { cancel(); running.Wait() }
	t.Cleanup(w.stop)
}

// A followedJob is a command with --follow and --resume, in one process for each shard.
type followedJob struct {
	t      *testing.T
	to     topic
	args   []string
	runs   []*liveRun
	random *rand.Rand
	writer liveWriter

	// committed is what a consumer has seen so far.
	mu        sync.Mutex
	committed tally
}

func newFollowedJob(t *testing.T, shards int, args ...string) *followedJob {
	to := newTopic(t, 3, nil)
	j := &followedJob{
		t: t, to: to, runs: make([]*liveRun, shards), random: rand.New(rand.NewPCG(1, 0)),
		// In a shared position topic, a killed run's open transaction would hold up other tests.
		args: append(args, "--follow", "--resume", to.name, "--position-topic", to.name+"-positions", "--commit-every", "50ms"),
	}
	consumer, err := kgo.NewClient(kgo.SeedBrokers(to.cluster.Bootstrap()), kgo.ConsumeTopics(to.name), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	must(t, err)
	var consuming sync.WaitGroup
	consuming.Go(func() {
		for t.Context().Err() == nil {
			fetches := consumer.PollFetches(t.Context())
			j.mu.Lock()
			for r := range fetches.RecordsAll() {
				if err := j.committed.add(r.Value); err != nil {
					t.Error(err)
				}
			}
			j.mu.Unlock()
		}
	})
	t.Cleanup(func() { consuming.Wait(); consumer.Close() })
	return j
}

func (j *followedJob) isCommitted(line int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.committed.copies(line) > 0
}

func (j *followedJob) hasCommittedPast(line int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.committed) > line+1
}

func (j *followedJob) start(shard int, flags ...string) {
	if len(j.runs) > 1 {
		flags = append(flags, "--shard", fmt.Sprint(shard, "/", len(j.runs)))
	}
	run := &liveRun{t: j.t, exited: make(chan struct{})}
	run.cmd = commandWithin(j.t, liveLimit, binary, produceArgs(j.to.cluster.Bootstrap(), j.to.name, slices.Concat(j.args, flags))...)
	run.cmd.Stdout, run.cmd.Stderr = &run.stdout, &run.stderr
	must(j.t, run.cmd.Start())
	go func() {
		_ = run.cmd.Wait() // how it ended is read from ProcessState
		close(run.exited)
	}()
	j.runs[shard] = run
}

func (j *followedJob) startAll(flags ...string) {
	for shard := range j.runs {
		j.start(shard, flags...)
	}
}

// await fails as soon as a run ends, since none should by itself.
func (j *followedJob) await(what string, happened func() bool) {
	j.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) || j.t.Failed() || slices.ContainsFunc(j.runs, func(r *liveRun) bool { return r != nil && r.hasExited() }) {
			for _, run := range j.runs {
				if run != nil {
					j.t.Logf("%s:\n%s", run.cmd.Args[1:], excerpt(run.stderr.String()))
				}
			}
			j.t.Fatal("gave up waiting for", what)
		}
	}
}

func (j *followedJob) awaitCommit(shard int) {
	j.t.Helper()
	before := j.runs[shard].stdout.lines()
	j.await("a commit", func() bool { return j.runs[shard].stdout.lines() > before })
}

// nextQuota lets the writer go on, once it has written what it was last allowed.
func (j *followedJob) nextQuota() {
	j.t.Helper()
	j.awaitQuota()
	j.writer.quota.Add(int64(linesPerKill))
}

func (j *followedJob) awaitQuota() {
	j.t.Helper()
	j.await("the writer", func() bool { return j.writer.written.Load() >= j.writer.quota.Load() })
}

// kill sends SIGKILL at a seeded moment.
func (j *followedJob) kill(shard int) {
	j.t.Helper()
	time.Sleep(time.Duration(j.random.Int64N(int64(150 * time.Millisecond))))
	run := j.runs[shard]
	_ = run.cmd.Process.Kill() // if it has exited, that is found below
	if <-run.exited; run.cmd.ProcessState.Exited() {
		j.t.Fatalf("the run ended before it could be killed:\n%s", excerpt(run.stderr.String()))
	}
	j.runs[shard] = nil
}

func (j *followedJob) awaitLines(wanted tally) {
	j.t.Helper()
	next := 0
	j.await("the runs to catch up", func() bool {
		for next < len(wanted) && (wanted[next] == 0 || j.isCommitted(next)) {
			next++
		}
		return next == len(wanted)
	})
}

// finish lets the runs catch up, stops them, and sees another set send nothing.
func (j *followedJob) finish(wanted tally) {
	j.t.Helper()
	defer j.to.wantLinesOnce(j.t, wanted) // which also tells what a wait was for
	j.awaitLines(wanted)
	for _, run := range j.runs {
		must(j.t, run.cmd.Process.Signal(syscall.SIGTERM))
		<-run.exited
	}
	j.startAll("--duration", "2s", "--settle", "200ms")
	for _, run := range j.runs {
		if <-run.exited; !run.cmd.ProcessState.Success() || run.stdout.lines() > 0 {
			j.t.Errorf("a run with nothing to do sent %d records, and ended with %v:\n%s", run.stdout.lines(), run.cmd.ProcessState, excerpt(run.stderr.String()))
		}
	}
}
