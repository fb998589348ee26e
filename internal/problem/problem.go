// Package problem is the one shape of error that users see: what happened,
// what to do about it, and the kind that decides the exit code.
package problem

import (
	"errors"
	"fmt"
	"io"
)

// A Kind says who can mend a problem.
type Kind uint8

// The kinds of problem.
const (
	Internal    Kind = iota // a bug
	Output                  // a receipt, summary or dead-letter file could not be written
	Usage                   // bad flags or settings
	Input                   // a file or record that cannot be read, serialized or routed
	Unreachable             // no cluster or registry at start-up
	Denied                  // TLS, authentication or authorization
	Refused                 // the cluster refused a record, topic or partition
	Unknown                 // a record may or may not be in the log
	Schema                  // the registry lacks or refuses a schema
	Expired                 // out of time or retries, and certainly not in the log
	Aborted                 // taken back with its transaction, for a cause that is told apart
)

// A Setting is a property of the producer or the topic, or a variable, by its name.
type Setting string

// The settings that a problem may blame.
const (
	MaxBlock           Setting = "max.block.ms"
	Retries            Setting = "retries"
	DeliveryTimeout    Setting = "delivery.timeout.ms"
	TransactionalID    Setting = "transactional.id" // only its next holder learns how the commit ended
	TransactionTimeout Setting = "transaction.timeout.ms"
	GroupID            Setting = "group.id"
	MaxMessageBytes    Setting = "max.message.bytes"
	TimestampLimits    Setting = "message.timestamp.before.max.ms"
	TempDir            Setting = "TMPDIR"
)

// An Error is a problem put in the user's terms. It is immutable, so many
// records can share one.
type Error struct {
	Kind    Kind
	Message string
	Hint    string
	// Cause is equal for errors that differ only in their details, so that
	// they can be reported once with a count.
	Cause string
	// Retriable says that the same request may succeed if it is made again.
	Retriable bool
	// Place, unless empty, is the place that Message starts with.
	Place string
	// Source and Line, unless Source is empty, are where in the input the problem is.
	Source string
	Line   int64
	// Setting, unless empty, is at fault. It is set by code that knows no flags, for
	// code that does to word the hint.
	Setting Setting

	// unquoted is Message without its Quotes, if it has any.
	unquoted string
	lastWord bool
	wrapped  error
}

// New formats a problem as fmt.Errorf does. The format is its Cause.
func New(kind Kind, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: err.Error(), Cause: format, unquoted: withoutQuotes(format, args), wrapped: err}
}

// Retriable formats a failure that may pass. If it lasts, its kind is Unreachable.
func Retriable(format string, args ...any) *Error {
	p := New(Unreachable, format, args...)
	p.Retriable = true
	return p
}

// From returns the problem inside err. Any other error is a bug.
func From(err error) *Error {
	if p, ok := errors.AsType[*Error](err); ok {
		return p
	}
	return New(Internal, "%w", err)
}

// IsEOF reports whether err is the end of an input. A problem never is, though it may
// wrap the io.EOF of a connection or a decompressor.
func IsEOF(err error) bool {
	_, isProblem := errors.AsType[*Error](err)
	return !isProblem && errors.Is(err, io.EOF)
}

// Split returns the problems in err, which may have been built by errors.Join.
func Split(err error) []*Error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []*Error{From(err)}
	}
	var all []*Error
	for _, each := range joined.Unwrap() {
		all = append(all, Split(each)...)
	}
	return all
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.wrapped }

// WithHint returns a copy of e that says what to do.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// Blaming returns a copy of e that names the setting at fault.
func (e *Error) Blaming(setting Setting) *Error {
	c := *e
	c.Setting = setting
	return &c
}

// WithCause returns a copy of e that is counted under cause.
func (e *Error) WithCause(cause string) *Error {
	c := *e
	c.Cause = cause
	return &c
}

// At returns a copy of e whose message starts with a place, such as "a.csv:3".
func (e *Error) At(place string) *Error {
	c := *e
	c.Place, c.Message = place, place+": "+e.Message
	if e.HasQuotes() {
		c.unquoted = place + ": " + e.unquoted
	}
	return &c
}

// MessageAt returns the message for a reader who has already been told a place.
func (e *Error) MessageAt(place string) string {
	if place != "" && e.Place == place {
		return e.Message[len(place+": "):]
	}
	return e.Message
}

// AsLastWord returns a copy of e whose hint says all about how to go on, so that the
// run adds none of its own.
func (e *Error) AsLastWord() *Error {
	c := *e
	c.lastWord = true
	return &c
}

// IsLastWord reports whether e came from AsLastWord.
func (e *Error) IsLastWord() bool { return e.lastWord }

// OrNil returns e as an error that is nil if e is.
func (e *Error) OrNil() error {
	if e == nil {
		return nil
	}
	return e
}
