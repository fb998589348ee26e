package report

import (
	"math/bits"
	"time"
)

// Latency describes how long delivered records waited, each counted with the
// latency of its batch. Max is exact; a percentile is at most 1/64 too high.
type Latency struct {
	P50, P95, P99, P999, Max time.Duration
}

// precision is the number of bits kept below a duration's leading one.
const precision = 6

// A Histogram has buckets that widen with their values, so any duration fits
// in fixed memory.
type Histogram struct {
	buckets [(64 - precision) << precision]int64
	total   int64
	// seconds is the sum, which as a Duration could overflow within an hour.
	seconds float64
	longest time.Duration
}

// Add counts d as often as weight says.
func (h *Histogram) Add(d time.Duration, weight int64) {
	d = max(d, 0)
	shift := max(bits.Len64(uint64(d))-precision-1, 0)
	h.buckets[shift<<precision+int(d>>shift)] += weight
	h.total += weight
	h.seconds += d.Seconds() * float64(weight)
	h.longest = max(h.longest, d)
}

// Count is how many durations were added.
func (h *Histogram) Count() int64 { return h.total }

// Seconds is their sum.
func (h *Histogram) Seconds() float64 { return h.seconds }

// Since returns what was added after earlier was copied from h.
func (h *Histogram) Since(earlier *Histogram) *Histogram {
	added := &Histogram{total: h.total - earlier.total, seconds: h.seconds - earlier.seconds, longest: h.longest}
	for i := range added.buckets {
		added.buckets[i] = h.buckets[i] - earlier.buckets[i]
	}
	return added
}

// AtMost counts the durations up to limit. It may leave out those within 1/64 of it.
func (h *Histogram) AtMost(limit time.Duration) (count int64) {
	for i := 0; i < len(h.buckets) && upperEdge(i) <= limit; i++ {
		count += h.buckets[i]
	}
	return count
}

// Permille is the upper edge of the bucket that holds the nearest rank: 990 gives p99.
func (h *Histogram) Permille(permille int64) time.Duration {
	rank := (h.total*permille + 999) / 1000
	for i, weight := range &h.buckets {
		if rank -= weight; rank <= 0 {
			return min(upperEdge(i), h.longest)
		}
	}
	return h.longest
}

// Summarize gives the usual percentiles.
func (h *Histogram) Summarize() Latency {
	return Latency{P50: h.Permille(500), P95: h.Permille(950), P99: h.Permille(990), P999: h.Permille(999), Max: h.longest}
}

func upperEdge(bucket int) time.Duration {
	shift := max(bucket>>precision-1, 0)
	return time.Duration(bucket-shift<<precision)<<shift + (1<<shift - 1)
}
