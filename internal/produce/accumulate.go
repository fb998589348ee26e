package produce

import (
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// paceWindow is how long a partition with a backlog holds up input. While it
// keeps moving, reading further ahead would only cost memory and freeze records
// into batches smaller than they could be. Once it is stuck, input flows on
// until the read-ahead or buffer.memory is full.
const paceWindow = 500 * time.Millisecond

// intake is the chunk that is being appended.
type intake struct {
	chunk *record.Chunk
	next  int
	// closed counts the batches that it has filled.
	closed int
	// blockedSince is when the next record first found no memory, or never.
	blockedSince instant
}

// An obstacle keeps a record out of its batch for now.
type obstacle uint8

const (
	noObstacle obstacle = iota
	backlog
	farAhead
	noMemory
)

// offer is the event that brings records. Their topics must have been added,
// and the chunk before must have been taken whole.
func (m *machine) offer(chunk *record.Chunk) {
	m.intake = intake{chunk: chunk, blockedSince: never}
}

// hurry is the event that ends the lingering of all open batches.
func (m *machine) hurry() (changed bool) {
	for _, p := range m.active {
		if p.open != nil && p.open.readyAt > m.now {
			p.open.readyAt, changed = m.now, true
		}
	}
	return changed
}

// accumulate appends what it can of the intake, and reports whether the sender
// has anything new to look at.
func (m *machine) accumulate() bool {
	in := &m.intake
	if in.chunk == nil {
		return false
	}
	if m.stopCause != nil {
		m.failIntake(len(in.chunk.Records), m.causeAfterStop())
		return true
	}
	from, closed := in.next, in.closed
	room := m.readAheadRoom()
	if room > 0 {
		m.pausedSince = never
	} else if m.pausedSince = min(m.pausedSince, m.now); m.reached(m.pausedSince + m.MaxBlock) {
		room = m.BufferMemory // whoever sets max.block.ms would rather not wait
	}
	blocked := m.appendRecords(room)
	if in.next > from {
		in.blockedSince = never
	}
	switch blocked {
	case noObstacle:
		in.chunk = nil
		return true
	case noMemory:
		if m.waitForMemory() {
			return true
		}
	case farAhead:
		if m.hurry() {
			return true
		}
	case backlog:
	}
	return in.next > from || in.closed > closed
}

// appendRecords is the hot loop. It stops once it has used up room bytes.
func (m *machine) appendRecords(room int) obstacle {
	in := &m.intake
	var t *topic
	for records := in.chunk.Records; in.next < len(records); in.next++ {
		r := &records[in.next]
		if r.Fate != record.Live {
			continue
		}
		if room <= 0 {
			return farAhead
		}
		if t == nil || t.name != r.Topic {
			t = m.topics[r.Topic]
		}
		var p *partition
		if r.Partition == record.AnyPartition {
			p = m.stickyPartition(t)
		} else {
			p = t.partitions[r.Partition]
		}

		b := p.open
		var size int
		var added bool
		if b != nil {
			size, added = b.Add(r, min(cap(b.Bytes), t.batchLimit))
		}
		if !added {
			if blocked := m.makeRoom(p, r, size); blocked != noObstacle {
				return blocked
			}
			b = p.open
			size, _ = b.Add(r, cap(b.Bytes))
		}
		room -= size
		b.size += size
		m.readAhead.unsettled += size
		b.ordinals = append(b.ordinals, in.chunk.First+record.Ordinal(in.next))
		if r.Partition == record.AnyPartition {
			t.stickyBytes += size
		}
	}
	return noObstacle
}

// makeRoom leaves p with an open batch that r fits in. size is what r would take
// in the one that is open now.
func (m *machine) makeRoom(p *partition, r *record.Record, size int) obstacle {
	if b := p.open; b != nil {
		if need := len(b.Bytes) + size; need <= p.topic.batchLimit {
			var ok bool
			if b.Bytes, ok = m.pool.grow(b.Bytes, need); ok {
				return noObstacle
			}
			return noMemory
		}
		m.close(b)
		m.intake.closed++
	}
	if m.backlogged(p) {
		return backlog
	}

	need := wire.MaxSize(r)
	if m.pool.used+p.lastSize <= m.pool.limit/2 {
		need = max(need, p.lastSize) // spares the copies of growing again
	}
	buf, ok := m.pool.grow(nil, need)
	if !ok {
		if buf, ok = m.pool.grow(nil, wire.MaxSize(r)); !ok {
			return noMemory
		}
	}
	p.open = &batch{partition: p, ordinals: m.pool.takeOrdinals(), created: m.now, readyAt: m.now + m.Linger, ackedBefore: m.readAhead.acked}
	p.open.Bytes = buf[:wire.HeaderSize]
	p.queue = append(p.queue, p.open)
	if !p.listed {
		p.listed = true
		m.active = append(m.active, p)
	}
	m.unansweredSince = min(m.unansweredSince, m.now)
	return noObstacle
}

// backlogged reports whether p has enough closed batches to keep the
// compressors and the socket busy, and is still moving.
func (m *machine) backlogged(p *partition) bool {
	head := p.head()
	if head == nil {
		return false
	}
	enough := 2 + m.Compressors
	if m.pool.used > m.pool.limit/4 {
		enough = 1 + m.Compressors/len(m.active) // the other partitions have plenty
	}
	return len(p.queue)-p.inFlight >= enough && !m.reached(head.created+paceWindow)
}

// waitForMemory handles a record that finds buffer.memory full, and reports whether
// that changed anything.
func (m *machine) waitForMemory() bool {
	in := &m.intake
	in.blockedSince = min(in.blockedSince, m.now)
	if !m.reached(in.blockedSince + m.MaxBlock) {
		return m.hurry()
	}
	end := len(in.chunk.Records)
	if m.KeepGoing {
		end = in.next + 1
	}
	m.hurry()
	cause := problem.New(problem.Expired, "buffer.memory (%d bytes) stayed full for max.block.ms (%v)", m.BufferMemory, m.MaxBlock).Blaming(problem.MaxBlock)
	if m.txn != nil {
		m.stopSending(cause)
	}
	m.failIntake(end, cause)
	return true
}

// failIntake fails the offered records before end, which no batch has taken.
func (m *machine) failIntake(end int, cause *problem.Error) {
	in := &m.intake
	ordinal := make([]record.Ordinal, 1)
	for ; in.next < end; in.next++ {
		if r := &in.chunk.Records[in.next]; r.Fate == record.Live {
			ordinal[0] = in.chunk.First + record.Ordinal(in.next)
			m.listener.Settle(failure(r.Topic, r.Partition, ordinal, cause))
		}
	}
	in.blockedSince = never
	if end == len(in.chunk.Records) {
		in.chunk = nil
	}
}
