package plan

import (
	"cmp"
	"testing"
)

// A flag that is free in a job may only concern sending, and verify must not ignore it in silence.
func TestEveryFreeFlagSaysWhatItDoesInVerify(t *testing.T) {
	for _, r := range allRows() {
		if Verify.takes(cmp.Or(r.in, sending)) && r.change == free && r.verify == 0 {
			t.Errorf("--%s does not say whether it acts in verify, is idle, or is refused", cmp.Or(r.name, r.setting))
		}
	}
}
