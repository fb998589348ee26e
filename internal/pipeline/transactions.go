package pipeline

import (
	"context"
	"encoding/hex"
	"errors"
	"time"

	"kfeed/internal/cluster"
	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/resume"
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

// claimTransactions fences any earlier run, and only then learns how far that
// came. A dry run looks, and fences nobody.
func (r *run) claimTransactions() (transactor *cluster.Transactor, err *problem.Error) {
	t, ctx := r.Transactions, r.interrupted
	if r.Offline {
		if t.Resume != nil || t.Group != "" {
			r.Console.Warnf("with no cluster, the dry run cannot know what earlier runs have sent, and takes the whole input")
		}
		return nil, nil
	}
	// A mistyped topic must not fence a run that is going well.
	var target cluster.Topic
	if r.Topic == "" || t.Restart {
		err = r.client.Reach(ctx)
	} else {
		target, _, err = r.findTopic(ctx, r.Topic)
	}
	store := resume.Store{Job: t.Resume, Client: r.client, Console: r.Console, Brokers: r.Config.Brokers}
	if err == nil && t.Resume != nil {
		r.positions, err = store.Open(ctx, !r.DryRun)
	}
	if err == nil && !r.DryRun {
		transactor, err = r.client.ClaimTransactions(ctx, t.ID, t.Timeout)
	}
	if err == nil && t.Resume != nil && !t.Restart {
		err = r.loadPosition(ctx, &store, target)
	}
	if err == nil && t.Group != "" {
		r.groupOffsets, err = r.client.CommittedOffsets(ctx, t.Group)
	}
	return transactor, err
}

func (r *run) loadPosition(ctx context.Context, store *resume.Store, target cluster.Topic) *problem.Error {
	var topicID string
	if target.ID.Known() {
		topicID = hex.EncodeToString(target.ID[:])
	}
	r.position = store.Job.Start(r.Topic, topicID)
	if len(r.positions.Partitions) == 0 {
		return nil
	}
	stored, err := store.Read(ctx)
	if stored == nil || err != nil {
		return err
	}
	if r.position, err = store.Job.Continue(r.position, stored); err == nil {
		r.taken = r.position.Taken
		r.Console.Notef("job %q goes on after record %d", store.Job.Name, r.position.Records)
	}
	return err
}

// restart forgets the job's position, in a transaction of its own.
func (r *run) restart() (Result, error) {
	defer r.sink.Close()
	context.AfterFunc(r.interrupted, func() { r.sink.Abandon(problem.New(problem.Expired, "interrupted")) })
	r.committer.writePosition(nil)
	if r.committer.producer.EndTransaction(nil).Cause != nil {
		return Result{}, r.ending.snapshot().unreported[0]
	}
	r.Console.Notef("job %q starts from its first record when it is next run", r.Transactions.Resume.Name)
	return Result{}, nil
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
		r.fail(problem.New(problem.Input, "the last line has no line end, so it may be half written").At(record.Place(source, line)).
			WithHint("add --complete to send it, or --growing to leave it for the next run"))
	}
	return false
}

// leavesCutRecord reports whether err is only the end of a growing file, inside a
// quoted cell or a JSON value.
func (r *run) leavesCutRecord(err error) bool {
	if r.Transactions == nil || r.Transactions.LastLine != Growing || !errors.Is(err, input.ErrCutShort) {
		return false
	}
	r.Console.Notef("%v; it is left for the next run", err)
	r.reachEnd()
	return true
}
