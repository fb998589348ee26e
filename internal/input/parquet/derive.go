package parquet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/problem"
)

// A Shape is the columns of some files, from which an Avro schema is derived. The
// zero Shape has no file. A Shape never changes.
type Shape struct {
	root *field
	// conflicts name the columns to which two files give types that no one type holds.
	conflicts []*problem.Error
}

// A field is the type of a node, in all the files that have it.
type field struct {
	name     string
	kind     kind
	nullable bool
	leaf     avroType
	// children are a struct's fields, or the one item of a list or map.
	children []*field
	// file is the first that gave it this type.
	file string
	// conflict numbers its entry in the shape's conflicts from 1, if the files disagree.
	conflict int
}

// Shape returns that of the file, which messages will call name.
func (r *Reader) Shape(name string) Shape { return Shape{root: fieldOf(r.root, name)} }

func fieldOf(n *node, file string) *field {
	f := &field{name: n.name, kind: n.kind, nullable: n.nullable, leaf: n.avro, file: file}
	children := n.children
	if n.kind == mapKind { // in Avro, every key is a string
		children = children[1:]
	}
	for _, child := range children {
		f.children = append(f.children, fieldOf(child, file))
	}
	return f
}

// IsZero reports whether the shape has no file.
func (s Shape) IsZero() bool { return s.root == nil }

// conflictMark is an attribute that follows a column without a type through reshaping.
const conflictMark = `"kfeed_conflict":%d}`

// ConflictIn names a column on whose type the files disagree, if the shape's AvroSchema
// still has one after it was reshaped.
func (s Shape) ConflictIn(avroSchema string) *problem.Error {
	for i, conflict := range s.conflicts {
		if strings.Contains(avroSchema, fmt.Sprintf(conflictMark, i+1)) {
			return conflict
		}
	}
	return nil
}

// Merge returns the shape that holds the rows of both. A column that one lacks becomes
// nullable. It fails if a column is text in one and bytes in the other, since JSON
// spells them alike.
func (s Shape) Merge(other Shape) (Shape, *problem.Error) {
	if s.IsZero() {
		return other, nil
	}
	root, err := s.merge(s.root, other.root, "")
	return Shape{root, s.conflicts}, err
}

func (s *Shape) merge(a, b *field, path string) (_ *field, err *problem.Error) {
	merged := *a
	switch {
	case a.conflict > 0, b.leaf == avroNull, a.leaf == avroLong && b.leaf == avroInt:
	case a.leaf == avroNull, a.leaf == avroInt && b.leaf == avroLong:
		merged = *b
	case a.kind != b.kind || a.leaf != b.leaf:
		conflict := problem.New(problem.Input, "the column %.200q is %s in %s, and %s in %s", strings.TrimPrefix(path, "."), a.typeName(), a.file, b.typeName(), b.file)
		if a.leaf == avroString && b.leaf == avroBytes || a.leaf == avroBytes && b.leaf == avroString {
			return nil, conflict.WithHint("send them in separate runs, or export them with one type")
		}
		s.conflicts = append(slices.Clip(s.conflicts), conflict)
		merged = field{name: a.name, leaf: avroNull, conflict: len(s.conflicts)}
	case a.kind == structKind:
		merged.children, err = s.mergeFields(a.children, b.children, path)
	case a.kind != leafKind:
		merged.children = make([]*field, 1)
		merged.children[0], err = s.merge(a.children[0], b.children[0], path)
	}
	merged.nullable = a.nullable || b.nullable
	return &merged, err
}

func (s *Shape) mergeFields(ours, theirs []*field, path string) (merged []*field, err *problem.Error) {
	unmatched := make(map[string]*field, len(theirs))
	for _, f := range theirs {
		unmatched[f.name] = f
	}
	for _, f := range ours {
		if other := unmatched[f.name]; other == nil {
			f = f.orNull()
		} else if f, err = s.merge(f, other, path+"."+f.name); err != nil {
			return nil, err
		}
		delete(unmatched, f.name)
		merged = append(merged, f)
	}
	for _, f := range theirs {
		if unmatched[f.name] != nil {
			merged = append(merged, f.orNull())
		}
	}
	return merged, nil
}

func (f field) orNull() *field {
	f.nullable = true
	return &f
}

func (f *field) typeName() string {
	return [...]string{leafKind: f.leaf.String(), structKind: "a struct", listKind: "a list", mapKind: "a map"}[f.kind]
}

// AvroSchema returns a record that holds the rows' JSON, with a nullable string for each
// path field that is no column. Its fields are named as the columns are, even where Avro
// forbids that.
func (s Shape) AvroSchema(pathFields []string) string {
	root := *s.root
	root.children = slices.Clone(root.children)
	for _, name := range pathFields {
		if !slices.ContainsFunc(root.children, func(f *field) bool { return f.name == name }) {
			root.children = append(root.children, &field{name: name, nullable: true, leaf: avroString})
		}
	}
	w := schemaWriter{taken: map[string]int{}}
	w.nullable(&root, "Row")
	return string(w.text)
}

type schemaWriter struct {
	text []byte
	// taken counts the named types that wanted each name.
	taken map[string]int
}

func (w *schemaWriter) printf(format string, args ...any) {
	w.text = fmt.Appendf(w.text, format, args...)
}

// nullable writes a field's type, which is called name if it needs one.
func (w *schemaWriter) nullable(f *field, name string) {
	if f.nullable && f.leaf != avroNull {
		w.printf(`["null",`)
		defer w.printf(`]`)
	}
	switch t := f.leaf; {
	case f.conflict > 0:
		w.printf(`{"type":"null",`+conflictMark, f.conflict)
	case f.kind == structKind:
		w.record(f, w.unique(name))
	case f.kind == listKind:
		w.printf(`{"type":"array","items":`)
		w.nullable(f.children[0], name)
		w.printf(`}`)
	case f.kind == mapKind:
		w.printf(`{"type":"map","values":`)
		w.nullable(f.children[0], name)
		w.printf(`}`)
	case t == avroDuration:
		w.printf(`{"type":"fixed","name":%q,"size":12,"logicalType":"duration"}`, w.unique(name))
	case t.precision > 0:
		w.printf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, t.precision, t.scale)
	case t.logical != "":
		w.printf(`{"type":%q,"logicalType":%q}`, t.name, t.logical)
	default:
		w.printf(`%q`, t.name)
	}
}

func (w *schemaWriter) record(f *field, name string) {
	w.printf(`{"type":"record","name":%q,"fields":[`, name)
	for i, child := range f.children {
		if i > 0 {
			w.printf(`,`)
		}
		w.printf(`{"name":`)
		w.text, _ = jsontext.AppendQuote(w.text, child.name) // its UTF-8 has been checked
		w.printf(`,"type":`)
		if w.nullable(child, name+"_"+child.name); child.nullable {
			w.printf(`,"default":null`)
		}
		w.printf(`}`)
	}
	w.printf(`]}`)
}

func (w *schemaWriter) unique(name string) string {
	name = regexp.MustCompile(`\W`).ReplaceAllString(name, "_")
	for w.taken[name]++; w.taken[name] > 1; w.taken[name]++ {
		name = fmt.Sprint(name, "_", w.taken[name])
	}
	return name
}
