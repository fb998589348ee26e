package intercept

import (
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/record"
)

func TestThePacerKeepsToItsRate(t *testing.T) {
	for _, perSecond := range []float64{0.5, 10, 1000, 50_000} {
		synctest.Test(t, func(t *testing.T) {
			records := make([]record.Record, int(8*perSecond))
			for i := 0; i < len(records); i += 2 {
				records[i].Fate = record.Skipped
			}
			pacer, began := NewPacer(perSecond), time.Now()
			for passed := 0; passed < len(records); {
				n, due := pacer.Reserve(records[passed:])
				<-due
				passed += n
				if allowed := 1 + perSecond*time.Since(began).Seconds(); float64(passed/2) > allowed+0.01 {
					t.Fatalf("at %v a second, %d records passed in %v", perSecond, passed/2, time.Since(began))
				}
			}
			if took := time.Since(began); took > 4*time.Second {
				t.Errorf("at %v a second, four seconds' worth took %v", perSecond, took)
			}
		})
	}
}
