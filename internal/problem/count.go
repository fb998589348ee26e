package problem

import "fmt"

// Count words a number of things, as in "1 broker" and "3 brokers".
func Count[N int | int32 | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
