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

// invalid adds err, if there is one, as the fault of a flag's text.
func (r *refusals) invalid(flag, text string, err error, hint string) {
	if err != nil {
		*r = append(*r, problem.New(problem.Usage, "%s '%s': %w", flag, text, err).WithHint("%s", hint))
	}
}

func (r *refusals) err() error { return errors.Join(*r...) }
