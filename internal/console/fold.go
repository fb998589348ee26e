package console

import (
	"strings"
	"unicode/utf8"
)

// fold keeps a terminal from cutting a word or a number of text in two, where
// text starts at the given column. It pads to the edge and adds no newline, so
// that a command in a hint is still one line when it is copied.
func fold(text string, column, width int) string {
	var folded strings.Builder
	for word := range strings.SplitAfterSeq(text, " ") {
		length := utf8.RuneCountInString(word)
		// A word's space moves with it, or the next row would start with one.
		if column > 0 && column+length > width && length <= width {
			folded.WriteString(strings.Repeat(" ", width-column))
			column = 0
		}
		folded.WriteString(word)
		column = (column + length) % width
	}
	return folded.String()
}
