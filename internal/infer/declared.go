package infer

import (
	"strings"

	"kfeed/internal/avsc"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// These bound the different schemas of one input's files.
const maxSchemas, maxSchemasSize = 1000, 64 << 20

var primitives = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}

// typedFiles holds the schemas that the input's files declare.
type typedFiles struct {
	roots []*avsc.Type
	// hasUntyped says that some values came with no schema, so that none is known to hold all.
	hasUntyped bool

	last  record.TypedFile
	texts map[string]bool
	size  int
}

func (t *typedFiles) note(file record.TypedFile) *problem.Error {
	if t.hasUntyped = t.hasUntyped || file == nil; file == nil || file == t.last {
		return nil
	}
	t.last = file
	text := file.AvroSchema()
	if t.texts[text] {
		return nil
	}
	if t.size += len(text); len(t.roots) == maxSchemas || t.size > maxSchemasSize {
		return problem.New(problem.Input, "the files have more than %d different schemas, or more than %d MiB of them", maxSchemas, maxSchemasSize>>20).
			WithHint("give fewer files")
	}
	if t.texts == nil {
		t.texts = map[string]bool{}
	}
	root, depth := avsc.Parse(text)
	if depth > 2*maxDepth { // a level may be a union and a record
		return problem.New(problem.Input, "the file's schema is nested more than %d deep", maxDepth).WithHint("send the file under its own schema")
	}
	t.roots, t.texts[text] = append(t.roots, root), true
	return nil
}

// fieldsAt returns the field at a dotted path in each of the records that t may be.
func fieldsAt(t *avsc.Type, path string) (found []avsc.Field) {
	for _, each := range t.Alternatives() {
		for _, f := range each.Fields {
			if f.Name == path {
				found = append(found, f)
			} else if len(path) > len(f.Name) && path[len(f.Name)] == '.' && strings.HasPrefix(path, f.Name) {
				found = append(found, fieldsAt(f.Of, path[len(f.Name)+1:])...)
			}
		}
	}
	return found
}

// common returns the type that holds the values of a and b, if one of them does but for null.
func common(a, b *avsc.Type) *avsc.Type {
	wider, other := a.WithoutNull(), b.WithoutNull()
	switch first, second := wider.String(), other.String(); {
	case first == second, b.IsNull():
	case a.IsNull(), first == avsc.Primitive("int").String() && second == avsc.Primitive("long").String():
		wider = other
	case first != avsc.Primitive("long").String() || second != avsc.Primitive("int").String():
		return nil
	}
	if a.IsNullable() || b.IsNullable() {
		return wider.OrNull()
	}
	return wider
}
