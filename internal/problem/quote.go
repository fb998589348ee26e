package problem

import (
	"fmt"
	"slices"
)

// A Quote is an argument of New that shows a part of the input. A run that drops or
// replaces fields prints Instead in its place, unless that is empty.
type Quote struct{ Text, Instead string }

func (q Quote) String() string { return q.Text }

// withoutQuotes formats a message that has quotes, and else returns "".
func withoutQuotes(format string, args []any) string {
	var safe []any
	for i, arg := range args {
		instead := ""
		switch arg := arg.(type) {
		case Quote:
			instead = arg.Instead
		case *Error:
			instead = arg.unquoted
		}
		if instead == "" {
			continue
		}
		if safe == nil {
			safe = slices.Clone(args)
		}
		safe[i] = &Error{Message: instead} // which suits %w too
	}
	if safe == nil {
		return ""
	}
	return fmt.Errorf(format, safe...).Error()
}

// HasQuotes reports whether the message shows a part of the input.
func (e *Error) HasQuotes() bool { return e.unquoted != "" }

// WithoutQuotes returns e with a message that shows no part of the input.
func (e *Error) WithoutQuotes() *Error {
	if e == nil || !e.HasQuotes() {
		return e
	}
	c := *e
	c.Message = e.unquoted
	return &c
}
