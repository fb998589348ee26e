package produce

import "time"

// A modelLink carries a broker's requests one after another, at a limited rate.
type modelLink struct {
	// rate is in bytes a second, or 0 for no limit.
	rate      float64
	busyUntil instant
}

// carry returns when a request that is written now has arrived whole.
func (l *modelLink) carry(now instant, size int) instant {
	if l.rate == 0 {
		return now
	}
	l.busyUntil = max(l.busyUntil, now) + time.Duration(float64(size)/l.rate*float64(time.Second))
	return l.busyUntil
}

// A modelQuota is a broker's producer_byte_rate, with its default of eleven samples
// of a second. The broker answers at once, and then reads nothing for the time
// that would bring the average back to the quota.
type modelQuota struct {
	// rate is in bytes a second, or 0 for no limit.
	rate       float64
	samples    []quotaSample
	mutedUntil instant
}

type quotaSample struct {
	began instant
	bytes int
}

const quotaSamples = 11

// charge returns the throttle time for a request that the broker reads now.
func (q *modelQuota) charge(now instant, size int) time.Duration {
	if q.rate == 0 {
		return 0
	}
	for len(q.samples) > 0 && now-q.samples[0].began >= quotaSamples*time.Second {
		q.samples = q.samples[1:]
	}
	if n := len(q.samples); n == 0 || now-q.samples[n-1].began >= time.Second {
		q.samples = append(q.samples, quotaSample{began: now})
	}
	q.samples[len(q.samples)-1].bytes += size
	total := 0
	for _, sample := range q.samples {
		total += sample.bytes
	}
	window := max(now-q.samples[0].began, (quotaSamples-1)*time.Second)
	throttle := max(time.Duration(float64(total)/q.rate*float64(time.Second))-window, 0).Truncate(time.Millisecond)
	q.mutedUntil = now + throttle
	return throttle
}
