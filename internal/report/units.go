package report

import (
	"fmt"
	"strconv"
	"time"
)

// Grouped writes a count as 1,234,567.
func Grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Counted writes "1 record" or "1,200 records".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// scaled divides n by thousands, and returns it with its metric prefix.
func scaled(n float64) (number, prefix string) {
	for _, next := range []string{"k", "M", "G", "T", "P"} {
		if n < 999.5 {
			break
		}
		n, prefix = n/1000, next
	}
	return strconv.FormatFloat(n, 'g', 3, 64), prefix
}

// ByteSize writes bytes to three digits, as 12.3 MB.
func ByteSize(n int64) string {
	number, prefix := scaled(float64(n))
	return number + " " + prefix + "B"
}

// Rate writes a number a second to three digits, as 149k.
func Rate(n int64, elapsed time.Duration) string {
	number, prefix := scaled(float64(n) / elapsed.Seconds())
	return number + prefix
}

// Millis is a duration as JSON gives it.
func Millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// RoughDuration writes a duration with no more digits than a person reads.
func RoughDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return max(d.Round(time.Millisecond), time.Millisecond).String()
	case d < time.Minute:
		return d.Round(10 * time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}
