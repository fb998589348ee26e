package cmd

import (
	"cmp"
	"errors"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"kfeed/internal/bench"
	"kfeed/internal/pipeline"
	"kfeed/internal/problem"
	"kfeed/internal/source/generated"
)

func (a *app) newBenchCommand() *cobra.Command {
	var f benchFlags
	command := &cobra.Command{
		Use:   "bench TOPIC [FILE]",
		Short: "Compare profiles and codecs on your data and cluster",
		Long: `Send the file, or generated records, once to warm up and then once for each
profile and codec. Print what each achieved, and the flags of the best safe one.
--profile or -z fixes that choice. The records stay: use a topic nobody reads.`,
		Example: `  kfeed bench demo --sandbox
  kfeed bench scratch orders.jsonl --key-field id -b broker:9092 --create-topic
  kfeed bench scratch --records 50000 --record-size 1KiB -z zstd --json`,
		RunE: func(_ *cobra.Command, args []string) error { return a.bench(&f, args) },
	}
	f.addFlags(command)
	return command
}

func (a *app) bench(f *benchFlags, args []string) error {
	series, err := a.newSeries(f, args)
	if err != nil {
		return err
	}
	if series.Job.Config, err = a.askPassword(series.Job.Config); err != nil {
		return err
	}
	outcome, err := a.runSeries(f, series)
	if err != nil {
		return err
	}
	code := codeForRun(pipeline.Result{Kinds: outcome.Kinds, Signal: outcome.Signal})
	if f.json {
		err = a.printJSON(newBenchJSON(series.Job.Topic, outcome, code))
	} else if len(outcome.Trials) > 0 && outcome.Trials[0].Status != bench.NotRun {
		err = a.printSheet(a.benchSheet(outcome, series.Generated()))
	}
	switch {
	case errors.Is(err, syscall.EPIPE) && code == exitOK:
		code = exitSignalBase + int(syscall.SIGPIPE)
	case err != nil:
		a.console.Error(problem.From(err))
		code = codeFor(append(outcome.Kinds, problem.Output))
	}
	return exitCode(code)
}

func (a *app) runSeries(f *benchFlags, series bench.Series) (bench.Outcome, error) {
	series.Env.Signals = a.stopSignals()
	if series.Generated() {
		if fileType(a.stdin) == os.ModeNamedPipe {
			a.console.Warnf("stdin is not read; to measure your own records, give a file")
		}
		series.Job.Source = generated.New(f.records, int64(f.recordSize))
	}
	if f.target.sandbox {
		stop, err := a.aimAtSandbox(&series.Job)
		if err != nil {
			return bench.Outcome{}, err
		}
		defer stop()
		a.console.Notef("sandbox: a throwaway cluster in this process; its figures say little of Kafka")
	}
	return series.Run(), nil
}

func (a *app) newSeries(f *benchFlags, args []string) (bench.Series, error) {
	if len(args) == 0 && !f.set.Changed("topic") {
		return bench.Series{}, problem.New(problem.Usage, "no topic was given").WithHint("run it as 'kfeed bench TOPIC [FILE]'")
	}
	if err := f.checkSettings(); err != nil {
		return bench.Series{}, err
	}
	job, err := a.newJob(&f.produceFlags, args)
	series := bench.Series{Job: job.Plan, Partition: f.route.options, Path: cmp.Or(job.Paths...)}
	series.Env = pipeline.Environment{Stdin: a.stdin, Console: a.console}
	if err := errors.Join(f.check(&job, a.stdin), err); err != nil {
		return series, err
	}
	plan, duplicates, err := bench.Plan(job.Config)
	if err == nil && series.Generated() {
		err = f.checkRecordSize(&job, plan[0])
	}
	if err != nil {
		return series, err
	}
	for _, profile := range duplicates {
		a.console.Notef("%s is left out: your settings make it the same as %s", profile, plan[0].Profile)
	}
	series.Plan = plan
	return series, nil
}
