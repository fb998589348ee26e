//go:build !unix

package pipeline

// awaitSignalDelivery has no way to wait on this system.
func awaitSignalDelivery() {}
