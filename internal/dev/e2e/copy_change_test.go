//go:build kafka

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/dev/suite"
)

// briefWait is the delivery timeout of a run that is to give up.
const briefWait = "6s"

// copiedHundred is a job that has copied the numbers 0 to 99, from the same offsets.
func (p clusterPair) copiedHundred(t *testing.T) topicCopy {
	t.Helper()
	job := p.copyOf(t, p.newSource(t, 1, nil)).asJob(t, 1)
	job.from.writeNumbers(t, 0, 99)
	job.run(t).wantSuccess(t)
	return job
}

// followTo199 returns a run that has copied the next hundred, and waits for more.
func (c topicCopy) followTo199(t *testing.T, flags ...string) *liveRun {
	t.Helper()
	run := c.with(flags...).start(t, "--follow", "--commit-every", "40ms")
	c.from.writeNumbers(t, 100, 199)
	run.awaitReceipts(100)
	return run
}

// wantChange checks that the job refuses to go on, sending nothing, until the change is
// accepted. before and after are the numbers that it copies on either side of that.
func (c topicCopy) wantChange(t *testing.T, phrase string, before, after [2]int) {
	t.Helper()
	for range 2 {
		c.run(t).wantFailure(t, 3, phrase, "--on-change skip")
	}
	c.to.wantNumbers(t, before)
	accepted := c.run(t, "--on-change", "skip")
	accepted.wantSuccess(t)
	accepted.wantStderr(t, phrase)
	c.wantNothingLeft(t)
	c.to.wantNumbers(t, before, after)
}

// expire has retention remove all that the topic holds.
func (to topic) expire(t *testing.T) {
	t.Helper()
	admin, end := kadm.NewClient(to.client(t)), int64(to.count(t))
	must(t, to.cluster.SetTopicConfig(to.name, "retention.ms", "1"))
	eventually(t, "retention", func() bool {
		starts, err := admin.ListStartOffsets(t.Context(), to.name)
		must(t, err)
		return starts[to.name][0].Offset == end
	})
	must(t, to.cluster.SetTopicConfig(to.name, "retention.ms", "-1"))
}

func (p clusterPair) expireBetweenRuns(t *testing.T) {
	job := p.copiedHundred(t)
	job.from.expire(t) // the job has read these, so nothing is lost
	job.wantNothingLeft(t)
	job.from.writeNumbers(t, 100, 199)
	job.from.expire(t)
	job.from.writeNumbers(t, 200, 299)
	job.wantChange(t, "removed offsets 100 to 199", [2]int{0, 99}, [2]int{200, 299})
}

func (p clusterPair) expireDuringARun(t *testing.T) {
	job := p.copiedHundred(t)
	run := job.followTo199(t)
	must(t, run.cmd.Process.Signal(syscall.SIGSTOP))
	time.Sleep(2 * time.Second) // the fetch that it has sent must come back empty
	job.from.writeNumbers(t, 200, 299)
	job.from.expire(t)
	job.from.writeNumbers(t, 300, 399)
	must(t, run.cmd.Process.Signal(syscall.SIGCONT))
	run.wait().wantFailure(t, 3, "removed offsets 200 to 299")
	job.wantChange(t, "removed offsets 200 to 299", [2]int{0, 199}, [2]int{300, 399})
}

// The new topics are longer than the old, so that the positions would fit them.
func (p clusterPair) recreateBetweenRuns(t *testing.T) {
	job := p.copiedHundred(t)
	job.from.recreate(t)
	job.from.writeNumbers(t, 1000, 1299)
	job.wantChange(t, "deleted and created again", [2]int{0, 99}, [2]int{1000, 1299})
}

func (p clusterPair) recreateDuringARun(t *testing.T) {
	job := p.copiedHundred(t)
	run := job.followTo199(t)
	job.from.recreate(t)
	job.from.writeNumbers(t, 1000, 1299)
	run.wait().wantFailure(t, 3, "deleted and created again", "0:200")
	job.wantChange(t, "deleted and created again", [2]int{0, 199}, [2]int{1000, 1299})
}

func (p clusterPair) leaveATransactionOpen(t *testing.T) {
	job := p.copiedHundred(t)
	job.from.writeNumbers(t, 100, 199)
	producer := job.from.client(t, kgo.TransactionalID(job.from.name), kgo.TransactionTimeout(liveLimit))
	must(t, producer.BeginTransaction())
	must(t, producer.ProduceSync(t.Context(), kgo.StringRecord("200")).FirstErr())
	job.from.writeNumbers(t, 201, 299)

	job.run(t, "--delivery-timeout", briefWait).wantFailure(t, 9, "gave up after "+briefWait, "a transaction is open", "at offset 200")
	job.to.wantNumbers(t, [2]int{0, 199})

	waiting := job.start(t)
	waiting.awaitStderr("a transaction is open .* waiting up to")
	must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
	waiting.wait().wantSuccess(t)
	job.to.wantNumbers(t, [2]int{0, 299})
}

// killTheSource catches three jobs with one death. In the long version, the broker
// comes back without the end of one log, as after a power cut.
func (p clusterPair) killTheSource(t *testing.T) {
	const records, size = 10_000, 10_000 // far more than is fetched ahead
	long := p.copyOf(t, p.newSource(t, 3, nil)).asJob(t, 3)
	long.from.kcat(t, strings.Repeat(strings.Repeat("x", size)+"\n", records), "-P", "-z", "lz4")
	followed, truncated := p.copiedHundred(t), p.copiedHundred(t)
	segment, flushed := truncated.from.firstSegment(t), truncated.from.logBytes(t)
	truncated.from.writeNumbers(t, 100, 199)
	truncated.run(t).wantSuccess(t)

	following := followed.followTo199(t, "--delivery-timeout", briefWait)
	copying := long.start(t, "--rate", "1000", "--commit-every", "40ms", "--delivery-timeout", briefWait, "-z", "lz4")
	copying.awaitReceipts(1)
	p.source.Broker(1).Kill()
	for _, run := range []*liveRun{following, copying} {
		run.wait().wantFailure(t, 9, "gave up after "+briefWait, "cannot read topic")
	}
	if !suite.Full {
		return
	}

	must(t, os.Truncate(segment, flushed))
	must(t, p.source.Recover())
	long.run(t, "-z", "lz4").wantSuccess(t)
	long.wantEqual(t, records)
	followed.from.writeNumbers(t, 200, 299)
	followed.run(t).wantSuccess(t)
	followed.to.wantNumbers(t, [2]int{0, 299})
	// Other records take the offsets that were read, so only the leader epoch tells.
	truncated.from.writeNumbers(t, 1000, 1299)
	truncated.wantChange(t, "was truncated, and has lost offsets 100 to 199", [2]int{0, 199}, [2]int{1000, 1299})
}

// firstSegment is the file that holds the first records of partition 0.
func (to topic) firstSegment(t *testing.T) string {
	t.Helper()
	dirs, err := kadm.NewClient(to.client(t)).DescribeBrokerLogDirs(t.Context(), 1, nil)
	must(t, err)
	return filepath.Join(dirs.Sorted()[0].Dir, to.name+"-0", "00000000000000000000.log")
}
