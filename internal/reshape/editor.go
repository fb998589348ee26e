// Package reshape edits the JSON object that is a record's value. It copies the
// text of the fields that stay, so they keep their order and their digits. What it
// drops or replaces, it also keeps out of the messages and dead letters of bad records.
package reshape

import (
	"bytes"
	"slices"

	"kfeed/internal/jsonscan"
)

// A Field is a member to put in an object.
type Field struct {
	name string
	// member is its JSON: the quoted name, a colon and the value.
	member []byte
}

// Name returns the field's name.
func (f Field) Name() string { return f.name }

// An Editor belongs to one goroutine.
type Editor struct {
	scanner jsonscan.Scanner
	// present marks the fields that the object at hand has already.
	present []bool
}

// AppendFilled appends object to dst, with those of the fields that it lacks at its
// end. It appends nothing, and returns false, unless object is one JSON object.
func (e *Editor) AppendFilled(dst, object []byte, fields []Field) (_ []byte, ok bool) {
	e.present = append(e.present[:0], make([]bool, len(fields))...)
	empty := true
	ok = jsonscan.At(object, jsonscan.SkipSpace(object, 0)) == '{' && e.scanner.Each(object, func(name, _ []byte) {
		empty = false
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.name == string(name) }); i >= 0 {
			e.present[i] = true
		}
	})
	if !ok {
		return dst, false
	}
	end := bytes.LastIndexByte(object, '}')
	dst = append(dst, object[:end]...)
	for i, f := range fields {
		if e.present[i] {
			continue
		}
		if !empty {
			dst = append(dst, ',')
		}
		dst, empty = append(dst, f.member...), false
	}
	return append(dst, object[end:]...), true
}
