package cmd

import (
	"github.com/spf13/pflag"

	"kfeed/internal/expression"
	"kfeed/internal/intercept"
)

// stageFlags choose the interceptors.
type stageFlags struct {
	filters []string
	stamp   bool
}

func (f *stageFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.filters, "filter", nil, "send only records for which `EXPR` is true, as in 'json.total > 100'")
	flags.BoolVar(&f.stamp, "stamp", false, "add the headers kfeed.source and kfeed.line")
}

func (f *stageFlags) options(keyed bool) (intercept.Options, error) {
	filter, err := compileFlag("--filter", f.filters, expression.Filter, keyed)
	return intercept.Options{Filter: filter, Stamp: f.stamp}, err
}

// compileFlag returns nil if the flag was not given. A second expression is
// refused, where pflag would drop the first.
func compileFlag(flag string, sources []string, purpose expression.Purpose, keyed bool) (*expression.Program, error) {
	var refusals refusals
	if len(sources) == 1 {
		program, err := expression.Compile(sources[0], purpose)
		if err != nil {
			return nil, err
		}
		refusals.add(program.NamesKey() && !keyed, flag+" reads key, but the records have no keys", keySourcesHint+"; a field of the value is json.NAME")
		return program, refusals.err()
	}
	refusals.add(len(sources) > 1, flag+" was given more than once", "write one expression; && and || join conditions")
	return nil, refusals.err()
}
