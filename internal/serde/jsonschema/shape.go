package jsonschema

import (
	"encoding/json"
	"slices"

	library "github.com/santhosh-tekuri/jsonschema/v6"
)

// types is a set of JSON's types. An integer is a number.
type types uint8

const (
	nullType types = 1 << iota
	booleanType
	numberType
	stringType
	arrayType
	objectType
)

var typeNames = map[string]types{
	"null": nullType, "boolean": booleanType, "integer": numberType, "number": numberType,
	"string": stringType, "array": arrayType, "object": objectType,
}

func typeOf(value any) types {
	switch value.(type) {
	case bool:
		return booleanType
	case json.Number:
		return numberType
	case string:
		return stringType
	case []any:
		return arrayType
	case map[string]any:
		return objectType
	}
	return nullType
}

// A shape is what a schema says of one place in a value, before the value is known.
// It is one schema's own keywords, or else all or either of its parts. The nil shape
// says nothing.
type shape struct {
	own    *library.Schema
	parts  []*shape
	either bool
	// named are the types that some keyword mentions, and barred those that cannot pass.
	named, barred types
	// enum says that some schema lists its values.
	enum bool
}

func (s *shape) wanted() types {
	if s == nil {
		return 0
	}
	return s.named &^ s.barred
}

func (s *shape) hasEnum() bool { return s != nil && s.enum }

func (s *shape) bars(t types) bool { return s != nil && s.barred&t != 0 }

func join(either bool, parts []*shape) *shape {
	var distinct []*shape
	for _, part := range parts {
		if (part != nil || either) && !slices.Contains(distinct, part) {
			distinct = append(distinct, part)
		}
	}
	switch len(distinct) {
	case 0:
		return nil
	case 1:
		return distinct[0]
	}
	s := &shape{parts: distinct, either: either}
	var barredByAny, allowedByAny types
	for _, part := range distinct {
		if part == nil {
			part = &shape{}
		}
		s.named, s.enum = s.named|part.wanted(), s.enum || part.enum
		barredByAny, allowedByAny = barredByAny|part.barred, allowedByAny|^part.barred
	}
	if s.barred = barredByAny; either {
		s.barred = ^allowedByAny
	}
	return s
}

// accepts reports whether the schemas that speak of this place take a value.
func (s *shape) accepts(value any) bool {
	switch {
	case s.own != nil:
		return s.own.Validate(value) == nil
	case s.either:
		return slices.ContainsFunc(s.parts, func(part *shape) bool { return part != nil && part.accepts(value) })
	}
	return !slices.ContainsFunc(s.parts, func(part *shape) bool { return !part.accepts(value) })
}

// refuses reports whether additionalProperties: false shuts a name out of every branch.
func (s *shape) refuses(name string) bool {
	switch {
	case s == nil:
		return false
	case s.own != nil:
		return s.own.AdditionalProperties == false && len(declared(s.own, name)) == 0
	case s.either:
		return !s.bars(objectType) && !slices.ContainsFunc(s.parts, func(part *shape) bool { return !part.bars(objectType) && !part.refuses(name) })
	}
	return slices.ContainsFunc(s.parts, func(part *shape) bool { return part.refuses(name) })
}

type shapes map[*library.Schema]*shape

func (known shapes) of(s *library.Schema) *shape {
	if found, ok := known[s]; ok || s == nil {
		return found
	}
	known[s] = nil // ends a cycle of references
	parts := []*shape{ownShape(s), known.of(s.Ref), known.of(s.RecursiveRef),
		known.joined(false, s.AllOf), known.joined(true, s.AnyOf), known.joined(true, s.OneOf),
		known.joined(true, []*library.Schema{s.Then, s.Else})}
	if s.DynamicRef != nil {
		parts = append(parts, known.of(s.DynamicRef.Ref))
	}
	known[s] = join(false, parts)
	return known[s]
}

func (known shapes) joined(either bool, schemas []*library.Schema) *shape {
	if len(schemas) == 1 {
		return known.of(schemas[0])
	}
	parts := make([]*shape, len(schemas))
	for i, s := range schemas {
		parts[i] = known.of(s)
	}
	return join(either, parts)
}

func ownShape(s *library.Schema) *shape {
	own := &shape{own: s, enum: s.Enum != nil}
	switch {
	case s.Const != nil:
		own.named = typeOf(*s.Const)
	case s.Enum != nil:
		for _, value := range s.Enum.Values {
			own.named |= typeOf(value)
		}
	case s.Types != nil:
		for _, name := range s.Types.ToStrings() {
			own.named |= typeNames[name]
		}
	}
	if own.named != 0 {
		own.barred = ^own.named
	} else if len(s.Properties) > 0 {
		own.named = objectType
	}
	return own
}

// child is the shape of what pick chooses within an object or an array.
func (known shapes) child(s *shape, parent types, pick func(*library.Schema) []*library.Schema) *shape {
	switch {
	case s == nil:
		return nil
	case s.own != nil:
		return known.joined(false, pick(s.own))
	}
	var parts []*shape
	for _, part := range s.parts {
		if !part.bars(parent) {
			parts = append(parts, known.child(part, parent, pick))
		}
	}
	return join(s.either, parts)
}

func (known shapes) member(s *shape, name string) *shape {
	return known.child(s, objectType, func(own *library.Schema) []*library.Schema {
		found := declared(own, name)
		if additional, ok := own.AdditionalProperties.(*library.Schema); ok && len(found) == 0 {
			return append(found, additional)
		}
		return found
	})
}

func (known shapes) element(s *shape, index int) *shape {
	return known.child(s, arrayType, func(own *library.Schema) []*library.Schema {
		first, rest := own.PrefixItems, own.Items2020
		switch items := own.Items.(type) {
		case *library.Schema:
			rest = items
		case []*library.Schema:
			first = items
			rest, _ = own.AdditionalItems.(*library.Schema)
		}
		if index < len(first) {
			return first[index : index+1]
		}
		return []*library.Schema{rest}
	})
}

func declared(s *library.Schema, name string) []*library.Schema {
	var found []*library.Schema
	if property, ok := s.Properties[name]; ok {
		found = append(found, property)
	}
	for pattern, property := range s.PatternProperties {
		if pattern.MatchString(name) {
			found = append(found, property)
		}
	}
	return found
}
