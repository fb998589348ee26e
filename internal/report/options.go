// Package report accounts for every record that was read: one receipt each, in
// input order, and totals that add up. It learns of records from their chunks
// and of results from outcomes, and knows nothing of how they were sent. It
// never makes the sender wait; a slow reader of receipts only pauses input.
package report

import (
	"io"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/source"
)

// DefaultBudget is the memory that a ledger may hold, in bytes.
const DefaultBudget = 16 << 20

// A Style is the value of --report.
type Style uint8

// The styles of receipt.
const (
	Text Style = iota
	JSONL
	None
)

// StyleNames are the values of --report, in the order of the constants.
var StyleNames = []string{"text", "jsonl", "none"}

func (s Style) String() string { return StyleNames[s] }

// Options configure a Ledger. Console is required, and so is Out unless there
// are no receipts.
type Options struct {
	// Out takes the receipts.
	Out   io.Writer
	Style Style
	// Template, if set, takes the place of Style.
	Template *Template
	Color    console.ColorMode
	// AllReceipts keeps a terminal from showing only the first text receipts
	// of a file load. It is for a --report that was typed.
	AllReceipts bool

	// Console takes failures, progress and the closing line.
	Console *console.Console
	// EveryFailure prints each failure, not only the first of its cause.
	EveryFailure bool

	// NoLiveLine leaves the progress bar out, for a run that has lines of progress.
	NoLiveLine bool
	// Input decides what a terminal shows.
	Input source.Kind
	// Progress gives the bytes of input consumed and their total, which is 0
	// or less if unknown. It is called from another goroutine, and may be nil.
	Progress func() (consumed, total int64)

	// DeadLetters, unless nil, takes the failed and unknown records.
	DeadLetters *DeadLetters
	// Transactional holds back acknowledged records until Decide.
	Transactional bool
	// TransactionTimeout, if positive, shortens the time for which a blocked
	// dead-letter file may keep a transaction open.
	TransactionTimeout time.Duration
	// Stop ends the wait for a blocked dead-letter file.
	Stop Stop
	// Skip is the --skip of this run, which ResumeSkip never falls below.
	Skip int64

	// OnWriteError is called from another goroutine, once when no more receipts
	// can be written and when dead letters fail or hold up a transaction: with
	// ErrOutputClosed, or with a problem of kind Output. The ledger prints
	// neither, and goes on counting.
	OnWriteError func(error)

	// Budget replaces DefaultBudget, if positive.
	Budget int64
}

// HasReceipts reports whether anything is written to Out.
func (o *Options) HasReceipts() bool { return o.Template != nil || o.Style != None }

// A layout is how receipts and progress share the screen.
type layout struct {
	abridged bool // only the first receipts are shown
	progress bool
}

func (o *Options) layout(outIsTerminal, consoleIsLive bool) layout {
	onScreen := outIsTerminal && o.HasReceipts()
	abridged := onScreen && o.Input == source.Stored && o.Style == Text && o.Template == nil && !o.AllReceipts
	scrolling := onScreen && !abridged
	return layout{abridged: abridged, progress: consoleIsLive && !o.NoLiveLine && o.Input != source.Typed && !scrolling}
}
