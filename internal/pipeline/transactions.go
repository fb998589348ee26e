package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"kfeed/internal/cluster"
	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/report"
	"kfeed/internal/resume"
	"kfeed/internal/serde"
)

// Transactions say how a run is divided into transactions, and what each carries
// beside its records.
type Transactions struct {
	ID      string
	Timeout time.Duration
	// One ends after EveryRecords, or after Every. With neither, there is only one.
	EveryRecords int64
	Every        time.Duration

	// Resume, unless nil, has each carry the job's position. Restart only
	// forgets that position.
	Resume   *resume.Job
	Restart  bool
	LastLine LastLine
	// Group, unless empty, has each carry the offsets of the envelopes in it.
	Group string
}

func (t *Transactions) atomic() bool { return t.EveryRecords == 0 && t.Every == 0 }

// A LastLine is what a resumable job makes of a last line with no line end.
type LastLine uint8

// The ways to take it.
const (
	Doubtful LastLine = iota
	Complete
	Growing
)

// lookAtJob refuses a run that cannot continue its job, before anything is
// registered, created or fenced. It returns nil without --resume.
func (r *run) lookAtJob() (serde.History, *problem.Error) {
	t := r.Transactions
	if t == nil || t.Resume == nil {
		return nil, nil
	}
	r.tracker = t.Resume.Track(resume.Run{
		Topic: r.Topic, TransactionalID: t.ID, Timeout: t.Timeout, DryRun: r.DryRun, Restart: t.Restart,
		Client: r.client, Console: r.Console, Brokers: r.Config.Brokers,
	})
	if r.Offline {
		return nil, nil
	}
	if err := r.client.Reach(r.interrupted); err != nil {
		return nil, err
	}
	return r.tracker, r.tracker.Look(r.interrupted)
}

// claimTransactions fences any earlier run, and only then learns how far that
// came. A dry run looks, and fences nobody.
func (r *run) claimTransactions() (transactor *cluster.Transactor, err *problem.Error) {
	t, ctx := r.Transactions, r.interrupted
	if t.Group != "" {
		r.origins = &originKeeper{run: r, latest: map[cluster.TopicPartition]int64{}}
	}
	if r.Offline {
		if t.Resume != nil || t.Group != "" {
			r.Console.Warnf("with no cluster, the dry run cannot know what earlier runs have sent, and takes the whole input")
		}
		return nil, nil
	}
	// A mistyped topic must not fence a run that is going well.
	if r.Topic == "" || t.Restart {
		err = r.client.Reach(ctx)
	} else {
		var target foundTopic
		target.layout, target.exists, err = r.findTopic(ctx, r.Topic)
		r.target = &target
	}
	switch {
	case err != nil:
	case r.tracker != nil:
		transactor, err = r.tracker.Claim(ctx)
		r.resumeFrom = r.tracker.Earlier()
		r.taken = r.resumeFrom.Taken
	case !r.DryRun:
		transactor, err = r.client.ClaimTransactions(ctx, t.ID, t.Timeout)
	}
	if err == nil && t.Group != "" {
		r.groupOffsets, err = r.client.CommittedOffsets(ctx, t.Group)
	}
	return transactor, err
}

// restart forgets the job's position, in a transaction of its own.
func (r *run) restart() (Result, error) {
	defer r.sink.Close()
	context.AfterFunc(r.interrupted, func() { r.sink.Abandon(problem.New(problem.Expired, "interrupted")) })
	if err := r.tracker.Forget(r.interrupted, func() *problem.Error {
		r.committer.writePosition(true)
		if cause := r.committer.producer.EndTransaction(nil).Cause; cause != nil {
			return append(r.ending.snapshot().unreported, cause)[0]
		}
		return nil
	}); err != nil {
		return Result{}, err
	}
	return Result{}, nil
}

// leaveHintToJob drops the sender's advice on a topic that has gone, since it
// knows nothing of positions. diagnoseJob has better.
func (r *run) leaveHintToJob(outcome record.Outcome) record.Outcome {
	if r.tracker != nil && outcome.Err != nil && r.ending.snapshot().lost {
		outcome.Err = outcome.Err.WithHint("")
	}
	return outcome
}

// diagnoseJob adds to the reasons why a job failed that one of its topics has
// gone, with the only hint on how to go on.
func (r *run) diagnoseJob(end *reasons, ofRecords []problem.Kind) {
	byCluster := func(kind problem.Kind) bool {
		return kind == problem.Refused || kind == problem.Expired || kind == problem.Unknown
	}
	if r.tracker == nil || r.committer == nil || !slices.ContainsFunc(slices.Concat(end.kinds, ofRecords), byCluster) {
		return
	}
	gone, recordsLost := r.tracker.Diagnose(r.forced)
	if gone == nil {
		return
	}
	for i, p := range end.unreported {
		end.unreported[i] = p.WithHint("")
	}
	end.unreported, end.kinds, end.lost = append(end.unreported, gone), append(end.kinds, gone.Kind), recordsLost
	r.advised.Store(true)
}

// takesLastLine reports whether a record that only the end of the input has
// ended is to be sent.
func (r *run) takesLastLine(source string, line int64) bool {
	switch r.Transactions.LastLine {
	case Complete:
		return true
	case Growing:
		r.Console.Notef("%s has no line end yet, and is left for the next run", record.Place(source, line))
		r.reachEnd()
	case Doubtful:
		r.advised.Store(true)
		r.fail(problem.New(problem.Input, "the last line has no line end, so it may be half written").At(record.Place(source, line)).
			WithHint("add --complete to send it, or --growing to leave it for the next run"))
	}
	return false
}

// leavesCutRecord reports whether err is only the end of a growing file, inside a
// quoted cell or a JSON value that may yet become a record.
func (r *run) leavesCutRecord(err error) bool {
	cut, ok := errors.AsType[*input.CutShort](err)
	if r.Transactions == nil || r.Transactions.LastLine != Growing || !ok || cut.Oversize {
		return false
	}
	if cut.Lines > 1 {
		r.Console.Warning(problem.New(problem.Input, "%w; %s lines are held back for the next run", err, report.Grouped(cut.Lines)).
			WithHint("unless that record is still being written, mend it, then run the same command again"))
	} else {
		r.Console.Notef("%v; it is left for the next run", err)
	}
	r.reachEnd()
	return true
}
