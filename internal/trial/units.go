package trial

import (
	"fmt"
	"strconv"
)

// Count writes n as 1,234,567.
func Count(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Size writes bytes to three digits, as 12.3 MB.
func Size(bytes int64) string {
	n, units := float64(bytes), []string{"B", "kB", "MB", "GB", "TB", "PB"}
	for n >= 999.5 && len(units) > 1 {
		n, units = n/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", n, units[0])
}
