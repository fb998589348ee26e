package cmd

import (
	"cmp"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"kfeed/internal/cluster"
	"kfeed/internal/commit"
	"kfeed/internal/config"
	"kfeed/internal/input"
	"kfeed/internal/job"
	"kfeed/internal/plan"
	"kfeed/internal/problem"
	"kfeed/internal/source/stream"
)

const (
	defaultCommitInterval = time.Second
	maxJobName            = 1000
)

// transactionFlags say what commits together.
type transactionFlags struct {
	set *pflag.FlagSet

	atomic, restart, complete, growing bool
	every, name, positionTopic, group  string
	expect                             int64
}

func (f *transactionFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.BoolVar(&f.atomic, "atomic", false, "commit the whole input, or none of it")
	flags.Int64Var(&f.expect, "expect", 0, "fail, and abort, unless the input has exactly `N` records")
	flags.StringVar(&f.every, "commit-every", "", "commit after `N` records, or after a time such as 5s")
	flags.StringVar(&f.name, "resume", "", "send each record of the job `NAME` exactly once, however often it is run")
	flags.StringVar(&f.positionTopic, "position-topic", job.DefaultTopic, "keep the position of --resume in `TOPIC`")
	flags.BoolVar(&f.restart, "restart", false, "forget the position of --resume, and exit")
	flags.BoolVar(&f.complete, "complete", false, "with --resume, send a last line that has no line end")
	flags.BoolVar(&f.growing, "growing", false, "with --resume, leave such a line for the next run")
	flags.StringVar(&f.group, "commit-group", "", "commit the envelopes' offsets to the consumer `GROUP`, with their records")
}

// apply completes a job whose input and policy are set.
func (f *transactionFlags) apply(d *draft) error {
	given, cfg := f.set.Changed, d.Config
	refusals := f.strays()
	if given("expect") {
		d.Window.Expect = &f.expect
	}
	// An ID in a file serves other programs too, and only names ours.
	idStarts := cfg.TransactionalID != "" && cfg.Origin(config.TransactionalID).Source >= config.FromVariable
	if !f.atomic && !idStarts && !given("commit-every") && !given("resume") && !given("commit-group") {
		refusals.add(given("transaction-timeout"), "--transaction-timeout cannot act: there is no transaction", "add --atomic, --commit-every or --resume")
		return refusals.err()
	}

	t := &plan.Transactions{Commit: commit.Policy{Timeout: cfg.TransactionTimeout, GroupsRecords: f.group != ""}, Group: f.group, Restart: f.restart}
	d.Transactions, d.Extract.KeepOrigins = t, given("commit-group")
	t.ID = cmp.Or(cfg.TransactionalID, f.defaultID())
	switch {
	case given("commit-every"):
		refusals.invalid("--commit-every", f.every, parseEvery(f.every, t), "give a number of records, or a time such as 5s")
		refusals.add(t.Commit.Every >= t.Commit.Timeout, "--commit-every is not within the transaction's timeout: "+cfg.Describe(config.TransactionTimeout),
			"commit sooner, or raise --transaction-timeout")
	case !f.atomic && (given("resume") || given("commit-group")):
		t.Commit.Every = min(defaultCommitInterval, t.Commit.Timeout/2)
	default:
		refusals.add(d.Policy.MaxErrors > 0, "all or nothing cannot carry on past a failed record", "leave out --on-error and --max-errors, or commit in parts with --commit-every and no --atomic")
		d.Policy.Chosen = true
	}
	var topicErr error
	if given("resume") {
		t.Job = &job.Job{Name: f.name, PositionTopic: f.positionTopic, Limit: d.Window.Limit}
		t.Job.Options, t.Job.FixedOptions, t.Job.NotedOptions = recordOptions(f.set, cfg), fixedOptions(f.set, d), notedOptions(f.set, d)
		topicErr = cluster.CheckTopicName(f.positionTopic, problem.Usage)
	}
	if f.complete {
		d.LastLine = stream.Complete
	} else if f.growing {
		d.LastLine = stream.Growing
	}
	refusals.add(!cfg.Idempotence && cfg.TransactionalID == "", "transactions need idempotence, and "+cfg.Describe(config.Idempotence), "use --acks all with retries, and leave idempotence on")
	refusals.add(given("commit-group") && d.Input.Format != input.Envelope, "--commit-group needs envelopes, which say where each record came from", "add --format envelope")
	refusals.add(f.restart && d.DryRun, "--restart cannot act in a dry run", "give one of them")
	return errors.Join(topicErr, refusals.err())
}

// strays finds the flags that are wrong whatever the job.
func (f *transactionFlags) strays() (refusals refusals) {
	given := f.set.Changed
	for _, name := range []string{"position-topic", "restart", "complete", "growing"} {
		refusals.add(given(name) && !given("resume"), "--"+name+" cannot act without --resume", "add --resume NAME")
	}
	for _, flag := range []string{"resume", "commit-group"} {
		name := f.set.Lookup(flag).Value.String()
		refusals.add(given(flag) && (name == "" || len(name) > maxJobName || strings.HasPrefix(name, "-")),
			"--"+flag+" needs a name of 1 to 1000 bytes that does not start with -", "give one, as in --"+flag+" export-0312")
	}
	refusals.add(f.expect < 0, "--expect cannot be negative", "give the number of records")
	refusals.add(given("expect") && given("limit"), "--expect cannot act: --limit ends the input before it is counted", "give one of them")
	refusals.add(f.complete && f.growing, "--complete and --growing contradict each other", "give one of them")
	refusals.add(f.atomic && given("commit-every"), "--atomic and --commit-every contradict each other", "give one of them")
	refusals.add(given("resume") && given("commit-group"), "--resume and --commit-group both say where to go on from", "give one of them")
	for _, name := range []string{"skip", "limit"} {
		refusals.add(given("commit-group") && given(name), "--"+name+" could part the results of one source record under --commit-group", "choose the records upstream")
	}
	return refusals
}

// defaultID is the same for every run of a job, so that each fences the last.
func (f *transactionFlags) defaultID() string {
	switch {
	case f.name != "":
		return "kfeed-" + f.name
	case f.group != "":
		return "kfeed-group-" + f.group
	default:
		return "kfeed-" + rand.Text()
	}
}

func parseEvery(text string, t *plan.Transactions) (err error) {
	if t.Commit.EveryRecords, err = strconv.ParseInt(text, 10, 64); err != nil {
		t.Commit.EveryRecords = 0
		t.Commit.Every, err = time.ParseDuration(text)
	}
	if err != nil || t.Commit.EveryRecords <= 0 && t.Commit.Every <= 0 {
		return errors.New("it is no count or time above 0")
	}
	return nil
}
