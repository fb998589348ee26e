package pipeline

import (
	"os"
	"runtime/debug"
)

// longLoad is the number of chunks after which the heap is mostly buffers.
const longLoad = 16

// collectSooner keeps garbage to a fraction of the heap, unless the user has
// said otherwise. Buffers hold no pointers, so they cost a collection nothing,
// and Go's default would let the heap grow to twice their size.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
}
