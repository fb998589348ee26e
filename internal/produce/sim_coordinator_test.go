package produce

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"kfeed/internal/cluster"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// A modelCoordinator keeps the state of our transactional ID, as a broker does.
type modelCoordinator struct {
	identity wire.Producer
	// previous is the identity whose last request may come again.
	previous wire.Producer
	ongoing  bool
	// lastEnd is how the last transaction ended, once one has.
	lastEnd    callKind
	partitions []place
	// began is when the ongoing transaction did.
	began      instant
	groupAdded bool
	// busyUntil is when the last transaction's markers are all written.
	busyUntil instant

	pendingOffset, offset int64
}

var (
	coordinatorPassing = []*kerr.Error{kerr.NotCoordinator, kerr.CoordinatorNotAvailable, kerr.CoordinatorLoadInProgress, kerr.ConcurrentTransactions}
	coordinatorLasting = []*kerr.Error{kerr.TransactionalIDAuthorizationFailed, kerr.TransactionAbortable, kerr.InvalidProducerIDMapping, kerr.UnknownServerError}
	// coordinatorAfter may be said of a request that has taken effect.
	coordinatorAfter = []*kerr.Error{kerr.NotCoordinator, kerr.CoordinatorNotAvailable}
	sourcePartition  = record.TopicPartition{Topic: "source"}
)

func (s *simulation) callCoordinator(c *call) {
	m, ended := s.machine, false
	end := func(reply cluster.Reply) {
		if !ended {
			ended = true
			m.coordinatorAnswered(c, reply)
		}
	}
	fate := s.drawMishap(0)
	// A late copy of these would abort a transaction, or open one that times out.
	// That is safe, but no passing trouble.
	if fate == heldUp && s.climate != harsh && c.kind != commitTransaction {
		fate = responseLost
	}
	lose := func() { end(cluster.Reply{Lost: errNoAnswer, Written: fate != notWritten}) }
	s.at(c.deadline, lose)
	if fate == notWritten || fate == requestLost {
		s.after(s.pause(s.RequestTimeout/4), lose)
		return
	}
	arrival := s.now + s.latency()
	if fate == heldUp {
		s.after(s.latency(), lose)
		arrival += s.pause(3 * s.RequestTimeout)
	}
	s.underWay++
	s.at(arrival, func() {
		s.underWay--
		if reply := s.coordinate(c); fate == noMishap {
			s.after(s.latency(), func() { end(reply) })
		}
	})
}

func (s *simulation) coordinate(c *call) cluster.Reply {
	var before, after *kerr.Error
	switch {
	case !s.faults(0.5):
	case s.climate == harsh && s.random.IntN(8) == 0:
		before = oneOf(s.random, coordinatorLasting...)
	case s.random.IntN(2) == 0:
		before = oneOf(s.random, coordinatorPassing...)
	default:
		after = oneOf(s.random, coordinatorAfter...)
	}
	if before == nil {
		before = s.applyCall(c)
	}
	reply := cluster.Reply{Written: true, ProducerID: -1, Epoch: -1}
	switch {
	case before != nil:
		reply.Code = before.Code
	case after != nil:
		reply.Code = after.Code
	case c.kind == renewEpoch, c.kind >= commitTransaction && s.Transactor.V2:
		reply.ProducerID, reply.Epoch = s.coordinator.identity.ID, s.coordinator.identity.Epoch
	}
	s.seen.calls[c.kind]++
	s.Trace("coordinator: call %d in epoch %d: error %d", c.kind, c.identity.Epoch, reply.Code)
	return reply
}

func (s *simulation) applyCall(c *call) *kerr.Error {
	co, v2 := &s.coordinator, s.Transactor.V2
	repeated := c.identity == co.previous
	switch {
	case s.now < co.busyUntil:
		return kerr.ConcurrentTransactions
	case c.kind == renewEpoch && co.ongoing: // whatever its epoch
		s.fence()
		return kerr.ConcurrentTransactions
	case repeated && (c.kind == renewEpoch || v2 && c.kind == co.lastEnd && !co.ongoing):
		return nil
	case c.identity != co.identity:
		return kerr.ProducerFenced
	}
	switch c.kind {
	case renewEpoch:
		co.previous, co.lastEnd = co.identity, renewEpoch
		co.identity.Epoch++
	case addPartitions:
		for _, p := range c.partitions {
			co.add(s.now, place{p.topic.name, p.index})
		}
	case addGroup:
		co.ongoing, co.groupAdded = true, true
	case storeOffsets:
		if !v2 && !co.groupAdded {
			return kerr.InvalidTxnState
		}
		co.ongoing, co.pendingOffset = true, c.offsets.Offsets[sourcePartition]
	case commitTransaction, abortTransaction:
		switch {
		case co.ongoing || v2 && c.kind == abortTransaction:
			if v2 {
				co.previous = co.identity
				co.identity.Epoch++
			}
			s.writeMarkers(c.kind)
		case v2 || c.kind != co.lastEnd:
			return kerr.InvalidTxnState
		}
	}
	return nil
}

func (co *modelCoordinator) add(now instant, partition place) {
	if !co.ongoing {
		co.began = now
	}
	if co.ongoing = true; !slices.Contains(co.partitions, partition) {
		co.partitions = append(co.partitions, partition)
	}
}

// fence is a timeout, or another producer taking the ID.
func (s *simulation) fence() {
	s.coordinator.previous = wire.NoProducer
	s.coordinator.identity.Epoch++
	s.writeMarkers(abortTransaction)
}

func (s *simulation) writeMarkers(end callKind) {
	co := &s.coordinator
	if s.climate == slow && len(co.partitions) > 0 && s.now-co.began > s.Transactor.Timeout {
		s.violate("a transaction was open for %v", s.now-co.began)
	}
	for _, partition := range co.partitions {
		s.logAt(partition).mark(co.identity, end == commitTransaction)
	}
	if end == commitTransaction && co.pendingOffset > 0 {
		co.offset = co.pendingOffset
	}
	co.ongoing, co.lastEnd, co.partitions, co.groupAdded, co.pendingOffset = false, end, nil, false, 0
	co.busyUntil = s.now + s.pause(30*time.Millisecond)
}

// verify is a leader's check with the coordinator, which old brokers lack.
func (s *simulation) verify(b *parsedBatch) *kerr.Error {
	co := &s.coordinator
	switch {
	case b.Attributes&(1<<4) == 0:
		s.violate("a batch is outside the transaction")
	case s.oldBroker:
	case b.ProducerEpoch != co.identity.Epoch:
		return kerr.InvalidProducerEpoch
	case s.Transactor.V2 && s.now < co.busyUntil:
		return kerr.ConcurrentTransactions
	case s.Transactor.V2:
		co.add(s.now, b.place)
	case !slices.Contains(co.partitions, b.place):
		return kerr.InvalidTxnState
	}
	return nil
}

// commitIsDue is by the clock on a slow cluster, as for --resume, and else by chance.
func (s *simulation) commitIsDue() bool {
	if s.climate == slow {
		return s.now >= s.inputs[s.decided].offered+time.Second
	}
	return s.random.IntN(2) == 0
}

// endTransaction asks for a commit, at times with the input's position.
func (s *simulation) endTransaction() {
	s.ending = true
	var offsets *cluster.GroupOffsets
	if s.storesOffsets {
		offsets = &cluster.GroupOffsets{Offsets: map[record.TopicPartition]int64{sourcePartition: int64(s.offered)}}
	}
	s.machine.endTransaction(offsets)
}

// takeDecision gives the transaction's records their final status, as the ledger does.
func (s *simulation) takeDecision() bool {
	taken, ended := s.machine.takeDecision()
	if !ended {
		return false
	}
	decision := taken.Status
	s.Trace("the transaction of records %d to %d is %s", s.decided, s.offered-1, decision)
	s.seen.decisions[decision]++
	if decision == record.Acked && s.decided == 0 {
		s.checkFirstCommit()
	}
	for i := s.decided; i < s.offered; i++ {
		switch in := &s.inputs[i]; {
		case in.status == record.Acked:
			in.status = decision
		case in.status != record.Failed || decision != record.Failed:
			s.violate("record %d is %s in a transaction that is %s", i, in.status, decision)
		}
	}
	s.ending, s.decided, s.stopped = false, s.offered, s.stopped || decision != record.Acked
	return true
}

// settleTransactions lets what is open time out, and then leaves in the logs what
// a read_committed consumer sees.
func (s *simulation) settleTransactions() {
	s.fence()
	visible := 0
	for _, t := range s.topics {
		for partition, l := range t.logs {
			if len(l.undecided) > 0 && t.recreatedAt == never {
				s.violate("a transaction hangs on %s[%d]", t.name, partition)
			}
			for _, offset := range l.undecided {
				l.ordinals[offset] = hidden
			}
			for _, ordinal := range l.ordinals {
				if ordinal != hidden {
					visible++
				}
			}
		}
	}
	if s.recreated {
		return
	}
	acked := slices.IndexFunc(s.inputs, func(in simRecord) bool { return in.status != record.Acked })
	if acked >= 0 && visible != acked && visible != s.offered {
		s.violate("%d records are visible, and transactions ended after %d and %d", visible, acked, s.offered)
	}
	if s.storesOffsets && s.coordinator.offset != int64(visible) {
		s.violate("%d records are visible, and the group is at %d", visible, s.coordinator.offset)
	}
}
