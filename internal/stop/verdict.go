package stop

import (
	"slices"
	"syscall"

	"kfeed/internal/problem"
)

// A Verdict is what a run says of itself. With neither Kinds nor a Signal, the
// whole input was read, and each record was delivered or rejected under the policy.
type Verdict struct {
	// Kinds are those of the problems that the policy does not forgive.
	Kinds []problem.Kind
	// Signal stopped the run, unless it is 0.
	Signal syscall.Signal
	// Unreported are the problems that the run has yet to print.
	Unreported []*problem.Error
	// Lost says that records are gone whose receipts say acked.
	Lost bool
}

// Verdict judges a run whose records are all settled, and have met those kinds of
// problem. allOrNothing says that its input was one transaction.
func (m *Machine) Verdict(ofRecords []problem.Kind, allOrNothing bool) Verdict {
	v := Verdict{Signal: m.signal, Unreported: m.Unreported(), Lost: m.state.Lost}
	if !m.policy.ReadsAll {
		v.Kinds = slices.DeleteFunc(slices.Clone(ofRecords), m.policy.forgives)
	}
	v.Kinds = slices.Compact(slices.Sorted(slices.Values(append(v.Kinds, m.kinds...))))
	complete := m.state.Exhausted && !m.uncommitted
	switch {
	case complete && allOrNothing:
		v.Signal = 0 // a script that took a signal's code for an abort would load everything twice
	case !complete && v.Signal == 0 && len(v.Kinds) == 0:
		bug := problem.New(problem.Internal, "the run ended early, and no cause was noted")
		v.Kinds, v.Unreported = []problem.Kind{bug.Kind}, []*problem.Error{bug}
	}
	return v
}
