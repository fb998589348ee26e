package cmd

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/input"
	"kfeed/internal/pipeline"
	"kfeed/internal/plan"
	"kfeed/internal/problem"
	"kfeed/internal/report"
	"kfeed/internal/source/stream"
)

// A draft is a plan that the flags are still filling in.
type draft struct {
	plan.Plan
	Paths    []string
	Input    input.Options
	LastLine stream.LastLine
}

type produceFlags struct {
	set     *pflag.FlagSet
	target  targetFlags
	format  formatFlags
	parts   partFlags
	stages  stageFlags
	schemas schemaFlags
	route   routeFlags
	policy  policyFlags
	commits transactionFlags
	results resultFlags
	sync    bool
}

func (a *app) newProduceCommand() *cobra.Command {
	var f produceFlags
	command := &cobra.Command{
		Use:   "produce TOPIC [FILE...]",
		Short: "Send records from files or stdin, with a receipt for each",
		Long: `Send each line of the files, or of stdin, as one record. Receipts go to stdout in
input order. The exit code is 0 only if every record was acknowledged.`,
		Example: `  echo hello | kfeed produce demo --sandbox
  tail -f app.log | kfeed produce logs -b broker:9092
  kfeed produce orders day-*.txt -K '\t' --profile high-throughput`,
		RunE: func(_ *cobra.Command, args []string) error { return a.produce(&f, args) },
	}
	f.set = command.Flags()
	f.set.SortFlags = false
	f.target.addFlags(f.set)
	f.format.addFlags(f.set)
	f.parts.addFlags(f.set)
	f.stages.addFlags(f.set)
	f.schemas.addFlags(f.set)
	f.route.addFlags(f.set)
	f.set.BoolVar(&f.sync, "sync", false, "wait for each record's result before reading the next")
	f.policy.addFlags(f.set)
	f.commits.addFlags(f.set)
	f.results.addFlags(f.set)
	addSettingsFlags(command)
	return command
}

func (a *app) produce(f *produceFlags, args []string) error {
	job, err := a.newJob(f, args)
	// The summary is started even for a run that cannot be, so that a script
	// never reads the last run's.
	env := pipeline.Environment{Stdin: a.stdin, Stdout: a.stdout, Console: a.console}
	named := f.namedFiles(&job, args)
	summary, summaryErr := report.CreateSummary(f.results.summary, named)
	if err = errors.Join(err, summaryErr, report.CheckReceipts(a.stdout, input.SourceNames(job.Paths))); err == nil {
		env.DeadLetters, err = report.OpenDeadLetters(f.results.deadLetter, named)
		defer env.DeadLetters.Close()
		if warning := env.DeadLetters.Warning(); warning != nil {
			a.console.Warning(warning)
		}
	}
	var result pipeline.Result
	if err == nil {
		result, err = a.runJob(job.Plan, env, f.target.sandbox)
	}
	if result.Signal != 0 {
		a.stop() // a closed stdout counts too
	}
	code := codeForRun(result)
	if err != nil {
		code = a.fail(err)
	}
	result.Totals.ResumeSkip = max(result.Totals.ResumeSkip, job.Window.Skip)
	summary.Heed(a.untilStopped(), a.console)
	if err := summary.Write(result.Totals, code, result.Retries); err != nil {
		a.console.Error(problem.From(err))
		code = codeFor(append(result.Kinds, problem.Output))
	}
	return exitCode(code)
}

// newJob reports every problem with the flags and settings at once.
func (a *app) newJob(f *produceFlags, args []string) (draft, error) {
	cfg, settingsErr := a.loadSettings(f.set, f.target.sandbox)
	job := draft{Plan: plan.Plan{Config: cfg, Sync: f.sync}}
	job.TopicsVary = f.parts.takesTopics()
	targetErr := f.target.apply(&job, args)
	var formatErr, partsErr, stagesErr, routeErr, resultsErr error
	job.Input, formatErr = f.format.options(job.Paths)
	f.parts.schemasReadTimes = schemasReadTimes(cfg)
	job.Extract, partsErr = f.parts.options(job.Paths, &job.Input)
	job.Extract.NullsMarked = job.Input.CSV.NullCell != nil
	job.Intercept, stagesErr = f.stages.options(hasKeys(f.set))
	use := schemaUse{keys: hasKeys(f.set), values: !job.Extract.Tombstone, inInput: inputHasSchema(&job), sandbox: f.target.sandbox}
	serdeErr := errors.Join(applyFormats(&job, f.set), f.schemas.apply(&job, use))
	job.Partition, routeErr = f.route.options(cfg)
	job.Report, resultsErr = f.results.options(cfg)
	policyErr := f.policy.apply(&job)
	commitsErr := f.commits.apply(&job)
	job.Report.Color = a.color
	job.Source = stream.Files{Paths: job.Paths, Input: job.Input, LastLine: job.LastLine, ExpectsText: !cfg.Explicit(config.ValueFormat)}
	return job, errors.Join(targetErr, formatErr, partsErr, stagesErr, serdeErr, routeErr, policyErr, commitsErr, resultsErr, settingsErr)
}

func (a *app) runJob(job plan.Plan, env pipeline.Environment, inSandbox bool) (pipeline.Result, error) {
	if !job.Offline {
		var err error
		if job.Config, err = a.askPassword(job.Config); err != nil {
			return pipeline.Result{}, err
		}
	}
	env.Signals = a.stopSignals()
	if inSandbox {
		stop, err := a.aimAtSandbox(&job)
		if err != nil {
			return pipeline.Result{}, err
		}
		defer stop()
		if !job.Offline {
			a.console.Notef("sandbox: sending to a throwaway cluster inside this process; nothing is kept")
		}
	}
	return pipeline.Run(job, env)
}
