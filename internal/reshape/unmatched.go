package reshape

import (
	"sync/atomic"

	"kfeed/internal/problem"
)

// Matches notes which optional paths the records of a run have had, since a misspelt
// one makes no bad record. All the run's stages share it.
type Matches struct {
	edits []Edit
	// Both are parallel to edits. nearest has a name like the path, from a record that lacked it.
	found   []atomic.Bool
	nearest []atomic.Pointer[string]
}

// NewMatches has seen no record.
func NewMatches(edits []Edit) *Matches {
	return &Matches{edits, make([]atomic.Bool, len(edits)), make([]atomic.Pointer[string], len(edits))}
}

// note takes what the last pass over text has found.
func (m *Matches) note(changes []*change, text []byte) {
	for i, edit := range m.edits {
		switch {
		case !edit.Optional || m.found[i].Load():
		case changes[i].found > 0:
			m.found[i].Store(true)
		case m.nearest[i].Load() == nil:
			m.nearest[i].Store(new(nearestName(text, edit.Path)))
		}
	}
}

// Unmatched returns a warning for each optional path that was looked for, and never found.
func (m *Matches) Unmatched() (warnings []*problem.Error) {
	for i, edit := range m.edits {
		nearest := m.nearest[i].Load()
		if nearest == nil || m.found[i].Load() {
			continue
		}
		warning := problem.New(problem.Input, "%s? did nothing: no record of this run had such a field", edit).WithHint("check its spelling")
		if *nearest != "" {
			warning = warning.WithHint("did you mean %.80q?", *nearest)
		}
		warnings = append(warnings, warning.WithCause(warning.Message))
	}
	return warnings
}
