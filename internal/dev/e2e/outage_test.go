//go:build kafka

package e2e

import (
	"strconv"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
)

// An outage outlasts the run. If it returns a function, that ends it.
type outage struct {
	name    string
	proxied bool
	// doubtful says that a request is sure to be written and never answered.
	doubtful bool
	begin    func(*testing.T, *kafkatest.Broker) (end func())
}

var outages = []outage{
	{"the network goes silent", true, true, func(_ *testing.T, b *kafkatest.Broker) func() {
		return b.Proxy.Silence()
	}},
	{"the broker freezes", false, true, func(t *testing.T, b *kafkatest.Broker) func() {
		must(t, b.Freeze())
		return nil
	}},
	{"the broker dies before it can answer", true, true, func(t *testing.T, b *kafkatest.Broker) func() {
		answer := holdProduce(t, b, kafkatest.AfterBroker)
		b.Kill()
		answer.Cut()
		return nil
	}},
	{"the broker is gone", false, false, func(_ *testing.T, b *kafkatest.Broker) func() {
		b.Kill()
		return nil
	}},
}

// TestLosingTheOnlyBroker runs alone, since it must deliver within a short timeout.
func TestLosingTheOnlyBroker(t *testing.T) {
	cluster := kafkatest.New(t, kafkatest.Options{Proxied: true})
	for _, o := range outages {
		t.Run(o.name, func(t *testing.T) { o.endure(t, cluster) })
	}
	t.Run("it comes back on another port", func(t *testing.T) { followAMovedBroker(t, cluster) })
}

func (o outage) endure(t *testing.T, cluster *kafkatest.Cluster) {
	const before, deliveryTimeout = 20_000, 4 * time.Second
	must(t, cluster.Recover())
	to := missingTopicOn(t, cluster).create(t, 3, nil)
	brokers := cluster.Bootstrap()
	if o.proxied {
		brokers = cluster.ProxiedBootstrap()
	}
	run := to.start(t, brokers, "--delivery-timeout", deliveryTimeout.String())
	run.deliver(before)

	var ended result
	run.feedDuring(100_000, func() {
		if end := o.begin(t, cluster.Broker(1)); end != nil {
			defer end()
		}
		began := time.Now()
		ended = run.wait()
		t.Logf("exit %d, %v past the delivery timeout", ended.exitCode, time.Since(began)-deliveryTimeout)
	})
	must(t, cluster.Recover())

	receipts := ended.receipts(t)
	exitCode := 9
	if ended.summary(t).Unknown > 0 {
		exitCode = 7
	} else if o.doubtful {
		t.Error("a request went unanswered, and no record is unknown")
	}
	ended.wantFailure(t, exitCode, "delivery.timeout.ms")
	to.await(t, ended.summary(t).Acked)
	to.readWithKcat(t).wantAgreement(t, receipts)
}

// wantAgreement checks a topic against a live run's receipts, whatever their
// status: acked records are at their offset, failed ones are absent, and each
// partition is in input order, with no record twice and none after a hole.
func (c contents) wantAgreement(t *testing.T, receipts []receipt) {
	t.Helper()
	places := map[int]place{}
	for at, record := range c {
		line, _ := strconv.Atoi(record.Value.Bytes)
		if _, twice := places[line]; twice || line < 1 || line > len(receipts) || record.message != numbered(line) {
			t.Fatalf("%+v holds %+v, which is a duplicate or has no receipt", at, record.message)
		}
		places[line] = at
	}
	next := map[int32]int64{}
	hasHole := map[int32]bool{}
	for _, r := range receipts {
		at, found := places[r.Line]
		switch {
		case !found && r.Status != "acked":
			if r.Partition != nil {
				hasHole[*r.Partition] = true
			}
			continue
		case !found, r.Status == "failed", r.Status == "acked" && at != place{*r.Partition, *r.Offset}:
			t.Fatalf("line %d is %s at %s%s; in the log: %t, %+v", r.Line, r.Status, show(r.Partition), show(r.Offset), found, at)
		case at.Offset != next[at.Partition] || hasHole[at.Partition]:
			t.Fatalf("line %d is at %+v: out of order, or after a hole", r.Line, at)
		}
		next[at.Partition]++
	}
}

// Every address that metadata gave is dead, and only the one of -b still answers.
func followAMovedBroker(t *testing.T, cluster *kafkatest.Cluster) {
	must(t, cluster.Recover())
	to, b := missingTopicOn(t, cluster).create(t, 3, nil), cluster.Broker(1)
	run := to.start(t, b.Proxy.Target(), "-v")
	run.deliver(1000)
	run.awaitStderr("connected to " + b.Proxy.Address())
	run.feedDuring(10_000, func() {
		must(t, b.Stop())
		must(t, b.MoveProxy())
		must(t, cluster.Recover())
	})
	run.feed(1000)
	ended, _ := run.finishIn(to)
	ended.wantStderr(t, "connected to "+b.Proxy.Address())
}
