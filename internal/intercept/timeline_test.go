package intercept

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/record"
)

func TestATimelineKeepsTheGaps(t *testing.T) {
	const none, filtered = record.NoTimestamp, -2
	for name, c := range map[string]struct {
		speed float64
		// times and want are in milliseconds, the latter from the start.
		times, want []int64
	}{
		"as they were":       {1, []int64{5000, 5000, 6000, 9000}, []int64{0, 0, 1000, 4000}},
		"faster":             {4, []int64{5000, 6000, 9000}, []int64{0, 250, 1000}},
		"slower":             {0.5, []int64{5000, 6000}, []int64{0, 2000}},
		"out of order":       {1, []int64{5000, 1000, 8000, 6000, 9000}, []int64{0, 0, 3000, 3000, 4000}},
		"without timestamps": {1, []int64{none, 5000, none, 6000}, []int64{0, 0, 0, 1000}},
		"passed over":        {1, []int64{filtered, 5000, filtered, 6000}, []int64{0, 0, 0, 1000}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var records []record.Record
				for _, millis := range c.times {
					if millis == filtered {
						records = append(records, record.Record{Fate: record.Skipped})
					} else {
						records = append(records, record.Record{Timestamp: millis})
					}
				}
				var got []int64
				for timeline, began := NewTimeline(c.speed), time.Now(); len(got) < len(records); {
					count, due := timeline.Reserve(records[len(got):])
					<-due
					got = append(got, slices.Repeat([]int64{time.Since(began).Milliseconds()}, count)...)
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("the records passed at %v, want %v", got, c.want)
				}
			})
		})
	}
}
