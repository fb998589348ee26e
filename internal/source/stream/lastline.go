package stream

import (
	"errors"

	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/report"
	"kfeed/internal/source"
)

// A LastLine is what a job makes of a last line with no line end, which it could
// not take back if more of it came.
type LastLine uint8

// The ways to take it.
const (
	Doubtful LastLine = iota
	Complete
	Growing
)

// Holds returns a *source.Unfinished if chunk is a last line that is not to be sent.
func (l LastLine) Holds(chunk *record.Chunk) error {
	if l == Complete || !chunk.Unterminated || chunk.Content == record.Binary {
		return nil
	}
	line := &chunk.Records[0]
	switch {
	case line.Fate == record.Blank, l == Growing && line.Oversize > 0: // one that is too long already gains nothing by waiting
		return nil
	case l == Growing:
		return &source.Unfinished{Problem: problem.New(problem.Input, "%s has no line end yet, and is left for the next run", record.Place(chunk.Source, line.Line))}
	}
	return &source.Unfinished{Severity: source.Failure, Problem: problem.New(problem.Input, "the last line has no line end, so it may be half written").
		WithHint("add --complete to send it, or --growing to leave it for the next run").AtLine(chunk.Source, line.Line).AsLastWord()}
}

// HoldsCut returns a *source.Unfinished if err is only the end of a growing file,
// inside a quoted cell or a JSON value, and otherwise err.
func (l LastLine) HoldsCut(err error) error {
	cut, ok := errors.AsType[*input.CutShort](err)
	switch {
	case !ok || l != Growing || cut.Oversize:
		return err
	case cut.Lines <= 1:
		return &source.Unfinished{Problem: problem.New(problem.Input, "%w; it is left for the next run", cut)}
	}
	return &source.Unfinished{Severity: source.Warning, Problem: problem.New(problem.Input, "%w; %s lines are held back for the next run", cut, report.Grouped(cut.Lines)).
		WithHint("unless that record is still being written, mend it, then run the same command again")}
}
