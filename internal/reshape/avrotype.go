package reshape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
)

// An avroType is a schema as its JSON has it, with each name replaced by what it names,
// so that a definition can be dropped or moved while its uses stay. Unlike the
// encoder's model, it keeps the attributes that it does not know.
type avroType struct {
	// kind is "union", or else the type as the schema spells it: "record", "long".
	kind string
	// namespace and name are empty unless the type is a named one.
	namespace, name string
	fields          []avroField
	// inner are a union's branches, or the one item of an array or map.
	inner      []*avroType
	attributes []attribute
}

type avroField struct {
	name       string
	of         *avroType
	attributes []attribute
}

type attribute struct{ name, json string }

func attributesOf(object string) (all []attribute) {
	new(jsonscan.Scanner).Each([]byte(object), func(name, value []byte) { all = append(all, attribute{string(name), string(value)}) })
	return all
}

// take removes an attribute, and returns its JSON or "".
func take(attributes *[]attribute, name string) (json string) {
	if i := slices.IndexFunc(*attributes, func(a attribute) bool { return a.name == name }); i >= 0 {
		json, *attributes = (*attributes)[i].json, slices.Concat((*attributes)[:i], (*attributes)[i+1:])
	}
	return json
}

func unquoted(json string) string {
	text, _ := jsontext.AppendUnquote(nil, json) // what is no string has no text
	return string(text)
}

func quoted(text string) string {
	json, _ := jsontext.AppendQuote(nil, text) // it came from JSON, or from ParseEdit
	return string(json)
}

func qualify(namespace, name string) (string, string) {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[:dot], name[dot+1:]
	}
	return namespace, name
}

// namedTypes are those defined so far, by namespace and name.
type namedTypes map[[2]string]*avroType

// parse reads a schema that is known to be sound.
func (named namedTypes) parse(json, namespace string) *avroType {
	if strings.HasPrefix(json, `"`) {
		return named.resolve(unquoted(json), namespace)
	}
	t := &avroType{attributes: attributesOf(json)}
	if strings.HasPrefix(json, "[") {
		for _, branch := range t.attributes {
			t.inner = append(t.inner, named.parse(branch.json, namespace))
		}
		return &avroType{kind: "union", inner: t.inner}
	}
	spelt := take(&t.attributes, "type")
	switch t.kind = unquoted(spelt); t.kind {
	case "":
		if spelt != "" && spelt != `""` {
			return named.parse(spelt, namespace)
		}
	case "array", "map":
		t.inner = []*avroType{named.parse(take(&t.attributes, itemsName(t.kind)), namespace)}
	case "record", "error", "enum", "fixed":
		if own := take(&t.attributes, "namespace"); strings.HasPrefix(own, `"`) {
			namespace = unquoted(own)
		}
		t.namespace, t.name = qualify(namespace, unquoted(take(&t.attributes, "name")))
		named[[2]string{t.namespace, t.name}] = t
		for _, item := range attributesOf(take(&t.attributes, "fields")) {
			f := avroField{attributes: attributesOf(item.json)}
			f.name, f.of = unquoted(take(&f.attributes, "name")), named.parse(take(&f.attributes, "type"), t.namespace)
			t.fields = append(t.fields, f)
		}
	default:
		if known := named.resolve(t.kind, namespace); known.name != "" {
			return known
		}
	}
	return t
}

func (named namedTypes) resolve(spelt, namespace string) *avroType {
	namespace, name := qualify(namespace, spelt)
	for _, key := range [][2]string{{namespace, name}, {"", spelt}} {
		if t := named[key]; t != nil {
			return t
		}
	}
	return &avroType{kind: spelt}
}

func itemsName(kind string) string {
	if kind == "map" {
		return "values"
	}
	return "items"
}

func (t *avroType) isRecord() bool { return t.kind == "record" || t.kind == "error" }
func (t *avroType) isNull() bool   { return t.kind == "null" }

// unlessNull returns the other branch of a union with null, and else t.
func (t *avroType) unlessNull() *avroType {
	if i := slices.IndexFunc(t.inner, (*avroType).isNull); t.kind == "union" && len(t.inner) == 2 && i >= 0 {
		return t.inner[1-i]
	}
	return t
}

// orNull returns a field that a record may lack.
func (f avroField) orNull() avroField {
	branches := []*avroType{f.of}
	if f.of.kind == "union" {
		branches = slices.Clone(f.of.inner)
	}
	f.of = &avroType{kind: "union", inner: append([]*avroType{{kind: "null"}}, slices.DeleteFunc(branches, (*avroType).isNull)...)}
	take(&f.attributes, "default")
	f.attributes = append(slices.Clip(f.attributes), attribute{"default", "null"})
	return f
}

// A schemaWriter defines each named type at its first use. An edited record whose
// original is also used gets a number.
type schemaWriter struct {
	strings.Builder
	names map[*avroType]string
	taken map[[2]string]bool
}

func (t *avroType) json() string {
	w := schemaWriter{names: map[*avroType]string{}, taken: map[[2]string]bool{}}
	w.write(t, "")
	return w.String()
}

func (w *schemaWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func (w *schemaWriter) write(t *avroType, namespace string) {
	switch name, defined := w.names[t]; {
	case defined:
		w.printf("%s", quoted(strings.TrimPrefix(t.namespace+"."+name, ".")))
	case t.kind == "union":
		w.printf("[")
		for i, branch := range t.inner {
			w.printf("%s", ","[:min(i, 1)])
			w.write(branch, namespace)
		}
		w.printf("]")
	case t.name == "" && len(t.inner)+len(t.attributes) == 0:
		w.printf("%s", quoted(t.kind))
	default:
		if w.printf(`{"type":%s`, quoted(t.kind)); t.name != "" {
			w.define(t, namespace)
		} else if len(t.inner) > 0 {
			w.printf(`,%q:`, itemsName(t.kind))
			w.write(t.inner[0], namespace)
		}
		w.close(t.attributes)
	}
}

func (w *schemaWriter) define(t *avroType, namespace string) {
	name := t.name
	for n := 2; w.taken[[2]string{t.namespace, name}]; n++ {
		name = fmt.Sprint(t.name, "_", n)
	}
	w.names[t], w.taken[[2]string{t.namespace, name}] = name, true
	if w.printf(`,"name":%s`, quoted(name)); t.namespace != namespace {
		w.printf(`,"namespace":%s`, quoted(t.namespace))
	}
	if !t.isRecord() {
		return
	}
	w.printf(`,"fields":[`)
	for i, f := range t.fields {
		w.printf(`%s{"name":%s,"type":`, ","[:min(i, 1)], quoted(f.name))
		w.write(f.of, t.namespace)
		w.close(f.attributes)
	}
	w.printf("]")
}

func (w *schemaWriter) close(attributes []attribute) {
	for _, a := range attributes {
		w.printf(",%s:%s", quoted(a.name), a.json)
	}
	w.printf("}")
}
