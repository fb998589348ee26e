// Package avsc holds an Avro schema as its JSON has it, to be built, edited and printed.
// Unlike the encoder's model, it checks nothing, and keeps documentation, defaults and
// unknown attributes.
package avsc

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
)

// A Type has each name replaced by what it names, so that a definition can be dropped
// or moved while its uses stay. A recursive one is a cycle.
type Type struct {
	// Kind is Avro's word for it, such as long or record, and empty for a union.
	Kind string
	// Name is the full name that a named type wants. One with no dot takes the namespace
	// of the record around it.
	Name       string
	Attributes Attributes
	Fields     []Field
	// Items is an array's, or the values of a map.
	Items    *Type
	Branches []*Type
}

// A Field is one of a record.
type Field struct {
	Name       string
	Of         *Type
	Attributes Attributes
}

// An Attribute is a member of a type or field that is printed as it is.
type Attribute struct{ Name, JSON string }

// Attributes are the members of a JSON object in their order, or the elements of an array.
type Attributes []Attribute

// NullDefault is the default of a field that a record may lack.
var NullDefault = Attribute{"default", "null"}

// AttributesOf returns none for JSON that is no object or array.
func AttributesOf(json string) (all Attributes) {
	new(jsonscan.Scanner).Each([]byte(json), func(name, value []byte) { all = append(all, Attribute{string(name), string(value)}) })
	return all
}

// Take removes an attribute, and returns its JSON or "". Copies of the list keep it.
func (a *Attributes) Take(name string) (json string) {
	if i := slices.IndexFunc(*a, func(each Attribute) bool { return each.Name == name }); i >= 0 {
		json, *a = (*a)[i].JSON, slices.Concat((*a)[:i], (*a)[i+1:])
	}
	return json
}

// Text returns that of an attribute which is a string, or "".
func (a Attributes) Text(name string) string { return unquote(a.Take(name)) }

// Primitive returns a type that is only its kind.
func Primitive(kind string) *Type { return &Type{Kind: kind} }

// Logical returns a primitive type with a logical type.
func Logical(kind, meaning string) *Type {
	return &Type{Kind: kind, Attributes: Attributes{{"logicalType", Quote(meaning)}}}
}

// UnionOf returns a sole branch as it is.
func UnionOf(branches []*Type) *Type {
	if len(branches) == 1 {
		return branches[0]
	}
	return &Type{Branches: branches}
}

// Alternatives are a union's branches, or else t alone.
func (t *Type) Alternatives() []*Type {
	if t.Kind == "" {
		return t.Branches
	}
	return []*Type{t}
}

// IsRecord is false for a union.
func (t *Type) IsRecord() bool { return t.Kind == "record" }

// IsNull is false for a union.
func (t *Type) IsNull() bool { return t.Kind == "null" }

// IsNullable reports whether null is among the alternatives.
func (t *Type) IsNullable() bool { return slices.ContainsFunc(t.Alternatives(), (*Type).IsNull) }

// WithoutNull returns the other alternatives.
func (t *Type) WithoutNull() *Type {
	return UnionOf(slices.DeleteFunc(slices.Clone(t.Alternatives()), (*Type).IsNull))
}

// OrNull puts null first, since a default must be of a union's first branch.
func (t *Type) OrNull() *Type {
	return UnionOf(append([]*Type{Primitive("null")}, t.WithoutNull().Alternatives()...))
}

// OrNull returns a field that a record may lack.
func (f Field) OrNull() Field {
	f.Attributes.Take(NullDefault.Name)
	return Field{f.Name, f.Of.OrNull(), append(slices.Clip(f.Attributes), NullDefault)}
}

// SplitName cuts a full name at its last dot.
func SplitName(full string) (namespace, short string) {
	dot := strings.LastIndexByte(full, '.')
	return full[:max(dot, 0)], full[dot+1:]
}

// fullName has no dot first.
func fullName(name, namespace string) string {
	if !strings.Contains(name, ".") {
		name = namespace + "." + name
	}
	return strings.TrimPrefix(name, ".")
}

// Quote returns UTF-8 text as a JSON string.
func Quote(text string) string {
	json, _ := jsontext.AppendQuote(nil, text)
	return string(json)
}

// unquote returns "" for all but a string.
func unquote(json string) string {
	text, _ := jsontext.AppendUnquote(nil, json)
	return string(text)
}
