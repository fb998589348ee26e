package intercept

import (
	"math"
	"time"

	"kfeed/internal/record"
)

// A Schedule gives each record a fixed time at which it is due. Unlike a Pacer it
// makes up for all lost time, so that a stall cannot hide from a measurement.
type Schedule struct {
	perSecond float64
	start     time.Time
	passed    record.Ordinal
}

// NewSchedule starts with the first call of Reserve.
func NewSchedule(perSecond float64) *Schedule { return &Schedule{perSecond: perSecond} }

// Due may be called from any goroutine, for a record that has passed.
func (s *Schedule) Due(n record.Ordinal) time.Time {
	return s.start.Add(time.Duration(min(float64(n)/s.perSecond*float64(time.Second), math.MaxInt64/2)))
}

// Reserve passes all the records that are due, or else the next one once it is.
func (s *Schedule) Reserve(records []record.Record) (count int, due <-chan struct{}) {
	now := time.Now()
	if s.passed == 0 {
		s.start = now
	}
	overdue := now.Sub(s.start).Seconds()*s.perSecond + 1 - float64(s.passed)
	count = int(max(min(overdue, float64(len(records))), 1))
	s.passed += record.Ordinal(count)
	return count, after(s.Due(s.passed - 1).Sub(now))
}
