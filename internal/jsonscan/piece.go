package jsonscan

import "bytes"

// IsPiece reports whether a line that is not JSON looks like one line of a
// pretty-printed value.
func IsPiece(line []byte) bool {
	text := bytes.TrimSpace(line)
	if len(text) == 0 {
		return false
	}
	switch first, last := text[0], text[len(text)-1]; first {
	case '}', ']':
		return true
	case '{', '[':
		return last == '{' || last == '[' || last == ','
	case '"':
		_, rest, _ := bytes.Cut(text[1:], []byte{'"'})
		return bytes.HasPrefix(bytes.TrimSpace(rest), []byte{':'})
	}
	return false
}
