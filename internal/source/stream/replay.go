package stream

import (
	"errors"
	"io"
	"math/bits"

	"github.com/cespare/xxhash/v2"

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

// Replay resumes a stream by reading it again from its start, which serves every
// format, compressed files and pipes. It returns the read to use from then on.
func Replay(read func(*record.Chunk) error, from source.Resumption, lastLine LastLine) (func(*record.Chunk) error, source.Cursor) {
	r := &replay{in: read, job: from, lastLine: lastLine}
	return r.read, &cursor{stored: from.From.Records}
}

type replay struct {
	in       func(*record.Chunk) error
	job      source.Resumption
	lastLine LastLine
	seen     source.Position
}

// fold adds a record to a running hash. It is part of the position's format.
func fold(digest uint64, r *record.Record) uint64 {
	return (bits.RotateLeft64(digest, 27) ^ xxhash.Sum64(r.Raw)) * 0x9e3779b185ebca87
}

func (r *replay) read(chunk *record.Chunk) error {
	err := r.in(chunk)
	seen, done := &r.seen, r.job.From
	cut, isCut := errors.AsType[*input.CutShort](err)
	switch {
	case seen.Records < done.Records && (isCut || errors.Is(err, io.EOF)):
		return r.changed("job %q has consumed %d records, and the input has only %d", r.job.Job, done.Records, seen.Records)
	case isCut && r.lastLine == Growing && !cut.Oversize:
		return heldBack(cut)
	case err != nil:
		return err
	case seen.Records >= done.Records && r.mayBeHalfWritten(chunk):
		return r.unfinishedLine(record.Place(chunk.Source, chunk.Records[0].Line))
	}
	for i := range chunk.Records {
		if rec := &chunk.Records[i]; rec.Fate != record.Blank {
			seen.Digest = fold(seen.Digest, rec)
			if seen.Records++; seen.Records <= done.Records {
				rec.Fate, rec.Err = record.Skipped, nil
			}
			if seen.Records == done.Records && seen.Digest != done.Digest {
				return r.changed("the first %d records, up to %s, are not those that job %q has consumed", done.Records, record.Place(chunk.Source, rec.Line), r.job.Job)
			}
		}
		chunk.Digests = append(chunk.Digests, seen.Digest)
	}
	return nil
}

func (r *replay) changed(format string, args ...any) *problem.Error {
	return problem.New(problem.Input, "the input has changed: "+format, args...).
		WithHint("nothing was sent; give the same input (and the same max.request.size, if a record was over it), or give --resume another name if this is other data; %s", r.job.RestartCost).
		AsLastWord()
}

func (r *replay) mayBeHalfWritten(chunk *record.Chunk) bool {
	if r.lastLine == Complete || !chunk.Unterminated || !chunk.LastSource || chunk.Content == record.Binary {
		return false
	}
	// A line that is too long already gains nothing by waiting.
	line := &chunk.Records[0]
	return line.Fate != record.Blank && (line.Oversize == 0 || r.lastLine != Growing)
}

func (r *replay) unfinishedLine(place string) error {
	if r.lastLine == Growing {
		return &source.Unfinished{Problem: problem.New(problem.Input, "%s has no line end yet, and is left for the next run", place)}
	}
	return &source.Unfinished{Severity: source.Failure, Problem: problem.New(problem.Input, "the last line has no line end, so it may be half written").
		WithHint("add --complete to send it, or --growing to leave it for the next run").At(place).AsLastWord()}
}

// heldBack is for a growing file that ends inside a quoted cell or a JSON value.
func heldBack(cut *input.CutShort) error {
	if cut.Lines <= 1 {
		return &source.Unfinished{Problem: problem.New(problem.Input, "%w; it is left for the next run", cut)}
	}
	return &source.Unfinished{Severity: source.Warning, Problem: problem.New(problem.Input, "%w; %s lines are held back for the next run", cut, report.Grouped(cut.Lines)).
		WithHint("unless that record is still being written, mend it, then run the same command again")}
}

// A cursor counts from the start of the stream, as the replay does.
type cursor struct {
	at     source.Position
	stored int64
}

func (c *cursor) Advance(chunk *record.Chunk, n int) {
	for i := range chunk.Records[:n] {
		if chunk.Records[i].Fate != record.Blank {
			c.at.Records++
		}
	}
	if n > 0 {
		c.at.Digest = chunk.Digests[n-1]
	}
}

func (c *cursor) Moved() bool { return c.at.Records > c.stored }

func (c *cursor) Take() source.Position {
	c.stored = c.at.Records
	return c.at
}
