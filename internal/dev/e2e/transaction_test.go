//go:build kafka

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/dev/kafkatest"
	"kfeed/internal/dev/suite"
)

func TestTransactions(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"1", "2"} {
		t.Run("protocol "+protocol, func(t *testing.T) {
			t.Parallel()
			cluster := kafkatest.New(t, kafkatest.Options{
				Proxied: true, FormatArgs: []string{"--feature", "transaction.version=" + protocol},
				Properties: map[string]string{"transaction.abort.timed.out.transaction.cleanup.interval.ms": "200"},
			})
			t.Run("all or nothing", func(t *testing.T) { allOrNothing(t, cluster, protocol) })
			// These take turns: they use the proxy, or depend on which transactions are open.
			for name, test := range map[string]clusterTest{
				"signals":                       signalsInTransactions,
				"the timeout":                   outlastTheTimeout,
				"a lost commit":                 loseACommit,
				"an unanswered commit":          leaveACommitUnanswered,
				"two runs at once":              twoRunsAtOnce,
				"behind another job's open one": resumeBehindAnOpenTransaction,
				"a topic is created anew":       recreateATopic,
				"an idle connection is dropped": dropAnIdleConnection,
			} {
				t.Run(name, func(t *testing.T) { test(t, cluster) })
			}
			runInParallel(t, cluster, map[string]clusterTest{
				"a refusal aborts":              refusalAborts,
				"the position topic is deleted": deletePositions,
				"a pipeline is killed":          killAPipeline,
				"a load is killed": func(t *testing.T, c *kafkatest.Cluster) {
					killAndResume(t, c, suite.Pick(100_000, 1_000_000), suite.Pick(5, 50))
				},
			})
		})
	}
}

func allOrNothing(t *testing.T, cluster *kafkatest.Cluster, protocol string) {
	const records = 200_000
	to := missingTopicOn(t, cluster).create(t, 6, nil)
	r := to.produce(t, numberedLines(records)+"broken\n", "-K", ":", "--atomic", "-v")
	r.wantFailure(t, 3, "stdin:200001", "was aborted", "use protocol "+protocol)
	wantFailed(t, r.receipts(t)...)
	if to.count(t) == 0 {
		t.Error("nothing was written, so nothing was taken back")
	}

	receipts := to.load(t, numberedLines(records), "-K", ":", "--atomic", "-z", "lz4")
	to.wantEachOnce(t, records)
	run := liveRun{fed: records}
	to.readWithKcat(t).wantExactly(t, run.messages(), receipts, "acked")
}

func refusalAborts(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 1, map[string]string{"cleanup.policy": "compact"})
	r := to.produce(t, "a:1\n:keyless\nc:3\n", "-K", ":", "-Z", "--commit-every", "100", "--on-error", "continue")
	r.wantFailure(t, 6, "stdin:2", "INVALID_RECORD")
	wantFailed(t, r.receipts(t)...)
	to.load(t, numberedLines(1), "-K", ":")
	to.wantEachOnce(t, 1)
}

func signalsInTransactions(t *testing.T, cluster *kafkatest.Cluster) {
	interrupt := func(to topic, args ...string) []receipt {
		written := to.count(t)
		run := to.start(t, cluster.Bootstrap(), args...)
		run.feed(1000)
		to.await(t, written+1000)
		must(t, run.cmd.Process.Signal(os.Interrupt))
		ended := run.wait()
		if ended.exitCode != 130 {
			t.Errorf("exit code %d, want 130:\n%s", ended.exitCode, ended.stderr)
		}
		return ended.receipts(t)
	}
	to := missingTopicOn(t, cluster).create(t, 1, nil)
	wantFailed(t, interrupt(to, "--atomic")...)
	to.await(t, 1001) // the abort's marker
	interrupt(to, "--commit-every", "50s")
	to.wantEachOnce(t, 1000)
}

func outlastTheTimeout(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 1, nil)
	run := to.start(t, cluster.Bootstrap(), "--atomic", "--transaction-timeout", "2s")
	run.feed(10)
	run.awaitStderr("near its timeout of 2s(.|\n)*--commit-every")
	to.await(t, 11) // the coordinator's marker
	run.stdin.Close()
	ended := run.wait()
	ended.wantFailure(t, 6, "longer than its timeout")
	wantFailed(t, ended.receipts(t)...)

	// Commits go on while the input is idle, so that it may be idle for any time.
	run = to.start(t, cluster.Bootstrap(), "--commit-every", "1000")
	run.deliver(10)
	run.finish()
	to.wantEachOnce(t, 10)
}

func loseACommit(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 3, nil)
	run := to.start(t, cluster.ProxiedBootstrap(), "--commit-every", "100")
	for _, moment := range []kafkatest.Moment{kafkatest.AfterBroker, kafkatest.BeforeBroker, kafkatest.AfterBroker} {
		holdNext(t, cluster, kmsg.EndTxn, moment, func() { run.feed(100) }).Cut()
		run.awaitReceipts(run.fed)
	}
	run.deliver(100)
	receipts := run.finish().receipts(t)
	to.wantEachOnce(t, run.fed)
	to.readWithKcat(t).wantExactly(t, run.messages(), receipts, "acked")
}

func leaveACommitUnanswered(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 3, nil)
	run := to.start(t, cluster.ProxiedBootstrap(), "--resume", to.name, "--commit-every", "100", "--delivery-timeout", "5s")
	answer := holdNext(t, cluster, kmsg.EndTxn, kafkatest.AfterBroker, func() { run.feed(100) })
	speak := cluster.Broker(1).Proxy.Silence()
	answer.Cut()
	ended := run.wait()
	speak()
	ended.wantFailure(t, 7, "may or may not be committed")
	if n := strings.Count(ended.stdout, `"status":"unknown"`); n != 100 {
		t.Errorf("%d receipts say unknown, want 100", n)
	}
	if receipts := to.load(t, numberedLines(150), "-K", ":", "--resume", to.name); len(receipts) != 50 {
		t.Errorf("the next run sent %d records, want 50", len(receipts))
	}
	to.wantEachOnce(t, 150)
}

func twoRunsAtOnce(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 1, nil)
	first := to.start(t, cluster.Bootstrap(), "--resume", to.name, "--commit-every", "1000")
	first.deliver(1000)
	first.feed(500)
	to.await(t, 1500)

	second := to.start(t, cluster.Bootstrap(), "--resume", to.name, "--commit-every", "1000")
	second.awaitStderr("goes on after record")
	first.feed(1500)
	second.feed(3000)
	first.wait().wantFailure(t, 6, "fenced by another producer", "kfeed-"+to.name)
	second.finish()
	to.wantEachOnce(t, 3000)
}

func resumeBehindAnOpenTransaction(t *testing.T, cluster *kafkatest.Cluster) {
	to := missingTopicOn(t, cluster).create(t, 3, nil)
	to.load(t, numberedLines(100), "-K", ":", "--resume", to.name)

	other, err := kgo.NewClient(kgo.SeedBrokers(cluster.Bootstrap()), kgo.TransactionalID("other"))
	must(t, err)
	defer other.Close()
	must(t, other.BeginTransaction())
	must(t, other.ProduceSync(t.Context(), &kgo.Record{Topic: "_kfeed_positions", Key: []byte("other")}).FirstErr())
	holder := to.start(t, cluster.Bootstrap(), "--resume", to.name)
	holder.awaitStderr("waiting for another producer's transaction")
	must(t, other.EndTransaction(t.Context(), kgo.TryAbort))
	holder.awaitStderr("goes on after record 100\n")

	// Now the job's latest position lies behind one.
	must(t, other.BeginTransaction())
	must(t, other.ProduceSync(t.Context(), &kgo.Record{Topic: "_kfeed_positions", Key: []byte("other")}).FirstErr())
	holder.feed(200)
	holder.finish()
	run := to.start(t, cluster.Bootstrap(), "--resume", to.name)
	run.feed(300)
	run.awaitStderr("waiting for another producer's transaction")
	must(t, other.EndTransaction(t.Context(), kgo.TryCommit))
	run.finish().wantStderr(t, "goes on after record 200\n")
	to.wantEachOnce(t, 300)
}

// holdNext stops the first such request that cause brings about.
func holdNext(t *testing.T, cluster *kafkatest.Cluster, key kmsg.Key, at kafkatest.Moment, cause func()) kafkatest.Held {
	t.Helper()
	held, err := cluster.Broker(1).Proxy.HoldAfter(cause, key, at)
	must(t, err)
	return held
}
