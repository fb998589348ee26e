package cmd

import (
	"math"

	"kfeed/internal/plan"
	stopping "kfeed/internal/stop"

	"github.com/spf13/pflag"
)

type onError uint8

const (
	stopOnError onError = iota
	continueOnError
)

// policyFlags say which records a run takes, and what it does when one fails.
type policyFlags struct {
	set *pflag.FlagSet

	onError   onError
	maxErrors int64
	window    plan.Window
	rate      float64
}

func (f *policyFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.Int64Var(&f.window.Skip, "skip", 0, "pass over the first `N` records")
	flags.Int64VarP(&f.window.Limit, "limit", "c", 0, "stop after `N` records")
	flags.Float64Var(&f.rate, "rate", 0, "send at most `N` records a second")
	flags.Var(newChoice(&f.onError, "stop", "continue"), "on-error", "the `ACTION` to take when a record is rejected: stop or continue")
	flags.Int64Var(&f.maxErrors, "max-errors", 0, "carry on past `N` failed records, and stop at the next")
}

func (f *policyFlags) apply(job *draft) error {
	var refusals refusals
	given := f.set.Changed
	job.Window = f.window
	switch {
	case given("max-errors"):
		job.Policy.MaxErrors = f.maxErrors
	case f.onError == continueOnError:
		job.Policy.MaxErrors = stopping.Unlimited
	}
	job.Policy.ReadsAll = job.DryRun
	job.Policy.Chosen = given("on-error") || given("max-errors")

	if given("rate") {
		valid := f.rate > 0 && !math.IsInf(f.rate, 1)
		refusals.add(!valid, "--rate must be a number above 0", "leave it out to send as fast as possible")
		if valid && !job.DryRun {
			job.Rate = f.rate
		}
	}

	refusals.add(f.window.Skip < 0, "--skip cannot be negative", "give the number of records to pass over")
	refusals.add(given("limit") && f.window.Limit < 1, "--limit must be at least 1", "leave it out to send everything")
	refusals.add(f.maxErrors < 0, "--max-errors cannot be negative", "for no limit, use --on-error continue in its place")
	refusals.add(given("on-error") && f.onError == stopOnError && f.maxErrors > 0,
		"--max-errors cannot act: --on-error stop ends the run at the first failure", "leave out --on-error")
	refusals.add(job.Sync && given("linger"), "--linger cannot act: --sync sends each record at once", "give one of them")
	return refusals.err()
}
