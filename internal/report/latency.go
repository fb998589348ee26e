package report

import (
	"math/bits"
	"time"
)

// Latency describes how long delivered records waited, each counted with the
// latency of its batch. Max is exact; a percentile is at most 1/64 too high.
type Latency struct {
	P50, P99, Max time.Duration
}

// precision is the number of bits kept below a duration's leading one.
const precision = 6

// A histogram has buckets that widen with their values, so any duration fits
// in fixed memory.
type histogram struct {
	buckets [(64 - precision) << precision]int64
	total   int64
	longest time.Duration
}

func (h *histogram) add(d time.Duration, weight int64) {
	d = max(d, 0)
	shift := max(bits.Len64(uint64(d))-precision-1, 0)
	h.buckets[shift<<precision+int(d>>shift)] += weight
	h.total += weight
	h.longest = max(h.longest, d)
}

// percentile is the upper edge of the bucket that holds the nearest rank.
func (h *histogram) percentile(percent int64) time.Duration {
	rank := (h.total*percent + 99) / 100
	for i, weight := range &h.buckets {
		if rank -= weight; rank <= 0 {
			shift := max(i>>precision-1, 0)
			lowest := time.Duration(i-shift<<precision) << shift
			return min(lowest+(1<<shift-1), h.longest)
		}
	}
	return h.longest
}
