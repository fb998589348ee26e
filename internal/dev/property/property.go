// Package property runs property tests from a fixed seed, so that every run
// tries the same cases. -rapid.seed or RAPID_SEED picks others; 0 is a random one.
package property

import (
	"cmp"
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// The command line is parsed later, and so overrides this.
var errSeed = flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1"))

// Check is rapid.Check, seeded.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if errSeed != nil {
		t.Fatalf("the seed: %v", errSeed)
	}
	rapid.Check(t, holds)
}
