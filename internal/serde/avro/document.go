package avro

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"

	"kfeed/internal/serde/schema"
)

// A document is JSON laid out flat in one pass, so that a union can try a value
// many times without scanning it again. Each value is followed by its children.
type document struct {
	text    []byte
	values  []value
	scanner jsonscan.Scanner
	// anyDepth lifts maxDepth, for a text whose depth is bounded already.
	anyDepth, tooDeep bool
}

// A ref is an index into a document's values. The root is 0.
type ref int32

type span struct{ start, end int32 }

type value struct {
	name, text span
	// after is the first value that is not inside this one.
	after ref
}

const notJSON = -1

var (
	errTooDeep = fmt.Errorf("is nested more than %d deep", maxDepth)
	errTooLong = errors.New("is longer than 2 GiB")
)

// read returns errors that are worded to follow a name for the text.
func (d *document) read(text []byte) error {
	if len(text) > math.MaxInt32 {
		return errTooLong
	}
	d.text, d.values, d.tooDeep = text, d.values[:0], false
	switch end := d.value(span{}, jsonscan.SkipSpace(d.text, 0), 0); {
	case d.tooDeep:
		return errTooDeep
	case end == notJSON || jsonscan.SkipSpace(d.text, end) != len(text):
		return whyNotJSON(text)
	}
	return nil
}

func whyNotJSON(text []byte) error {
	_, err := jsontext.AppendFormat(nil, text)
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return errors.New("is not JSON")
	}
	before := text[:min(int(syntax.ByteOffset), len(text))]
	place := fmt.Sprintf("byte %d", len(before)-bytes.LastIndexByte(before, '\n'))
	if lines := bytes.Count(before, []byte("\n")); lines > 0 {
		place = fmt.Sprintf("line %d, %s", lines+1, place)
	}
	if pointer := syntax.JSONPointer; pointer != "" {
		place += fmt.Sprintf(", in %.80q", string(pointer))
	}
	return fmt.Errorf("is not JSON at %s: %w", place, syntax.Err)
}

// value lays out the value that starts at i, and returns its end.
func (d *document) value(name span, i, depth int) (end int) {
	self := len(d.values)
	d.values = append(d.values, value{})
	switch jsonscan.At(d.text, i) {
	case '{':
		end = d.container(i, '}', depth+1)
	case '[':
		end = d.container(i, ']', depth+1)
	default:
		end = d.scalar(i)
	}
	d.values[self] = value{name, span{int32(i), int32(end)}, ref(len(d.values))}
	return end
}

func (d *document) scalar(i int) int {
	size, ok := d.scanner.End(d.text[i:])
	if !ok {
		return notJSON
	}
	return i + size
}

func (d *document) container(i int, closer byte, depth int) int {
	if d.tooDeep = depth > maxDepth && !d.anyDepth; d.tooDeep {
		return notJSON
	}
	if i = jsonscan.SkipSpace(d.text, i+1); jsonscan.At(d.text, i) == closer {
		return i + 1
	}
	for {
		var name span
		if closer == '}' {
			if name, i = d.memberName(i); i == notJSON {
				return notJSON
			}
		}
		if i = d.value(name, i, depth); i == notJSON {
			return notJSON
		}
		if i = jsonscan.SkipSpace(d.text, i); jsonscan.At(d.text, i) == closer {
			return i + 1
		} else if jsonscan.At(d.text, i) != ',' {
			return notJSON
		}
		i = jsonscan.SkipSpace(d.text, i+1)
	}
}

// memberName returns the name that starts at i, and where its value starts.
func (d *document) memberName(i int) (span, int) {
	if jsonscan.At(d.text, i) != '"' {
		return span{}, notJSON
	}
	end := d.scalar(i)
	colon := jsonscan.SkipSpace(d.text, end)
	if jsonscan.At(d.text, colon) != ':' {
		return span{}, notJSON
	}
	return span{int32(i), int32(end)}, jsonscan.SkipSpace(d.text, colon+1)
}

func (d *document) slice(s span) []byte { return d.text[s.start:s.end] }

// raw returns the JSON text of a value.
func (d *document) raw(r ref) []byte { return d.slice(d.values[r].text) }

// first returns the byte that tells a value's type.
func (d *document) first(r ref) byte { return d.text[d.values[r].text.start] }

// size counts a value and all that is inside it.
func (d *document) size(r ref) int { return int(d.values[r].after - r) }

// name returns the name of a member. It is not exact if it has half a surrogate pair.
func (d *document) name(r ref) (_ []byte, exact bool) {
	return schema.Unquote(d.slice(d.values[r].name), new([]byte))
}

func (d *document) children(r ref) iter.Seq[ref] {
	return func(yield func(ref) bool) {
		for child, end := r+1, d.values[r].after; child < end && yield(child); {
			child = d.values[child].after
		}
	}
}

func (d *document) count(r ref) (n int) {
	for range d.children(r) {
		n++
	}
	return n
}
