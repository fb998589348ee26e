//go:build !unix

package console

import "io"

// ReaderGone cannot tell on this system; the next write will.
func ReaderGone(io.Writer) bool { return false }
