package pipeline

import (
	"kfeed/internal/cluster"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/record"
	"kfeed/internal/stop"
)

// A sink gives each live record its outcome: a produce.Producer, the plan of a
// dry run, or a verify.Verifier.
type sink interface {
	AddTopic(cluster.Topic)
	Configure(topic string, config cluster.TopicConfig)
	Partitions(topic string) int32
	Append(*record.Chunk)
	Hurry()
	Flush()
	Finish()
	Abandon(*problem.Error)
	Stall() (produce.Stall, bool)
	Retries() int64
	BufferUsed() int
	Close()
}

// A listener takes the sink's news to the ledger, the console and the stop machine.
type listener struct{ run *run }

func (l listener) Settle(outcome record.Outcome) {
	if outcome.Ordinals[0] < 0 {
		return // a position; if it failed, Stopped has said why
	}
	if cause := outcome.Err; cause != nil {
		l.run.stopper.tell(func(m *stop.Machine) { m.Undelivered(cause, int64(len(outcome.Ordinals))) })
		outcome.Err = l.run.plan.Advise(cause)
		// The sender's advice on a topic that has gone knows nothing of positions.
		if l.run.history.job != nil && l.run.stopper.state().Lost {
			outcome.Err = cause.WithHint("")
		}
	} else if l.run.timetable != nil {
		l.run.timetable.delivered(outcome.Ordinals)
	}
	l.run.ledger.Settle(outcome)
}

func (l listener) Warn(p *problem.Error)            { l.run.env.Console.Warning(p) }
func (l listener) Trace(format string, args ...any) { l.run.env.Console.Debugf(format, args...) }
func (l listener) Lost(cause *problem.Error) {
	l.run.stopper.tell(func(m *stop.Machine) { m.Lost(cause) })
}
func (l listener) Stopped(cause *problem.Error) {
	l.run.stopper.tell(func(m *stop.Machine) { m.SenderHalted(cause) })
}
