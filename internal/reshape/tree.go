package reshape

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A step is one name of the edits' paths, which share their beginnings.
type step struct {
	name string
	// path leads to the step's children, so it ends in a dot unless it is the root's.
	path string
	// index is the name as a place in an array, or negative.
	index    int
	quoted   []byte
	children []*step
	// removal is the Drop or Rename of this field, and set its Set.
	removal, set *change
	// arrivals put a value at this step or below it.
	arrivals []*change

	// seenIn is the last object that had this field, and keptIn the last pass that kept it.
	seenIn, keptIn uint64
}

// A change is an Edit, and what it has met in the value at hand.
type change struct {
	Edit
	to *step
	// value is the JSON to put at to, if hasValue.
	value    []byte
	hasValue bool
	found    int
	placed   bool
}

// add returns the step at a path. An arrival is noted all along the way.
func (s *step) add(path string, arrival *change) *step {
	for name := range strings.SplitSeq(path, ".") {
		child := s.child([]byte(name))
		if child == nil {
			child = &step{name: name, path: s.path + name + ".", index: -1}
			if index, err := strconv.Atoi(name); err == nil {
				child.index = index
			}
			child.quoted, _ = jsontext.AppendQuote(nil, name) // ParseEdit has checked the UTF-8
			s.children = append(s.children, child)
		}
		if s = child; arrival != nil {
			s.arrivals = append(s.arrivals, arrival)
		}
	}
	return s
}

func (s *step) child(name []byte) *step {
	for _, child := range s.children {
		if child.name == string(name) {
			return child
		}
	}
	return nil
}

// member returns the step of a member, whose name may hold dots and so take several.
func (s *step) member(name []byte) *step {
	for s != nil {
		dot := bytes.IndexByte(name, '.')
		if dot < 0 {
			return s.child(name)
		}
		s, name = s.child(name[:dot]), name[dot+1:]
	}
	return nil
}

func (s *step) element(index int) *step {
	for _, child := range s.children {
		if child.index == index {
			return child
		}
	}
	return nil
}

// awaited returns a change that has yet to put its value at or below s, or nil.
func (s *step) awaited() *change {
	for _, c := range s.arrivals {
		if c.hasValue && !c.placed {
			return c
		}
	}
	return nil
}
