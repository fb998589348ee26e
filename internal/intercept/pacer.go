package intercept

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"kfeed/internal/record"
)

// stepsPerSecond is about as often as a timer can be trusted to fire.
const stepsPerSecond = 200

// A Pacer holds records to a rate. It belongs to one goroutine.
type Pacer struct {
	limiter *rate.Limiter
}

// NewPacer lets the first record pass at once.
func NewPacer(perSecond float64) *Pacer {
	step := int(min(max(perSecond/stepsPerSecond, 1), record.MaxChunkRecords))
	// Room for a second step makes up for a timer that fires late.
	limiter := rate.NewLimiter(rate.Limit(perSecond), 2*step-1)
	limiter.AllowN(time.Now(), limiter.Burst()-1)
	return &Pacer{limiter}
}

// Wait returns how many of the records may pass now: at least one, unless ctx
// ends first. Only live records count against the rate.
func (p *Pacer) Wait(ctx context.Context, records []record.Record) int {
	step := (p.limiter.Burst() + 1) / 2
	count, live := 0, 0
	for ; count < len(records) && live < step; count++ {
		if records[count].Fate == record.Live {
			live++
		}
	}
	if p.limiter.WaitN(ctx, live) != nil {
		return 0
	}
	return count
}
