package intercept

import (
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

// Reserve returns how many of the records pass next, at least one, and a channel that
// closes when they may. Only live records count against the rate.
func (p *Pacer) Reserve(records []record.Record) (count int, due <-chan struct{}) {
	step := (p.limiter.Burst() + 1) / 2
	live := 0
	for ; count < len(records) && live < step; count++ {
		if records[count].Fate == record.Live {
			live++
		}
	}
	return count, after(p.limiter.ReserveN(time.Now(), live).Delay())
}

func after(wait time.Duration) <-chan struct{} {
	passed := make(chan struct{})
	if wait <= 0 {
		close(passed)
	} else {
		time.AfterFunc(wait, func() { close(passed) })
	}
	return passed
}
