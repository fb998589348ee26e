package cmd

import (
	"errors"

	"kfeed/internal/problem"
)

// refusals collects what is wrong with a command line, to report it all at once.
type refusals []error

func (r *refusals) add(when bool, message, hint string) {
	if when {
		*r = append(*r, problem.New(problem.Usage, "%s", message).WithHint("%s", hint))
	}
}

func (r *refusals) err() error { return errors.Join(*r...) }
