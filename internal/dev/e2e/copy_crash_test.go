//go:build kafka

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
	"kfeed/internal/dev/suite"
)

var (
	copiedRecords = suite.Pick(30_000, 1_000_000)
	copyKills     = suite.Pick(5, 50)
)

// crash kills a run at a seeded moment after it has committed so many records, and returns
// how many receipts it gave. Now and then, it first kills one that is starting.
func (c topicCopy) crash(t *testing.T, random *rand.Rand, records int, flags ...string) (receipts int) {
	t.Helper()
	killAfter := func(awaited int) {
		run := c.with(flags...).start(t, "--commit-every", "40ms")
		run.awaitReceipts(awaited)
		time.Sleep(time.Duration(random.Int64N(int64(120 * time.Millisecond))))
		_ = run.cmd.Process.Kill() // if it has exited, that is found below
		if <-run.exited; run.cmd.ProcessState.Exited() {
			t.Fatalf("the run ended before it could be killed:\n%s", excerpt(run.stderr.String()))
		}
		receipts += run.stdout.lines()
	}
	if random.IntN(4) == 0 {
		killAfter(0)
	}
	killAfter(records)
	return receipts
}

// crashAndFinish shows that each kill fell inside the copy: its run had committed
// records, and the last run still had some to send.
func (c topicCopy) crashAndFinish(t *testing.T, records, kills int) {
	t.Helper()
	random, left := rand.New(rand.NewPCG(uint64(records), 0)), records
	for kill := range kills {
		// Shares spread the kills over the copy, and the rate keeps a run from going far past its own.
		share := left / (kills - kill + 9)
		left -= c.crash(t, random, share, "--rate", strconv.Itoa(3*share))
	}
	last := c.run(t)
	last.wantSuccess(t)
	sent := strings.Count(last.stdout, "\n")
	if t.Logf("%d kills left %d of %d records to the last run", kills, sent, records); sent == 0 || sent > left {
		t.Errorf("the last run sent %d records, want 1 to %d", sent, left)
	}
	c.wantNothingLeft(t)
}

func (c topicCopy) wantNothingLeft(t *testing.T) {
	t.Helper()
	again := c.run(t)
	if again.wantSuccess(t); again.stdout != "" {
		t.Errorf("the finished job sent records:\n%s", excerpt(again.stdout))
	}
}

// wantVerified has kfeed verify agree with kcat that the topics are equal.
func (c topicCopy) wantVerified(t *testing.T, records int) {
	t.Helper()
	c.wantEqual(t, records)
	verified := runToEnd(t, commandWithin(t, liveLimit, binary, append([]string{"verify", c.to.name, "-b", c.brokers, "--exact", "--json"}, c.flags...)...), "")
	verified.wantSuccess(t)
	type verdict struct {
		OK              bool
		Expected, Found int
	}
	var got verdict
	must(t, json.Unmarshal([]byte(verified.stdout), &got))
	if want := (verdict{true, records, records}); got != want {
		t.Errorf("verify says %+v, want %+v", got, want)
	}
}

func (p clusterPair) killACopy(t *testing.T) {
	from := p.newSource(t, awkwardPartitions, compactedAtOnce)
	writer := newAwkwardWriter(t, from)
	writer.writeWithGaps(t, copiedRecords/10)
	must(t, writer.write(t.Context(), copiedRecords-writer.kept))

	t.Run("whole", func(t *testing.T) {
		t.Parallel()
		job := p.copyOf(t, from).asJob(t, awkwardPartitions)
		job.crashAndFinish(t, copiedRecords, copyKills)
		job.wantVerified(t, copiedRecords)
	})
	t.Run("in shards", func(t *testing.T) {
		t.Parallel()
		const shards = 3
		job := p.copyOf(t, from).asJob(t, awkwardPartitions)
		var running sync.WaitGroup
		for shard := range shards {
			// Unlike parallel tests, these are sure to run side by side.
			running.Go(func() {
				t.Run(strconv.Itoa(shard), func(t *testing.T) {
					job.with("--shard", fmt.Sprint(shard, "/", shards)).crashAndFinish(t, (copiedRecords+shards-1)/shards, copyKills/shards+1)
				})
			})
		}
		running.Wait()
		job.wantVerified(t, copiedRecords)
	})
}

func (p clusterPair) killAFollowingCopy(t *testing.T) {
	from := p.newSource(t, awkwardPartitions, compactedAtOnce)
	writer := newAwkwardWriter(t, from)
	writer.writeWithGaps(t, copiedRecords/10)
	job := p.copyOf(t, from).asJob(t, awkwardPartitions)

	random, share := rand.New(rand.NewPCG(1, 0)), (copiedRecords-writer.kept)/copyKills
	for range copyKills {
		writer.writeDuring(t, share, func() { job.crash(t, random, 1, "--follow") })
	}
	last := job.start(t, "--follow", "--commit-every", "40ms")
	writer.writeDuring(t, 0, func() { last.awaitReceipts(1) })
	must(t, writer.write(t.Context(), 100))
	job.to.awaitCommitted(t, writer.kept)
	must(t, last.cmd.Process.Signal(syscall.SIGTERM))
	if stopped := last.wait(); stopped.exitCode != 143 {
		t.Errorf("exit code %d, want that of SIGTERM:\n%s", stopped.exitCode, excerpt(stopped.stderr))
	}
	job.wantNothingLeft(t)
	job.wantVerified(t, writer.kept)
}

// writeDuring writes a burst at full speed, and then a trickle until act returns.
func (w *awkwardWriter) writeDuring(t *testing.T, burst int, act func()) {
	acting, done := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	writing.Go(func() {
		err := w.write(t.Context(), burst)
		for ; err == nil && acting.Err() == nil; time.Sleep(20 * time.Millisecond) {
			err = w.write(t.Context(), 20)
		}
		if err != nil {
			t.Error("the writer:", err)
		}
	})
	defer writing.Wait()
	defer done()
	act()
}

// copyWithinACluster is for older brokers, whose fetches name no topic ID.
func copyWithinACluster(t *testing.T, cluster *kafkatest.Cluster) {
	const records = 10_000
	from := missingTopicOn(t, cluster).create(t, awkwardPartitions, nil)
	must(t, newAwkwardWriter(t, from).write(t.Context(), records))
	job := topicCopy{from, missingTopicOn(t, cluster), cluster.Bootstrap(), []string{"--from-topic", from.name}}.asJob(t, awkwardPartitions)
	job.crashAndFinish(t, records, 1)
	job.wantVerified(t, records)
}
