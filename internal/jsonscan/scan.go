// Package jsonscan validates JSON and finds parts of it in one pass, without
// allocating. It says only whether text is JSON: wording why not is left to a
// full decoder, off the hot path. Only Tree, which builds whole values, uses one.
package jsonscan

import "unicode/utf8"

// maxDepth is the deepest nesting of objects and arrays that is accepted.
const maxDepth = 10_000

// invalid is the offset that the scanning functions return for bad JSON.
const invalid = -1

// A Scanner accepts what RFC 8259 does, repeated names too. The zero Scanner
// looks for no path. A Scanner belongs to one goroutine.
type Scanner struct {
	// RawBytes lets strings hold bytes that are not UTF-8.
	RawBytes bool

	root    *node
	targets []*node
	// escaped is set by a string that holds a backslash.
	escaped bool
	name    []byte
	// unfound counts the paths that Find still looks for.
	unfound int
}

// A Visitor is given each member of an object, or with a nil name each element
// of an array. The name is unquoted, and lasts until the scanner is used again.
type Visitor func(name, value []byte)

// Scan reports whether text is one JSON value, and finds the scanner's paths.
func (s *Scanner) Scan(text []byte) bool {
	for _, target := range s.targets {
		target.value = nil
	}
	end := s.value(text, SkipSpace(text, 0), s.root, 0)
	return end != invalid && SkipSpace(text, end) == len(text)
}

// Find is Scan for an object that is known to be valid, and to repeat no name.
// It stops at the last member that it needs.
func (s *Scanner) Find(object []byte) {
	s.unfound = len(s.targets)
	s.Scan(object)
	s.unfound = 0
}

// End returns where the value at the start of text ends.
func (s *Scanner) End(text []byte) (end int, ok bool) {
	end = s.value(text, SkipSpace(text, 0), nil, 0)
	return end, end != invalid
}

// Each visits the children of an object or array as it validates them. It
// reports whether text is one such value.
func (s *Scanner) Each(text []byte, visit Visitor) bool {
	end := invalid
	switch i := SkipSpace(text, 0); At(text, i) {
	case '{':
		end = s.object(text, i, nil, 1, visit)
	case '[':
		end = s.array(text, i, nil, 1, visit)
	}
	return end != invalid && SkipSpace(text, end) == len(text)
}

// value returns the end of the value that starts at i. The paths that lead into
// it are those below n.
func (s *Scanner) value(text []byte, i int, n *node, depth int) int {
	switch At(text, i) {
	case '"':
		return s.quoted(text, i)
	case '{':
		return s.object(text, i, n, depth+1, nil)
	case '[':
		return s.array(text, i, n, depth+1, nil)
	case 't':
		return literal(text, i, "true")
	case 'f':
		return literal(text, i, "false")
	case 'n':
		return literal(text, i, "null")
	}
	return number(text, i)
}

func (s *Scanner) object(text []byte, i int, n *node, depth int, visit Visitor) int {
	if depth > maxDepth {
		return invalid
	}
	if i = SkipSpace(text, i+1); At(text, i) == '}' {
		return i + 1
	}
	for At(text, i) == '"' {
		s.escaped = false
		end := s.quoted(text, i)
		if end == invalid {
			break
		}
		name, escaped := text[i:end], s.escaped
		var child *node
		if n != nil {
			child = n.member(s.unquoteName(name, escaped))
		}
		if i = SkipSpace(text, end); At(text, i) != ':' {
			break
		}
		i = SkipSpace(text, i+1)
		if end = s.value(text, i, child, depth); end == invalid {
			break
		}
		if child != nil {
			child.found(text[i:end:end], depth)
			if s.unfound > 0 && depth == 1 && child.isTarget {
				if s.unfound--; s.unfound == 0 {
					return len(text)
				}
			}
		}
		if visit != nil {
			visit(s.unquoteName(name, escaped), text[i:end:end])
		}
		if i = SkipSpace(text, end); At(text, i) == '}' {
			return i + 1
		} else if At(text, i) != ',' {
			break
		}
		i = SkipSpace(text, i+1)
	}
	return invalid
}

func (s *Scanner) array(text []byte, i int, n *node, depth int, visit Visitor) int {
	if depth > maxDepth {
		return invalid
	}
	if i = SkipSpace(text, i+1); At(text, i) == ']' {
		return i + 1
	}
	for index := 0; ; index++ {
		var child *node
		if n != nil {
			child = n.element(index)
		}
		end := s.value(text, i, child, depth)
		if end == invalid {
			return invalid
		}
		if child != nil {
			child.found(text[i:end:end], depth)
		}
		if visit != nil {
			visit(nil, text[i:end:end])
		}
		if i = SkipSpace(text, end); At(text, i) == ']' {
			return i + 1
		} else if At(text, i) != ',' {
			return invalid
		}
		i = SkipSpace(text, i+1)
	}
}

func (s *Scanner) unquoteName(name []byte, escaped bool) []byte {
	if escaped {
		return s.unescapeName(name)
	}
	return name[1 : len(name)-1]
}

func (s *Scanner) unescapeName(name []byte) []byte {
	s.name, _ = AppendUnquoted(s.name[:0], name)
	return s.name
}

// quoted returns the end of the string that starts at i.
func (s *Scanner) quoted(text []byte, i int) int {
	for i++; ; {
		i = skipPlain(text, i)
		switch c := At(text, i); {
		case c == '"':
			return i + 1
		case c == '\\':
			s.escaped = true
			if i = escape(text, i); i == invalid {
				return invalid
			}
		case c < ' ':
			return invalid
		case c < utf8.RuneSelf || s.RawBytes:
			i++
		default:
			_, size := utf8.DecodeRune(text[i:])
			if size == 1 {
				return invalid
			}
			i += size
		}
	}
}
