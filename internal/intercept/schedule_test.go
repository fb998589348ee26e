package intercept

import (
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/record"
)

func TestAStallMovesNoRecordOfASchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		schedule, records, began := NewSchedule(4), make([]record.Record, 100), time.Now()
		reserve := func(want int, at time.Duration) {
			n, due := schedule.Reserve(records)
			if <-due; n != want || time.Since(began) != at {
				t.Fatalf("%d records passed at %v, want %d at %v", n, time.Since(began), want, at)
			}
		}
		reserve(1, 0)
		time.Sleep(2 * time.Second)
		reserve(8, 2*time.Second)
		reserve(1, 2250*time.Millisecond)
		if due := schedule.Due(2).Sub(began); due != 500*time.Millisecond {
			t.Errorf("record 2 was due at %v", due)
		}
	})
}
