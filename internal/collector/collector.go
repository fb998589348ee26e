// Package collector paces Go's garbage collector for a producer. Importing it
// is enough, and a user's own GOGC wins.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// startPercent puts off the first collection until the heap is 8 MiB. A
	// short run never gets there, and a collection would be a fifth of its time.
	startPercent = 200
	// loadPercent holds from then on. The heap is mostly buffers, which cost a
	// collection nothing, and Go's default would let it grow to twice their size.
	loadPercent = 20
)

// Main would be too late: the libraries' initializers alone set off a collection.
func init() { pace() }

func pace() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startPercent)
	// It holds a pointer so that it shares its allocation with nothing that lives on.
	firstGarbage := new(*byte)
	runtime.AddCleanup(firstGarbage, func(percent int) { debug.SetGCPercent(percent) }, loadPercent)
}
