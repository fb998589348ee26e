package reshape

import (
	"bytes"

	"kfeed/internal/record"
)

// A Respeller gives the JSON from which a datum is encoded as it was. Unlike the JSON
// that expressions read, it names a union's branch where another could take the value.
type Respeller interface{ Respell(datum []byte) []byte }

// keepBranches replaces record i's edited value, which is in Scratch from start, by the
// same edits of its respelt JSON. It leaves it if a branch's name is in the way of a path.
func (s *Stage) keepBranches(chunk *record.Chunk, i, start int) {
	respelt := s.respeller.Respell(chunk.Encoded[i])
	if respelt == nil || bytes.Equal(respelt, chunk.Records[i].Value) {
		return
	}
	found := s.rewriter.fieldsFound()
	edited, err := s.rewriter.rewrite(s.result[:0], respelt)
	if s.result = edited; err == nil && s.rewriter.fieldsFound() == found {
		chunk.Scratch = append(chunk.Scratch[:start], edited...)
	}
}

// fieldsFound counts those that the paths have reached in the last text.
func (w *rewriter) fieldsFound() (count int) {
	for _, c := range w.changes {
		count += c.found
	}
	return count
}
