//go:build !unix

package console

// ReaderGone cannot tell on this system; the next write will.
func ReaderGone[Stream any](Stream) bool { return false }
