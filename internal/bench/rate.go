package bench

import (
	"strconv"
	"time"

	"kfeed/internal/report"
)

// A trial keeps its rate unless it is late by more than both of these. Even one that
// keeps up ends a linger and a round trip after its last record was due.
const (
	lateShare = 0.05
	lateTime  = 100 * time.Millisecond
)

// holdAgainst times a trial from when its first record was due, unless the rate is 0.
func (t *Trial) holdAgainst(perSecond float64) {
	if perSecond == 0 || t.Delivered() == 0 {
		return
	}
	planned := time.Duration(float64(t.Delivered()) / perSecond * float64(time.Second))
	t.Elapsed = max(t.Span, planned)
	late := t.Elapsed - planned
	t.FellShort = late > lateTime && late.Seconds() > lateShare*planned.Seconds()
}

func rateText(perSecond float64) string {
	if perSecond < 100 || perSecond > 1e15 {
		return strconv.FormatFloat(perSecond, 'g', 3, 64)
	}
	return report.Grouped(int64(perSecond))
}
