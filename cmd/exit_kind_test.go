package cmd

import (
	"math"
	"testing"

	"kfeed/internal/problem"
)

func TestAKindWithoutACodeExits1(t *testing.T) {
	for _, kind := range []problem.Kind{problem.Aborted, math.MaxUint8} {
		if code := codeFor([]problem.Kind{kind}); code != 1 {
			t.Errorf("kind %d exits %d", kind, code)
		}
	}
	if code := codeFor(nil); code != 0 {
		t.Errorf("no problem exits %d", code)
	}
}
