package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An avroType is a type as it will be printed. A recursive one is a cycle.
type avroType struct {
	// kind is Avro's word for it, such as long or record, and empty for a union.
	kind string
	// name is the full name that a named type wants. The writer makes it unique.
	name       string
	attributes []attribute
	fields     []avroField
	// items is an array's, or the values of a map.
	items    *avroType
	branches []*avroType
}

type avroField struct {
	name       string
	of         *avroType
	attributes []attribute
}

// An attribute is a member of a type or field that is printed as it is.
type attribute struct{ name, json string }

func primitive(kind string) *avroType { return &avroType{kind: kind} }

func logical(kind, meaning string) *avroType {
	return &avroType{kind: kind, attributes: []attribute{{"logicalType", strconv.Quote(meaning)}}}
}

func unionOf(branches []*avroType) *avroType {
	if len(branches) == 1 {
		return branches[0]
	}
	return &avroType{branches: branches}
}

func (t *avroType) alternatives() []*avroType {
	if t.kind == "" {
		return t.branches
	}
	return []*avroType{t}
}

func (t *avroType) isNull() bool { return t.kind == "null" }
func (t *avroType) isNullable() bool {
	return slices.ContainsFunc(t.alternatives(), (*avroType).isNull)
}

func (t *avroType) withoutNull() *avroType {
	return unionOf(slices.DeleteFunc(slices.Clone(t.alternatives()), (*avroType).isNull))
}

// orNull puts null first, since a default must be of a union's first branch.
func (t *avroType) orNull() *avroType {
	return unionOf(append([]*avroType{primitive("null")}, t.withoutNull().alternatives()...))
}

// write prints a schema with a line for each field.
func write(t *avroType) string {
	w := writer{names: map[*avroType]string{}, wanted: map[string]int{}}
	w.write(t, "", "\n")
	return w.String() + "\n"
}

type writer struct {
	strings.Builder
	// names are those of the types that have been defined. wanted counts the types that asked for each.
	names  map[*avroType]string
	wanted map[string]int
}

func (w *writer) add(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// write takes the namespace of the record around t, and the start of that record's lines.
func (w *writer) write(t *avroType, namespace, newLine string) {
	switch {
	case w.names[t] != "":
		w.add(quote(w.names[t]))
	case t.kind == "":
		w.add("[")
		for i, branch := range t.branches {
			if i > 0 {
				w.add(", ")
			}
			w.write(branch, namespace, newLine)
		}
		w.add("]")
	case t.name == "" && t.items == nil && len(t.attributes) == 0:
		w.add(quote(t.kind))
	default:
		w.add(`{"type": `, quote(t.kind))
		if t.name != "" {
			namespace = w.define(t, namespace)
		}
		w.attributes(t.attributes)
		w.contents(t, namespace, newLine)
		w.add("}")
	}
}

// define writes a type's name, and returns its namespace. A name without one takes the outer.
func (w *writer) define(t *avroType, outer string) (namespace string) {
	namespace, _ = splitName(t.name)
	namespace = cmp.Or(namespace, outer)
	name := fullName(t.name, namespace)
	for w.wanted[name]++; w.wanted[name] > 1; w.wanted[name]++ {
		name = fmt.Sprint(name, "_", w.wanted[name])
	}
	w.names[t] = name
	_, short := splitName(name)
	if w.add(`, "name": `, quote(short)); namespace != outer {
		w.add(`, "namespace": `, quote(namespace))
	}
	return namespace
}

func (w *writer) attributes(all []attribute) {
	for _, a := range all {
		w.add(", ", quote(a.name), ": ", a.json)
	}
}

func (w *writer) contents(t *avroType, namespace, newLine string) {
	switch t.kind {
	case "array":
		w.add(`, "items": `)
		w.write(t.items, namespace, newLine)
	case "map":
		w.add(`, "values": `)
		w.write(t.items, namespace, newLine)
	case "record":
		w.add(`, "fields": [`)
		for i, f := range t.fields {
			if i > 0 {
				w.add(",")
			}
			w.add(newLine, `  {"name": `, quote(f.name), `, "type": `)
			w.write(f.of, namespace, newLine+"  ")
			w.attributes(f.attributes)
			w.add("}")
		}
		w.add(newLine, "]")
	}
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // every name comes from valid JSON
	return string(quoted)
}
