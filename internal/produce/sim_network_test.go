package produce

import (
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A flight is a Produce request between the machine and a broker.
type flight struct {
	request *request
	slots   []slot
	// buffers are the machine's own, which must not change until the flight ends.
	buffers  [][]byte
	checksum uint32
	written  bool
	ended    bool
}

func checksumOf(buffers [][]byte) (sum uint32) {
	for _, b := range buffers {
		sum = crc32.Update(sum, castagnoli, b)
	}
	return sum
}

// A mishap is what the network does to a request.
type mishap uint8

const (
	noMishap mishap = iota
	notWritten
	requestLost
	responseLost
	// heldUp requests reach the broker after their connection has been given up,
	// and so behind requests that were sent later.
	heldUp
)

func (s *simulation) drawMishap(broker int32) mishap {
	switch {
	case s.now < s.downUntil[broker]:
		return notWritten
	case !s.faults(0.5):
		return noMishap
	case s.climate == picky:
		return notWritten
	default:
		return oneOf(s.random, notWritten, requestLost, responseLost, heldUp)
	}
}

func (s *simulation) send(r *request) {
	broker := r.broker.id
	out, slots := s.machine.encode(r)
	out.seal()
	f := &flight{request: r, slots: slots}
	s.flights[r] = f
	partitions := out.Topics[0].Partitions
	batches := make([]parsedBatch, len(partitions))
	firsts := 0
	for i, p := range partitions {
		f.buffers = append(f.buffers, p.Records)
		var err error
		if batches[i], err = parseBatch(p.Records); err != nil {
			s.violate("%v", err)
			return
		}
		if batches[i].FirstSequence == 0 {
			firsts++
			s.firstBatches[p.Partition] = append(s.firstBatches[p.Partition], batches[i].ordinals...)
		}
	}
	f.checksum = checksumOf(f.buffers)
	s.checkRequest(r, batches)

	fate := s.drawMishap(broker)
	s.seen.mishaps[fate]++
	f.written = fate != notWritten
	for _, b := range batches {
		for _, ordinal := range b.ordinals {
			s.inputs[ordinal].written = s.inputs[ordinal].written || f.written
		}
	}
	s.at(r.deadline, func() { s.lose(f) })
	if fate == notWritten || fate != noMishap && s.random.IntN(2) == 0 {
		s.after(s.latency(), func() { s.lose(f) }) // the connection breaks
	}
	if s.Acks == AcksNone && f.written {
		s.after(0, func() { s.end(f, response{written: true, answers: make([]answer, len(slots))}) })
	}
	if fate == notWritten || fate == requestLost {
		return
	}

	arrival := max(s.now+s.latency(), s.lastArrival[broker])
	if fate == heldUp {
		arrival += s.pause(3 * s.RequestTimeout)
	} else {
		s.lastArrival[broker] = arrival
	}
	s.underWay++
	s.underWayFirst += firsts
	s.at(arrival, func() {
		s.underWay--
		s.underWayFirst -= firsts
		resp := &kmsg.ProduceResponse{Version: out.maxVersion, Topics: []kmsg.ProduceResponseTopic{{TopicID: out.Topics[0].TopicID}}}
		if s.oldBroker {
			resp.Version = firstVersionWithRecordErrors - 1
		}
		if resp.Version <= lastVersionByName {
			resp.Topics[0] = kmsg.ProduceResponseTopic{Topic: simTopic}
		}
		for i, p := range partitions {
			resp.Topics[0].Partitions = append(resp.Topics[0].Partitions, s.serve(broker, p.Partition, &batches[i]))
		}
		if s.faults(0.1) {
			resp.ThrottleMillis = s.random.Int32N(200)
		}
		if fate == noMishap {
			// Each answer has a goroutine of its own, so they come in any order.
			s.after(s.latency(), func() { s.end(f, decode(resp, broker, slots)) })
		}
	})
}

func (s *simulation) cancel(r *request) {
	f := s.flights[r]
	s.after(s.pause(time.Millisecond), func() { s.lose(f) })
}

func (s *simulation) lose(f *flight) { s.end(f, response{err: errNoAnswer, written: f.written}) }

func (s *simulation) end(f *flight, resp response) {
	if f.ended {
		return
	}
	f.ended = true
	delete(s.flights, f.request)
	if checksumOf(f.buffers) != f.checksum {
		s.violate("a batch changed while a request held it")
	}
	s.machine.answered(f.request, resp)
}
