//go:build kafka

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
	"kfeed/internal/dev/suite"
)

func numberedLines(count int) string {
	var lines []byte
	for line := 1; line <= count; line++ {
		m := numbered(line)
		lines = fmt.Appendf(lines, "%s:%s\n", m.Key.Bytes, m.Value.Bytes)
	}
	return string(lines)
}

// committed returns the lines, as KEY:VALUE, that a read_committed consumer sees
// once there are enough. Commits reach the partitions a moment after their answer.
func (to topic) committed(t *testing.T, enough int) []string {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		lines := strings.Fields(string(to.kcat(t, "", "-C", "-e", "-q", "-f", `%k:%s\n`, "-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=10")))
		if len(lines) >= enough || time.Now().After(deadline) {
			return lines
		}
	}
}

// wantEachOnce checks that the topic has the first count numbered records and no
// others, in order for each key.
func (to topic) wantEachOnce(t *testing.T, count int) {
	t.Helper()
	lines, last := to.committed(t, count), map[string]int{}
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ":")
		n, _ := strconv.Atoi(value)
		if n <= last[key] || n > count || numbered(n).Key.Bytes != key {
			t.Fatalf("record %s follows record %d of its key", line, last[key])
		}
		last[key] = n
	}
	if len(lines) != count {
		t.Fatalf("%d records are committed, want %d", len(lines), count)
	}
}

// A crashingJob is one command, run again and again.
type crashingJob struct {
	to     topic
	args   []string
	stdin  string
	random *rand.Rand
	// rate leaves the last run something to do, however slowly the kills come.
	rate int
}

// crash kills a run at a seeded moment: in start-up, or after its first commit.
// harm, unless nil, comes just before the kill.
func (j *crashingJob) crash(t *testing.T, harm func()) {
	t.Helper()
	run := &liveRun{t: t, exited: make(chan struct{})}
	run.cmd = produceCommand(t, j.to.cluster.Bootstrap(), j.to.name, slices.Concat(j.args, []string{"--commit-every", "40ms", "--rate", strconv.Itoa(j.rate)})...)
	run.cmd.Stdin, run.cmd.Stdout, run.cmd.Stderr = strings.NewReader(j.stdin), &run.stdout, &run.stderr
	must(t, run.cmd.Start())
	go func() {
		_ = run.cmd.Wait() // it ends by our signal
		close(run.exited)
	}()
	if j.random.IntN(4) > 0 || harm != nil {
		run.awaitReceipts(1)
	}
	time.Sleep(time.Duration(j.random.Int64N(int64(120 * time.Millisecond))))
	if harm != nil {
		harm()
	}
	_ = run.cmd.Process.Kill() // if it has exited, that is found below
	if <-run.exited; run.cmd.ProcessState.Exited() {
		t.Fatalf("the run ended before it could be killed:\n%s", excerpt(run.stderr.String()))
	}
}

// finish runs the job to its end, and then once more to see it send nothing.
func (j *crashingJob) finish(t *testing.T, records int) {
	t.Helper()
	if receipts := j.to.load(t, j.stdin, j.args...); len(receipts) == 0 || len(receipts) == records {
		t.Errorf("the last run sent %d of %d records, so the kills proved nothing", len(receipts), records)
	}
	if receipts := j.to.load(t, j.stdin, j.args...); len(receipts) > 0 {
		t.Errorf("the finished job sent %d records", len(receipts))
	}
	j.to.wantEachOnce(t, records)
}

func newLoad(t *testing.T, to topic, records, kills int) *crashingJob {
	return &crashingJob{
		to: to, random: rand.New(rand.NewPCG(uint64(records), 0)), rate: records / kills * 2,
		args: []string{writeFile(t, "in.txt", numberedLines(records)), "-K", ":", "--resume", to.name},
	}
}

func killAndResume(t *testing.T, cluster *kafkatest.Cluster, records, kills int) {
	job := newLoad(t, missingTopicOn(t, cluster).create(t, 6, nil), records, kills)
	for range kills {
		job.crash(t, nil)
	}
	job.finish(t, records)
}

// killTheCoordinatorToo takes each broker in turn, and so the coordinator's. Its
// short version takes only the first.
func killTheCoordinatorToo(t *testing.T, cluster *kafkatest.Cluster) {
	records, kills := suite.Pick(200_000, 1_000_000), suite.Pick(9, 50)
	job := newLoad(t, replicatedTopic(t, cluster), records, 2*kills)
	for i := range kills {
		if i%17 != 8 {
			job.crash(t, nil)
			continue
		}
		job.crash(t, cluster.Broker(int32(i/17+1)).Kill)
		job.crash(t, nil) // with two brokers
		must(t, cluster.Recover())
		must(t, cluster.AwaitInSync(job.to.name, 3))
	}
	job.finish(t, records)
}

// killAPipeline gives each source record two results, which must commit together.
func killAPipeline(t *testing.T, cluster *kafkatest.Cluster) {
	const sources, kills = 20_000, 10
	source := missingTopicOn(t, cluster).create(t, 3, nil)
	source.load(t, numberedLines(sources), "-K", ":")
	results := make([]string, 2*sources) // in the order of their numbers, which keeps that of each partition
	for line := range bytes.Lines(source.kcat(t, "", "-C", "-e", "-q", "-J")) {
		var consumed struct {
			Topic, Payload    string
			Partition, Offset int
		}
		must(t, json.Unmarshal(line, &consumed))
		n, err := strconv.Atoi(consumed.Payload)
		must(t, err)
		for _, line := range []int{2*n - 1, 2 * n} {
			results[line-1] = fmt.Sprintf(`{"topic":%q,"partition":%d,"offset":%d,"key":%q,"value":"%d"}`+"\n",
				consumed.Topic, consumed.Partition, consumed.Offset, numbered(line).Key.Bytes, line)
		}
	}
	to := missingTopicOn(t, cluster).create(t, 3, nil)
	job := &crashingJob{
		to: to, stdin: strings.Join(results, ""), random: rand.New(rand.NewPCG(1, 0)), rate: 4 * sources / kills,
		args: []string{"--format", "envelope", "--commit-group", to.name},
	}
	for range kills {
		job.crash(t, nil)
	}
	job.finish(t, 2*sources)
}
