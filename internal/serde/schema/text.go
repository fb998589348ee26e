package schema

import (
	"bytes"
	"fmt"
	"strings"

	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
)

// BadValue is the problem of a value that its schema does not take.
func BadValue(format string, args ...any) *problem.Error {
	return problem.New(problem.Input, format, args...)
}

// Excerpt shortens what a user wrote, for a message.
func Excerpt(text string) string {
	if short := fmt.Sprintf("%.60s", text); short != text {
		return short + "..."
	}
	return text
}

// booleanSpellings alternate between true and false.
var booleanSpellings = [...]string{"true", "false", "yes", "no", "1", "0", "t", "f", "y", "n"}

// BooleanCell reads a trimmed cell, in any letter case, as true or false.
func BooleanCell(cell string) (truth, ok bool) {
	for i, spelling := range booleanSpellings {
		if strings.EqualFold(cell, spelling) {
			return i%2 == 0, true
		}
	}
	return false, false
}

// Trim cuts the spaces around a cell, and leaves a literal string as it is.
func (s Strings) Trim(text []byte) []byte {
	if s == Literal {
		return text
	}
	return bytes.TrimSpace(text)
}

// Unquote returns the text of a JSON string, and uses scratch only if it has
// escapes. The text is not exact if it has half a surrogate pair.
func Unquote(quoted []byte, scratch *[]byte) (text []byte, exact bool) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], true
	}
	*scratch, exact = jsonscan.AppendUnquoted((*scratch)[:0], quoted)
	return *scratch, exact
}
