package console

import (
	"io"

	"golang.org/x/term"
)

type descriptor interface{ Fd() uintptr }

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal[Stream any](stream Stream) bool {
	f, ok := any(stream).(descriptor)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Width is the width of the terminal behind out, or 80.
func Width(out io.Writer) int {
	if f, ok := out.(descriptor); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}
