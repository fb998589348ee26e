package stop

import (
	"math"

	"kfeed/internal/problem"
)

// A Policy says how many failed records a run carries on past. The zero Policy
// stops at the first.
type Policy struct {
	MaxErrors int64
	// Chosen says that the user asked for it, so that it holds at a terminal too.
	Chosen bool
	// ReadsAll goes on to find every bad record, and then exits as it would have
	// on stopping. It is for dry runs.
	ReadsAll bool
}

// Unlimited is the MaxErrors that carries on past any number.
const Unlimited = math.MaxInt64

// KeepsGoing reports whether the records behind a failed one are still sent.
func (p Policy) KeepsGoing() bool { return p.MaxErrors > 0 }

// stops reports whether the run ends at a failure, which brings the count to failed.
func (p Policy) stops(kind problem.Kind, failed int64) bool {
	return failed > p.MaxErrors || kind == problem.Denied || kind == problem.Internal
}

// forgives reports whether a kind of failure counts as a mere rejection.
func (p Policy) forgives(kind problem.Kind) bool {
	return p.KeepsGoing() && (kind == problem.Input || kind == problem.Refused)
}
