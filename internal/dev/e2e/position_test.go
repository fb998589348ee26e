//go:build kafka

package e2e

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"kfeed/internal/dev/kafkatest"
)

// deletePositions takes a job's position topic away between runs, and then during
// one. Kafka 2.8 has no DescribeTransactions to tell by.
func deletePositions(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 3, nil)
	positions := to.name + "-positions"
	job := func(more ...string) []string {
		return append([]string{"--resume", to.name, "--position-topic", positions}, more...)
	}
	run := func(records int, more ...string) result {
		return to.produce(t, numberedLines(records), job(append(more, "-K", ":")...)...)
	}
	deleteTopic := func() {
		must(t, cluster.DeleteTopic(positions))
		for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			if _, err := cluster.Leaders(positions); errors.Is(err, kerr.UnknownTopicOrPartition) {
				return
			}
		}
		t.Fatalf("topic %s is still there", positions)
	}
	run(100).wantSuccess(t)
	deleteTopic()
	for range 2 {
		run(200).wantFailure(t, 6, "the position of job", "was deleted", "--restart")
	}
	run(0, "--restart").wantSuccess(t)

	live := to.start(t, cluster.Bootstrap(), job("--skip", "100", "--commit-every", "100", "--delivery-timeout", "10s")...)
	live.feed(200)
	live.awaitReceipts(100)
	deleteTopic()
	live.feed(100)
	live.wait().wantFailure(t, 6, "deleted during the run", "from then on with --skip 200;")
	run(300, "--skip", "100").wantFailure(t, 6, "was deleted")
	run(0, "--restart").wantSuccess(t)
	run(300, "--skip", "200").wantSuccess(t)
	to.wantEachOnce(t, 300)
}
