package pipeline

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/record"
)

const (
	// idleCommit is how long a transaction that counts records waits for more.
	idleCommit = time.Second
	// positionOrdinal marks the record of a position, which has no receipt.
	positionOrdinal record.Ordinal = -1
)

// A committer ends the run's transactions. A commit is a barrier between chunks,
// so all but pending belongs to whoever holds the run's gate.
type committer struct {
	*run
	producer *produce.Producer
	timer    *time.Timer

	// pending counts the receipts of the open transaction.
	pending atomic.Int64
	// opened is zero until the transaction has consumed something.
	opened, lastFed time.Time
	offsets         map[cluster.TopicPartition]int64
	// unfinished says that what follows may belong with the last record.
	unfinished bool

	// ended counts the transactions that held anything, by status.
	ended [record.Unknown + 1]int64
	// last is the status of the last transaction.
	last record.Status
}

func (r *run) newCommitter(producer *produce.Producer) *committer {
	c := &committer{run: r, producer: producer, offsets: map[cluster.TopicPartition]int64{}, last: record.Acked}
	c.timer = time.AfterFunc(produce.Forever, c.onTimer)
	if r.tracker != nil {
		producer.AddTopic(r.tracker.PositionTopic())
	}
	if r.Transactions.atomic() && !r.Transactions.Restart {
		context.AfterFunc(r.interrupted, func() { producer.Abort(produce.ErrAborted) })
	}
	return c
}

// room returns how many of the records the open transaction takes.
func (c *committer) room(records []record.Record) int {
	// No commit can come in the middle of a piece, so on a slow cluster it is small.
	if !c.Transactions.atomic() {
		records = records[:record.CountWithin(records, c.producer.ReadAhead()/4)]
	}
	if every := c.Transactions.EveryRecords; every > 0 {
		left := every - c.pending.Load()
		for i := range records {
			if records[i].Fate.HasReceipt() {
				if left--; left <= 0 {
					return i + 1
				}
			}
		}
	}
	return len(records)
}

// consume notes that the job is done with the first n records of an appended
// chunk, and commits if that is due.
func (c *committer) consume(chunk *record.Chunk, n int, unfinished bool) {
	var receipts int64
	for i := range chunk.Records {
		if chunk.Records[i].Fate.HasReceipt() {
			receipts++
		}
	}
	c.pending.Add(receipts)
	c.unfinished = unfinished
	if c.tracker != nil {
		c.tracker.Advance(chunk, n)
	}
	for _, origin := range chunk.Origins[:min(n, len(chunk.Origins))] {
		if at := (cluster.TopicPartition{Topic: origin.Topic, Partition: origin.Partition}); at.Topic != "" && origin.Offset >= c.groupOffsets.Offsets[at] {
			c.offsets[at] = origin.Offset + 1
		}
	}
	if receipts == 0 && !c.hasMoved() {
		return
	}
	if c.lastFed = time.Now(); c.opened.IsZero() {
		c.opened = c.lastFed
		c.timer.Reset(time.Until(c.due()))
	}
	if c.reading.Err() == nil {
		c.commitIfDue()
	}
}

// hasMoved reports whether there is a position or an offset to store.
func (c *committer) hasMoved() bool {
	return c.tracker != nil && c.tracker.Moved() || len(c.offsets) > 0
}

// due is when the open transaction is to be committed or, if it is the only one,
// warned of.
func (c *committer) due() time.Time {
	switch t := c.Transactions; {
	case t.atomic():
		return c.opened.Add(t.Timeout * 3 / 4)
	case t.Every > 0:
		return c.opened.Add(t.Every)
	default:
		return c.opened.Add(min(c.lastFed.Sub(c.opened)+idleCommit, t.Timeout/2))
	}
}

func (c *committer) onTimer() {
	if t := c.Transactions; t.atomic() {
		c.Console.Warning(problem.New(problem.Expired, "the transaction is near its timeout of %v, at which the cluster aborts it", t.Timeout).
			WithHint("raise --transaction-timeout, or commit in parts, with --commit-every in place of --atomic"))
		return
	}
	c.gate.Lock()
	defer c.gate.Unlock()
	if c.reading.Err() != nil || c.opened.IsZero() {
		return
	}
	if c.commitIfDue(); !c.opened.IsZero() && !c.unfinished {
		c.timer.Reset(time.Until(c.due()))
	}
}

func (c *committer) commitIfDue() {
	t := c.Transactions
	if !t.atomic() && !c.unfinished && (t.EveryRecords > 0 && c.pending.Load() >= t.EveryRecords || !time.Now().Before(c.due())) {
		c.end(false)
	}
}

// finish ends the last transaction, once reading has.
func (c *committer) finish() {
	c.timer.Stop()
	if c.last != record.Acked {
		return
	}
	// A dead upstream looks like the end of the input, until its signal gets here.
	if c.Transactions.atomic() && c.exhausted.Load() {
		c.producer.Hurry()
		c.awaitSignal(c.endedAt.Add(signalLag))
	}
	troubled := len(c.ending.snapshot().kinds) > 0
	switch {
	case c.unfinished && !c.exhausted.Load() && c.Transactions.Group != "", c.missedExpect.Load(),
		c.Transactions.atomic() && (troubled || c.interrupted.Err() != nil),
		// The record that stopped the run may share its source with those before.
		c.Transactions.Group != "" && troubled:
		c.producer.Abort(produce.ErrAborted)
	}
	c.end(true)
}

// end commits the open transaction, unless it is doomed.
func (c *committer) end(last bool) {
	var offsets *cluster.GroupOffsets
	if len(c.offsets) > 0 {
		offsets = &cluster.GroupOffsets{Group: c.Transactions.Group, Offsets: maps.Clone(c.offsets)}
	}
	moved := c.hasMoved()
	if c.tracker != nil {
		c.writePosition(last)
	}
	c.producer.Flush()
	if !c.ledger.Prepare(c.forced) {
		c.producer.Abort(produce.ErrAborted)
	}
	decision := c.producer.EndTransaction(offsets)
	c.ledger.Decide(decision.Status, decision.Cause)
	if c.tracker != nil {
		c.tracker.Decided(decision.Status)
	}
	if c.last = decision.Status; c.last != record.Acked {
		c.stopReading()
	}
	if c.pending.Load() > 0 || moved {
		c.ended[c.last]++
	}
	c.pending.Store(0)
	c.opened = time.Time{}
	clear(c.offsets)
}

// writePosition appends the job's record, if it has one to store.
func (c *committer) writePosition(last bool) {
	if position, ok := c.tracker.Record(last); ok {
		// Other jobs wait to read their positions for as long as ours is open.
		c.producer.Flush()
		c.producer.Append(&record.Chunk{First: positionOrdinal, Records: []record.Record{position}})
	}
}
