//go:build !linux

package kafkatest

import "os/exec"

// Only Linux can tie a child's life to its parent's. Elsewhere a program that
// ends without Cluster.Close leaves its brokers running.
func dieWithParent(*exec.Cmd) {}
