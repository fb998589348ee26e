package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/dryrun"
	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/report"
	"kfeed/internal/resume"
)

type run struct {
	Job
	reader *input.Reader
	client *cluster.Client
	sink   sink
	ledger *report.Ledger

	// reading ends when no more input is to be taken, for whatever reason.
	reading     context.Context
	stopReading context.CancelFunc
	// interrupted ends at the first signal. forced ends at the second or at the
	// close timeout, with a problem as its cause.
	interrupted, forced context.Context
	interrupt           context.CancelFunc
	force               context.CancelCauseFunc
	signalProbes        chan chan struct{}

	// gate is held while a chunk is entered and appended. The goroutine that
	// feeds may be stuck in a read for ever; closing the gate disowns it.
	gate   sync.Mutex
	closed bool
	// committer is nil unless records are sent in transactions.
	committer *committer

	// These say what earlier runs have committed. tracker is nil without --resume.
	tracker      *resume.Tracker
	resumeFrom   resume.Progress
	groupOffsets cluster.GroupOffsets

	// These belong to the goroutine that feeds.
	taken           int64 // records that count against the limit
	topics          map[string]*topic
	target          *foundTopic // the command line's, once it is known
	missingTopics   int
	partitionsEarly bool          // the stages choose them
	origins         *originKeeper // nil without --commit-group

	failed       atomic.Int64
	exhausted    atomic.Bool  // the whole input was read
	endedAt      time.Time    // is set before exhausted, if a stream has ended
	read         atomic.Int64 // records, as --skip counts them
	missedExpect atomic.Bool
	advised      atomic.Bool // the problem that stopped the run says how to go on
	ending       ending
}

// Run does the job. It returns an error only for what it has not reported: a
// failure at start-up, before any record was read.
func Run(job Job) (Result, error) {
	started := time.Now()
	r := &run{Job: job, topics: map[string]*topic{}, signalProbes: make(chan chan struct{})}
	r.forced, r.force = context.WithCancelCause(context.Background())
	defer r.force(nil)
	r.interrupted, r.interrupt = context.WithCancel(r.forced)
	r.reading, r.stopReading = context.WithCancel(r.interrupted)
	go r.watchSignals()

	restarting := job.Transactions != nil && job.Transactions.Restart
	if !restarting {
		if err := r.openInput(); err != nil {
			return r.failedStart(err)
		}
		defer r.reader.Close()
	}
	var err error
	if r.client, err = unlessInterrupted(r.interrupted, r.newClient); err != nil {
		return r.failedStart(err)
	}
	defer r.client.Close()
	if err := r.start(); err != nil {
		return r.failedStart(err)
	}

	if restarting {
		return r.restart()
	}

	r.ledger = report.NewLedger(r.reportOptions())
	go r.feed()
	r.supervise()
	return r.conclude(started), nil
}

// newClient reads the files of the credentials, which may be pipes.
func (r *run) newClient() (*cluster.Client, error) {
	return cluster.New(ClusterOptions(r.Config, r.Console))
}

func (r *run) openInput() (err error) {
	limit, setting := RecordLimit(r.Config)
	r.Input.Topic, r.Input.MaxRecordSize, r.Input.MaxRecordSetting = r.Topic, limit, string(setting)
	if !r.Config.Explicit(config.ValueFormat) {
		r.Input.Warn = r.Console.Warning
	}
	r.reader, err = unlessInterrupted(r.interrupted, func() (*input.Reader, error) { return input.Open(r.Paths, r.Stdin, r.Input) })
	if err == nil && r.reader.Terminal() && !r.Policy.Chosen {
		r.Policy = Continue // a typing slip is no reason to start again
	}
	return err
}

func (r *run) reportOptions() report.Options {
	options := r.Report
	options.Console, options.Skip = r.Console, r.Window.Skip
	options.Stop = report.Stop{Hurried: r.interrupted, Overdue: r.forced}
	if r.committer != nil {
		options.Transactional, options.TransactionTimeout = true, r.Transactions.Timeout
	}
	size, known := r.reader.Size()
	switch {
	case r.reader.Terminal():
		options.Input, options.EveryFailure = report.Typed, true
		r.Console.Notef("type one record a line; Ctrl-D ends")
	case known:
		options.Input = report.Files
	default:
		size = 0
	}
	options.Progress = func() (int64, int64) { return r.reader.Consumed(), size }
	options.OnWriteError = func(err error) {
		if errors.Is(err, report.ErrOutputClosed) {
			r.outputClosed()
		} else {
			r.fail(problem.From(err))
		}
	}
	return options
}

// conclude settles the totals, and only then waits for stdout.
func (r *run) conclude(started time.Time) Result {
	r.sink.Close()
	result := Result{Totals: r.ledger.Close(), Retries: r.sink.Retries(), WireBytes: r.client.WireBytes()}
	elapsed := time.Since(started)
	_, _ = r.ledger.WaitForReceipts(r.interrupted, r.forced) // OnWriteError has had the error

	if r.exhausted.Load() && !r.endedAt.IsZero() {
		r.awaitSignal(r.endedAt)
	}
	end := r.ending.snapshot()
	r.diagnoseJob(&end, result.Totals.Kinds)
	result.Totals.RejectedEarlier = r.resumeFrom.Rejected
	if end.lost {
		t := &result.Totals
		t.ResumeSkip, t.ResumeDuplicates = r.Window.Skip, t.Acked+t.Unknown
	}
	for _, p := range end.unreported {
		r.Console.Error(p)
	}
	if skip := r.Window.Skip; r.exhausted.Load() && skip > r.resumeFrom.Records && result.Totals.Read == result.Totals.Skipped {
		r.Console.Warnf("--skip %d left nothing to send", skip)
	}
	if r.origins != nil {
		r.origins.reportDone(result.Totals)
	}
	// A script that took a signal's code for an abort would load everything twice.
	if c := r.committer; c != nil && r.Transactions.atomic() && c.last == record.Acked {
		end.signal = 0
	}
	result.Signal = end.signal
	result.Kinds = end.kinds
	if !r.DryRun {
		result.Kinds = append(slices.DeleteFunc(slices.Clone(result.Totals.Kinds), r.Policy.forgives), end.kinds...)
	}
	ending := report.Ending{Elapsed: elapsed, Brokers: r.Config.Brokers, Causes: result.Kinds, Limit: r.Window.Limit}
	// A group's offsets hold for envelopes in any order.
	if _, onlyFiles := r.reader.Size(); !onlyFiles && r.origins == nil {
		ending.Piped = true
	}
	if plan, ok := r.sink.(*dryrun.Plan); ok {
		ending.DryRun, ending.HotKeys = true, plan.HotKeys()
	} else {
		ending.Incomplete = !end.lost && !r.reader.Terminal() && (!r.exhausted.Load() || len(result.Kinds) > 0 && result.Totals.Failed+result.Totals.Unknown > 0)
	}
	if c := r.committer; c != nil {
		ending.Commits, ending.Aborted = c.ended[record.Acked], c.ended[record.Failed] > 0
		ending.Resumable = r.Transactions.Resume != nil || r.Transactions.Group != ""
		// Where the input is refused as changed, the same command will be too.
		refused := ending.Resumable && r.read.Load() < r.resumeFrom.Records && end.signal == 0
		ending.Incomplete = ending.Incomplete && !refused && !r.advised.Load()
	}
	r.ledger.Conclude(ending)
	return result
}
