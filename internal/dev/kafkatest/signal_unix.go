//go:build unix

package kafkatest

import "syscall"

const freezeSignal, thawSignal = syscall.SIGSTOP, syscall.SIGCONT
