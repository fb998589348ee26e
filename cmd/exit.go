package cmd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kfeed/internal/pipeline"
	"kfeed/internal/problem"
)

const (
	exitOK           = 0
	exitSomeRejected = 10
	exitSignalBase   = 128
)

// exitCodes gives each kind of problem its code. Of several problems, the one
// that comes first here decides.
var exitCodes = []struct {
	kind problem.Kind
	code int
}{
	{problem.Unknown, 7},
	{problem.Internal, 1},
	{problem.Output, 1},
	{problem.Usage, 2},
	{problem.Denied, 5},
	{problem.Unreachable, 4},
	{problem.Refused, 6},
	{problem.Expired, 9},
	{problem.Schema, 8},
	{problem.Input, 3},
}

// An exitCode is returned by a command that has already said what went wrong.
type exitCode int

func (c exitCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }

func codeFor(kinds []problem.Kind) int {
	for _, row := range exitCodes {
		if slices.Contains(kinds, row.kind) {
			return row.code
		}
	}
	return exitOK
}

func codeForRun(result pipeline.Result) int {
	switch {
	case len(result.Kinds) > 0:
		return codeFor(result.Kinds)
	case result.Signal != 0:
		return exitSignalBase + int(result.Signal)
	case result.Totals.Failed > 0:
		return exitSomeRejected
	default:
		return exitOK
	}
}

// fail reports every problem in err and returns the exit code.
func (a *app) fail(err error) int {
	var kinds []problem.Kind
	for _, p := range problem.Split(err) {
		a.console.Error(p)
		kinds = append(kinds, p.Kind)
	}
	return codeFor(kinds)
}

// usageProblem rewords a complaint of Cobra's, which may span several lines.
func usageProblem(command *cobra.Command, err error) *problem.Error {
	message, rest, _ := strings.Cut(err.Error(), "\n")
	p := problem.New(problem.Usage, "%s", message)
	if _, names, ok := strings.Cut(rest, "Did you mean this?"); ok {
		return p.WithHint("did you mean %s?", strings.Join(strings.Fields(names), " or "))
	}
	return p.WithHint("see '%s --help'", command.CommandPath())
}
