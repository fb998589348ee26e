//go:build kafka

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/dev/kafkatest"
	"kfeed/internal/dev/suite"
)

// A fault strikes in the middle of a load, and may leave brokers down.
type fault struct {
	name    string
	proxied bool
	args    []string
	strike  func(*testing.T, topic, *liveRun)
}

// The short suite has the first two faults.
var faults = []fault{
	{name: "connections are cut", proxied: true, strike: cutConnections},
	{name: "a leader is killed", proxied: true, strike: killALeader},
	{name: "a leader freezes", proxied: true, args: []string{"--request-timeout", "3s"}, strike: freezeALeader},
	{name: "each broker restarts", strike: restartEachBroker},
	{name: "too few replicas are in sync", strike: fallBelowMinInSync},
}

func TestThreeBrokers(t *testing.T) {
	t.Parallel()
	cluster := kafkatest.New(t, kafkatest.Options{ThreeBrokers: true, Proxied: true})
	t.Run("records are routed to each leader", func(t *testing.T) { routeToEachLeader(t, cluster) })
	for _, f := range suite.Pick(faults[:2], faults) {
		t.Run(f.name, func(t *testing.T) { f.survive(t, cluster) })
	}
	t.Run("a job and its coordinator are killed", func(t *testing.T) { killTheCoordinatorToo(t, cluster) })
}

// replicatedTopic has a partition led by each broker, so that harm to any is felt.
func replicatedTopic(t *testing.T, cluster *kafkatest.Cluster) topic {
	t.Helper()
	must(t, cluster.Recover())
	to := missingTopicOn(t, cluster).create(t, 6, map[string]string{"min.insync.replicas": "2"})
	must(t, cluster.AwaitInSync(to.name, 3))
	leaders, err := cluster.Leaders(to.name)
	if slices.Sort(leaders); len(slices.Compact(leaders)) != 3 {
		t.Fatalf("not every broker leads a partition: %v, %v", leaders, err)
	}
	return to
}

func routeToEachLeader(t *testing.T, cluster *kafkatest.Cluster) {
	oneBroker, _, _ := strings.Cut(cluster.Bootstrap(), ",")
	input, messages := orders(20_000, "")
	for acks, status := range statusByAcks {
		t.Run("acks="+acks, func(t *testing.T) {
			to := replicatedTopic(t, cluster)
			r := produce(t, oneBroker, to.name, input, "-K", `\t`, "--acks", acks)
			r.wantSuccess(t)
			to.await(t, len(messages))
			to.readWithKcat(t).wantExactly(t, messages, r.receipts(t), status)
		})
	}
}

func (f fault) survive(t *testing.T, cluster *kafkatest.Cluster) {
	records := suite.Pick(100_000, 1_000_000)
	before, during, after := records/5, records*3/5, records/5
	to := replicatedTopic(t, cluster)
	brokers := cluster.Bootstrap()
	if f.proxied {
		brokers = cluster.ProxiedBootstrap()
	}
	run := to.start(t, brokers, f.args...)
	run.deliver(before)
	run.feedDuring(during, func() { f.strike(t, to, run) })
	run.feed(after)
	ended, _ := run.finishIn(to)
	retries := ended.summary(t).Retries
	if retries == 0 {
		t.Error("no batch was sent again, so the fault missed")
	}
	t.Logf("%d records, %d retries", run.fed, retries)
}

func (to topic) leader(t *testing.T) *kafkatest.Broker {
	t.Helper()
	leaders, err := to.cluster.Leaders(to.name)
	must(t, err)
	return to.cluster.Broker(leaders[0])
}

func holdProduce(t *testing.T, b *kafkatest.Broker, at kafkatest.Moment) kafkatest.Held {
	t.Helper()
	held, err := b.Proxy.Hold(kmsg.Produce, at)
	must(t, err)
	return held
}

// kfeed cannot tell the two cuts apart: one needs the batch written, and the
// other needs it not written twice.
func cutConnections(t *testing.T, to topic, _ *liveRun) {
	for range 3 {
		for _, at := range []kafkatest.Moment{kafkatest.AfterBroker, kafkatest.BeforeBroker} {
			for _, b := range to.cluster.Brokers() {
				holdProduce(t, b, at).Cut()
			}
		}
	}
}

// The leader dies with a batch replicated and its answer undelivered, so its
// successor must know that batch when it comes again.
func killALeader(t *testing.T, to topic, _ *liveRun) {
	leader := to.leader(t)
	answer := holdProduce(t, leader, kafkatest.AfterBroker)
	leader.Kill()
	answer.Cut()
}

// The leader wakes with a request to read that its successor has long since taken.
func freezeALeader(t *testing.T, to topic, run *liveRun) {
	leader := to.leader(t)
	request := holdProduce(t, leader, kafkatest.BeforeBroker)
	must(t, leader.Freeze())
	request.Release()
	must(t, to.cluster.AwaitInSync(to.name, 2))
	run.awaitReceipts(run.stdout.lines() + 1)
	must(t, leader.Thaw())
	must(t, to.cluster.AwaitInSync(to.name, 3))
}

func restartEachBroker(t *testing.T, to topic, _ *liveRun) {
	for _, b := range to.cluster.Brokers() {
		must(t, b.Stop())
		must(t, to.cluster.Recover())
		must(t, to.cluster.AwaitInSync(to.name, 3))
	}
}

func fallBelowMinInSync(t *testing.T, to topic, run *liveRun) {
	for _, b := range to.cluster.Brokers()[1:] {
		must(t, b.Stop())
	}
	// Three digits: it is said within the first 20 of the 120 seconds.
	run.awaitStderr(to.name + `\[\d\]: 1 replica in sync, min\.insync\.replicas is 2; \d{3}s left`)
	must(t, to.cluster.Recover())
	must(t, to.cluster.AwaitInSync(to.name, 3))
}
