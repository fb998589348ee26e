// Package console writes everything that is not data to standard error:
// errors with their hints, warnings, notes and one live status line.
package console

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/fatih/color"

	"kfeed/internal/problem"
)

// A Verbosity selects which messages are written.
type Verbosity int8

// The verbosities.
const (
	Quiet   Verbosity = iota - 1 // errors only
	Normal                       // and warnings, notes and progress
	Verbose                      // and retries and connections
)

// A Console is safe for concurrent use. It escapes every message, so callers
// may pass users' text as it is. Messages are queued, so no method but Flush
// waits for the stream; when too many wait, the oldest are dropped and counted.
type Console struct {
	Palette   Palette
	out       io.Writer
	verbosity Verbosity
	diversion *Diversion // unless nil, it takes the place of out
	queue     queue
}

// New returns a console that writes to out.
func New(out io.Writer, verbosity Verbosity, mode ColorMode) *Console {
	return &Console{Palette: NewPalette(out, mode), out: out, verbosity: verbosity, queue: queue{out: out}}
}

// A Diversion takes the messages of a run that is only a part of a command.
type Diversion struct {
	Error, Warning func(*problem.Error)
	// Note takes every other line, those of -v too.
	Note func(line string)
}

// NewDiverted returns a console that hands its messages over. It drops the
// status line and Hintf's advice, which speak of the run as the whole command.
func NewDiverted(to Diversion) *Console {
	c := New(io.Discard, Verbose, ColorNever)
	c.diversion = &to
	return c
}

// Error writes a problem and its hint.
func (c *Console) Error(p *problem.Error) {
	if c.diversion != nil {
		c.diversion.Error(p)
	} else {
		c.problem(&c.queue.errors, "error", color.FgRed, p)
	}
}

// Warning writes a problem that does not stop the run, and its hint.
func (c *Console) Warning(p *problem.Error) {
	if c.diversion != nil {
		c.diversion.Warning(p)
	} else if c.verbosity >= Normal {
		c.problem(&c.queue.others, "warning", color.FgYellow, p)
	}
}

// Warnf writes a warning that has no hint.
func (c *Console) Warnf(format string, args ...any) {
	c.Warning(&problem.Error{Message: fmt.Sprintf(format, args...)})
}

// Notef writes a line of information.
func (c *Console) Notef(format string, args ...any) {
	c.Print(Escape(fmt.Sprintf(format, args...)))
}

// Hintf writes advice that belongs to no error.
func (c *Console) Hintf(format string, args ...any) {
	if c.diversion == nil {
		c.Print(c.hint(fmt.Sprintf(format, args...)))
	}
}

// ErrorHint writes the last step of the errors' advice, wherever they are shown.
func (c *Console) ErrorHint(text string) {
	if c.diversion == nil {
		c.queue.add(&c.queue.errors, message{text: c.hint(text) + "\n"})
	}
}

// Print writes a line that the caller has escaped, and may have coloured.
func (c *Console) Print(line string) {
	if c.diversion != nil {
		c.diversion.Note(line)
	} else if c.verbosity >= Normal {
		c.queue.add(&c.queue.others, message{text: line + "\n"})
	}
}

// Debugf writes a line under -v.
func (c *Console) Debugf(format string, args ...any) {
	if c.verbosity >= Verbose {
		c.Print(c.Palette.Paint(Escape(fmt.Sprintf(format, args...)), color.Faint))
	}
}

// Live reports whether a status line would be shown.
func (c *Console) Live() bool {
	return c.verbosity >= Normal && IsTerminal(c.out) && os.Getenv("TERM") != "dumb"
}

// Width is the terminal's width in columns.
func (c *Console) Width() int { return Width(c.out) }

// SetStatus replaces the live line, which stays below all other messages. The
// caller escapes it and keeps it narrower than Width. An empty line removes it.
func (c *Console) SetStatus(line string) {
	if c.Live() {
		c.queue.setStatus(line)
	}
}

// Shares reports whether out is the terminal, pipe or file that messages go to.
func (c *Console) Shares(out io.Writer) bool {
	ours, isFile := c.out.(*os.File)
	theirs, isFileToo := out.(*os.File)
	if !isFile || !isFileToo {
		return false
	}
	a, errA := ours.Stat()
	b, errB := theirs.Stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// InTurn has write run after the messages so far, with the live line out of the
// way. It is for output that shares the stream, and is never dropped: the caller
// waits for done before it asks again.
func (c *Console) InTurn(write func()) (done <-chan struct{}) {
	written := make(chan struct{})
	c.queue.add(&c.queue.turns, message{turn: func() {
		defer close(written)
		write()
	}})
	return written
}

// Flush waits until every message is written, and reports whether they were. Once
// hurried is done it waits two seconds at most, and less for a stream that takes nothing.
func (c *Console) Flush(hurried context.Context) bool { return c.queue.flush(hurried) }

func (c *Console) problem(to *lane, label string, tint color.Attribute, p *problem.Error) {
	text := c.labelled(label+":", p.Message, tint, color.Bold) + "\n"
	if p.Hint != "" {
		text += c.hint(p.Hint) + "\n"
	}
	c.queue.add(to, message{text: text})
}

func (c *Console) hint(text string) string { return c.labelled("hint:", text, color.FgCyan) }

func (c *Console) labelled(label, text string, style ...color.Attribute) string {
	if text = Escape(text); IsTerminal(c.out) {
		text = fold(text, (len(label)+1)%c.Width(), c.Width())
	}
	return c.Palette.Paint(label, style...) + " " + text
}
