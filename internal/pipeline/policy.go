package pipeline

import (
	"math"

	"kfeed/internal/problem"
)

// A Policy says how many failed records a run carries on past.
type Policy struct {
	MaxErrors int64
	// Chosen says that the user asked for it, so that it holds at a terminal too.
	Chosen bool
}

// Continue carries on past any number. The zero Policy stops at the first.
var Continue = Policy{MaxErrors: math.MaxInt64}

func (p Policy) keepsGoing() bool { return p.MaxErrors > 0 }

// stops reports whether the run ends at a failure, which brings the count to failed.
func (p Policy) stops(kind problem.Kind, failed int64) bool {
	return failed > p.MaxErrors || kind == problem.Denied || kind == problem.Internal
}

// forgives reports whether a kind of failure counts as a mere rejection.
func (p Policy) forgives(kind problem.Kind) bool {
	return p.keepsGoing() && (kind == problem.Input || kind == problem.Refused)
}
