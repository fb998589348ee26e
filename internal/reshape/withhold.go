package reshape

import (
	"errors"
	"slices"

	"kfeed/internal/expression"
	"kfeed/internal/jsonscan"
	"kfeed/internal/record"
)

// newRedactor returns a rewriter that only removes what the edits drop or replace.
func newRedactor(edits []Edit) *rewriter {
	var drops []Edit
	for _, e := range edits {
		if e.Action != Rename {
			drops = append(drops, Edit{Action: Drop, Path: e.Path, Optional: e.Optional || e.Action == Set})
		}
	}
	return newRewriter(drops)
}

// withhold keeps the hidden fields of a record that failed before it was reshaped out
// of its message and its dead letter.
func (s *Stage) withhold(chunk *record.Chunk, i int) {
	r := &chunk.Records[i]
	if s.redactor == nil || !wasParsed(chunk, r) {
		return
	}
	r.Err = r.Err.WithoutQuotes()
	var rest []byte
	if s.isValueKnown(chunk, i) {
		start := len(chunk.Scratch)
		// If a path finds nothing, the field may be there under another spelling.
		if out, err := s.redactor.rewrite(chunk.Scratch, r.Value); err == nil {
			if !slices.ContainsFunc(s.redactor.changes, func(c *change) bool { return c.found > 0 }) {
				return
			}
			chunk.Scratch = out
			rest = chunk.Since(start)
		}
	}
	r.Cells |= record.Withheld
	chunk.ReplaceValue(i, rest)
}

// wasParsed is false for input whose fields cannot be told apart, which is kept to be mended.
func wasParsed(chunk *record.Chunk, r *record.Record) bool {
	scanner := jsonscan.Scanner{RawBytes: true}
	switch {
	case r.Oversize > 0:
		return false
	case chunk.Content == record.Consumed: // its bytes may be a schema's encoding
		return true
	case chunk.Content == record.Cells && r.Err.HasQuotes():
		return true
	}
	return r.Value == nil || scanner.Scan(r.Value) || scanner.Scan(r.Raw)
}

// isValueKnown reports whether the record's value is what the paths start from, and all
// that its dead letter would hold of the input.
func (s *Stage) isValueKnown(chunk *record.Chunk, i int) bool {
	r := &chunk.Records[i]
	switch {
	case errors.Is(r.Err, expression.ErrNoField): // it may be a misspelling of the field to replace
		return false
	case i < len(chunk.Framed) && chunk.Framed[i].Value != nil:
		return false
	case r.Fate == record.Unparsed:
		return !s.options.ValueIsPart && chunk.Content != record.Envelope
	}
	return !s.options.ValueIsPart || chunk.Content != record.Consumed
}
