package pipeline

import (
	"context"
	"time"

	"kfeed/internal/commit"
	"kfeed/internal/console"
	"kfeed/internal/job"
	"kfeed/internal/plan"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/record"
	"kfeed/internal/report"
	"kfeed/internal/stop"
)

// positionOrdinal marks the records of a position, which have no receipts.
const positionOrdinal record.Ordinal = -1 << 62

// A committer carries out the steps of the commit machine. It belongs to the
// goroutine that feeds, so a commit is a barrier between pieces of the input.
type committer struct {
	policy      commit.Policy
	machine     *commit.Machine
	producer    *produce.Producer
	checkpoints job.Checkpoints
	stopper     *stopper
	console     *console.Console
	ledger      *report.Ledger
	advise      func(*problem.Error) *problem.Error
	// nearTimeout is nil until a transaction that cannot be split has begun.
	nearTimeout *time.Timer
}

func newCommitter(p plan.Plan, producer *produce.Producer, checkpoints job.Checkpoints, s *stopper, out *console.Console) *committer {
	policy := p.Transactions.Commit
	context.AfterFunc(s.interrupted, func() {
		if policy.AllOrNothing() {
			producer.Abort(produce.ErrAborted) // at once, although the feeder may be waiting for the cluster
		}
	})
	return &committer{policy: policy, machine: commit.New(policy, checkpoints), producer: producer, checkpoints: checkpoints, stopper: s, console: out, advise: p.Advise}
}

func (c *committer) appended(piece *record.Chunk, done int, unfinished bool) {
	c.machine.Appended(time.Now(), piece, done, unfinished)
	if c.policy.AllOrNothing() && c.nearTimeout == nil && c.machine.Begun() {
		c.nearTimeout = time.AfterFunc(c.policy.Timeout*3/4, func() {
			c.console.Warning(c.advise(problem.New(problem.Expired, "the transaction is near its timeout of %v, at which the cluster aborts it", c.policy.Timeout).Blaming(problem.TransactionTimeout)))
		})
	}
}

// commitIfDue leaves the last transaction to finish, since more of the ending may
// yet be learned.
func (c *committer) commitIfDue() {
	if run := c.stopper.state(); run.Stage == stop.Reading {
		c.takeSteps(run)
	}
}

// finish ends the last transaction, once reading has.
func (c *committer) finish() {
	if c.nearTimeout != nil {
		c.nearTimeout.Stop()
	}
	c.takeSteps(c.stopper.state())
}

func (c *committer) takeSteps(run stop.State) {
	var checkpoint job.Checkpoint
	for ; ; run = c.stopper.state() {
		switch c.machine.Next(time.Now(), run) {
		case commit.None:
			return
		case commit.Flush:
			c.producer.Flush()
		case commit.StorePosition:
			checkpoint = c.checkpoints.Take(c.machine.Last())
			c.store(checkpoint)
		case commit.SaveDeadLetters:
			if !c.ledger.Prepare(c.stopper.abandoned) {
				c.machine.Doom()
			}
		case commit.Abort:
			c.producer.Abort(produce.ErrAborted)
		case commit.End:
			decision := c.producer.EndTransaction(checkpoint.Offsets)
			c.ledger.Decide(decision.Status, c.advise(decision.Cause))
			c.checkpoints.Decided(decision.Status)
			c.machine.Ended(decision.Status)
			c.stopper.tell(func(m *stop.Machine) { m.TransactionEnded(decision.Status) })
			return
		}
	}
}

func (c *committer) store(checkpoint job.Checkpoint) {
	c.producer.Append(&record.Chunk{First: positionOrdinal, Records: checkpoint.Records})
	c.producer.Hurry()
}
