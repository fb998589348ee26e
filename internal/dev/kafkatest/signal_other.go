//go:build !unix

package kafkatest

import "syscall"

// There are no such signals here, so Freeze and Thaw return an error.
const freezeSignal, thawSignal syscall.Signal = -1, -1
