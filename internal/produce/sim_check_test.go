package produce

import (
	"fmt"
	"slices"
	"strings"

	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// violate notes a broken promise, and ends the run.
func (s *simulation) violate(format string, args ...any) {
	if s.violation == nil {
		s.violation = fmt.Errorf("at %v: %s", s.now, fmt.Sprintf(format, args...))
	}
}

func (s *simulation) Stopped(*problem.Error) { s.stopped, s.halted = true, true }

func (s *simulation) Warn(*problem.Error) { s.unchecked = s.unchecked || s.confirming != never }

func (s *simulation) Lost(p *problem.Error) {
	s.Trace("%v", p)
	if s.lost = true; !s.recreated {
		s.violate("a false alarm: %v", p)
	}
	s.seen.losses++
}

func (s *simulation) Trace(format string, args ...any) {
	if s.log != nil {
		s.log("%v: %s", s.now, fmt.Sprintf(format, args...))
	}
}

func (s *simulation) Settle(o record.Outcome) {
	s.Trace("%v are %s on partition %d at %d: %v", o.Ordinals, o.Status, o.Partition, o.BaseOffset, o.Err)
	s.checkTiming(o)
	s.lastSettled = s.now
	for i, ordinal := range o.Ordinals {
		in := &s.inputs[ordinal]
		if in.status != record.Pending {
			s.violate("record %d was %s, and is now %s", ordinal, in.status, o.Status)
		}
		if in.partition != record.AnyPartition && in.partition != o.Partition {
			s.violate("record %d was for partition %d, and went to %d", ordinal, in.partition, o.Partition)
		}
		in.status, in.partition, in.offset = o.Status, o.Partition, o.BaseOffset
		if o.BaseOffset != record.NoOffset {
			in.offset += int64(i)
		}
		s.seen.statuses[o.Status]++
	}
	if o.Err != nil && !s.KeepGoing {
		s.stopped = true
	}
}

// checkTiming holds the delivery timeout, which runs from a batch's first record,
// against the simulation's own clock.
func (s *simulation) checkTiming(o record.Outcome) {
	first := s.inputs[o.Ordinals[0]]
	if first.taken != never && s.now-first.taken-s.RequestTimeout > s.DeliveryTimeout {
		s.violate("records %v waited %v", o.Ordinals, s.now-first.taken)
	}
	// A batch that was split is as old as its parent, which had earlier records.
	if o.Err != nil && strings.Contains(o.Err.Message, "delivery.timeout.ms") && !s.halted && !s.repacked && s.now-first.offered < s.DeliveryTimeout {
		s.violate("records %v were given up after %v", o.Ordinals, s.now-first.offered)
	}
}

// noteTaken dates the records that the machine has put in batches.
func (s *simulation) noteTaken() {
	end := s.offered
	if in := s.machine.intake; in.chunk != nil {
		end = int(in.chunk.First) + in.next
	}
	for ; s.taken < end; s.taken++ {
		s.inputs[s.taken].taken = s.now
	}
}

func (s *simulation) checkRequest(r *request, batches []parsedBatch) {
	size := 0
	for _, b := range batches {
		size += b.size
		if s.Idempotent && b.ProducerID < 0 {
			s.violate("a batch has no producer ID")
		}
	}
	switch {
	case len(batches) > 1 && size > s.MaxRequestSize:
		s.violate("a request of %d bytes", size)
	case len(r.broker.inFlight) > s.MaxInFlight:
		s.violate("%d requests in flight", len(r.broker.inFlight))
	}
}

// checkMemory allows for the headers of split batches, which wait for no memory.
func (s *simulation) checkMemory() {
	batches := 0
	for _, p := range s.machine.active {
		batches += len(p.queue)
	}
	slack := 0
	if s.climate != transient {
		slack = batches * wire.HeaderSize
	}
	if pool := &s.machine.pool; pool.used+pool.spare > s.BufferMemory+slack {
		s.violate("%d bytes in use and %d spare, of %d", pool.used, pool.spare, s.BufferMemory)
	}
}

// checkLogs holds every outcome against what the brokers have, once no request
// is left that could change it.
func (s *simulation) checkLogs() {
	if used := s.machine.pool.used; used != 0 {
		s.violate("%d bytes were never freed", used)
	}
	if unsettled := s.machine.readAhead.unsettled; unsettled != 0 {
		s.violate("%d bytes still count as read ahead", unsettled)
	}
	if s.climate == slow && s.machine.retries > 0 && s.Transactor == nil {
		s.violate("%d batches were sent again, and nothing failed", s.machine.retries)
	}
	if s.Transactor != nil {
		s.settleTransactions()
	}
	copies := make([]int, len(s.inputs))
	for _, t := range s.topics {
		for partition, l := range t.logs {
			s.countCopies(place{t.name, int32(partition)}, l, copies)
		}
	}
	holes := map[place]bool{}
	aborts := s.Transactor != nil && slices.ContainsFunc(s.inputs, func(in simRecord) bool { return in.guilty(s.scenario) })
	for ordinal, in := range s.inputs[:s.offered] {
		if s.topic(in.topic).recreatedAt != never {
			s.checkRecreated(ordinal, in, copies[ordinal])
			continue
		}
		s.checkOutcome(record.Ordinal(ordinal), in, copies[ordinal])
		if s.Idempotent && !s.KeepGoing && copies[ordinal] > 0 && holes[in.place] {
			s.violate("record %d is behind a hole in partition %d", ordinal, in.partition)
		}
		if mustArrive := !aborts && !s.recreated && !in.guilty(s.scenario) && (s.KeepGoing || !holes[in.place]); s.climate != harsh && mustArrive && in.status != record.Acked {
			s.violate("record %d is %s, and nothing stood in its way", ordinal, in.status)
		}
		holes[in.place] = holes[in.place] || copies[ordinal] == 0
	}
}

func (s *simulation) countCopies(at place, l *modelLog, copies []int) {
	last := record.Ordinal(-1)
	for _, ordinal := range l.ordinals {
		if ordinal == hidden {
			continue
		}
		copies[ordinal]++
		in := s.inputs[ordinal]
		if in.place != at {
			s.violate("record %d is on %v, and its outcome says %v", ordinal, at, in.place)
		}
		if s.Idempotent && in.status == record.Acked && !s.mayHaveLost(at.topic) {
			if ordinal <= last {
				s.violate("record %d follows record %d on %v", ordinal, last, at)
			}
			last = ordinal
		}
	}
}

// mayHaveLost reports whether a topic was created anew, and the run is excused: it
// has said so, or has failed in any case, or came too late to see it.
func (s *simulation) mayHaveLost(topic string) bool {
	t := s.topic(topic)
	return t.recreatedAt != never && (s.lost || s.unchecked || s.halted || t.recreatedAt >= s.confirming-freshID)
}

// checkRecreated holds that records go with their topic only if the run says so.
func (s *simulation) checkRecreated(ordinal int, in simRecord, copies int) {
	if !s.mayHaveLost(in.topic) || in.status == record.Failed {
		s.checkOutcome(record.Ordinal(ordinal), in, copies)
	}
}

// checkFirstCommit holds that a load of all or nothing is not committed to a topic
// that lost some of it before the last batch was settled.
func (s *simulation) checkFirstCommit() {
	for ordinal, in := range s.inputs[:s.offered] {
		t := s.topic(in.topic)
		if t.recreatedAt < s.lastSettled && !slices.Contains(s.logAt(in.place).ordinals, record.Ordinal(ordinal)) {
			s.violate("record %d is committed, and went with its topic", ordinal)
		}
	}
}

func (s *simulation) checkOutcome(ordinal record.Ordinal, in simRecord, copies int) {
	var holds bool
	switch in.status {
	case record.Acked:
		l := s.logAt(in.place).ordinals
		holds = copies > 0 && (in.offset == record.NoOffset && s.oldBroker || in.offset < int64(len(l)) && l[in.offset] == ordinal)
	case record.Failed:
		holds = copies == 0
	case record.Unknown:
		holds = in.written
	case record.Sent:
		holds = s.Acks == AcksNone
	case record.Pending:
	}
	if !holds || copies > 1 && s.Idempotent {
		s.violate("record %d is %s at offset %d, and the log has %d copies", ordinal, in.status, in.offset, copies)
	}
}

// guilty reports whether a broker may refuse the record even in a batch of its own.
func (r simRecord) guilty(s scenario) bool {
	return r.poison || wire.MaxSize(&record.Record{Value: padding[:r.size]}) > s.maxMessageBytes
}
