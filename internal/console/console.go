// Package console writes everything that is not data to standard error:
// errors with their hints, warnings, notes and one live status line.
package console

import (
	"fmt"
	"io"
	"os"
	"sync"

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

const eraseLine = "\r\x1b[K"

// A Console is safe for concurrent use. It escapes every message, so callers
// may pass users' text as it is.
type Console struct {
	Palette   Palette
	out       io.Writer
	verbosity Verbosity
	diversion *Diversion // unless nil, it takes the place of out

	mu     sync.Mutex
	writer impatientWriter
	status string // the live line now on screen
}

// New returns a console that writes to out.
func New(out io.Writer, verbosity Verbosity, mode ColorMode) *Console {
	return &Console{Palette: NewPalette(out, mode), out: out, verbosity: verbosity, writer: impatientWriter{out: out}}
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
		c.problem("error", color.FgRed, p)
	}
}

// Warning writes a problem that does not stop the run, and its hint.
func (c *Console) Warning(p *problem.Error) {
	if c.diversion != nil {
		c.diversion.Warning(p)
	} else if c.verbosity >= Normal {
		c.problem("warning", color.FgYellow, p)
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

// Print writes a line that the caller has escaped, and may have coloured.
func (c *Console) Print(line string) {
	if c.diversion != nil {
		c.diversion.Note(line)
	} else if c.verbosity >= Normal {
		c.write(line + "\n")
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
	if !c.Live() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if line != c.status {
		c.status = line
		c.writer.write(eraseLine + line)
	}
}

// Above runs write with the live line out of the way, for output that shares
// the terminal.
func (c *Console) Above(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status != "" {
		c.writer.write(eraseLine)
		defer c.writer.write(c.status)
	}
	write()
}

func (c *Console) problem(label string, tint color.Attribute, p *problem.Error) {
	text := c.labelled(label+":", p.Message, tint, color.Bold) + "\n"
	if p.Hint != "" {
		text += c.hint(p.Hint) + "\n"
	}
	c.write(text)
}

func (c *Console) hint(text string) string { return c.labelled("hint:", text, color.FgCyan) }

func (c *Console) labelled(label, text string, style ...color.Attribute) string {
	if text = Escape(text); IsTerminal(c.out) {
		text = fold(text, (len(label)+1)%c.Width(), c.Width())
	}
	return c.Palette.Paint(label, style...) + " " + text
}

func (c *Console) write(text string) {
	c.Above(func() { c.writer.write(text) })
}
