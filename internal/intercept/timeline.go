package intercept

import (
	"time"

	"kfeed/internal/record"
)

// A Timeline keeps the gaps between records' timestamps. A record that is older than
// one before it, or has no timestamp, passes at once.
type Timeline struct {
	speed float64
	// The first timestamp was due at began, which is zero until there is one.
	first int64
	began time.Time
}

// NewTimeline replays at so many times the records' own speed.
func NewTimeline(speed float64) *Timeline { return &Timeline{speed: speed} }

// longestGap keeps a duration from overflowing.
const longestGap = 100 * 365 * 24 * time.Hour

// Reserve is as a Pacer's. It may be asked again about records that did not pass.
func (t *Timeline) Reserve(records []record.Record) (count int, due <-chan struct{}) {
	now := time.Now()
	var wait time.Duration
	for ; count < len(records); count++ {
		r := &records[count]
		if r.Fate != record.Live || r.Timestamp == record.NoTimestamp {
			continue
		}
		if t.began.IsZero() {
			t.first, t.began = r.Timestamp, now
		}
		gap := max(min(float64(r.Timestamp-t.first)*float64(time.Millisecond)/t.speed, float64(longestGap)), 0)
		if left := t.began.Add(time.Duration(gap)).Sub(now); count == 0 {
			wait = max(left, 0)
		} else if left > wait {
			break
		}
	}
	return count, after(wait)
}
