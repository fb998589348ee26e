package plan

import (
	"testing"
	"time"
)

func TestDurationsNeedAUnitAndTakeDays(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"500ms": 500 * time.Millisecond, "2d": 48 * time.Hour, "1.5d": 36 * time.Hour, "1d12h30m": 36*time.Hour + 30*time.Minute,
		"5": 0, "0": 0, "0s": 0, "-1s": 0, "d": 0, "1d5": 0, "": 0, "999999d": 0,
	} {
		var d duration
		if err := d.Set(text); time.Duration(d) != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v, %v, want %v", text, time.Duration(d), err, want)
		}
	}
}
