package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// These bound the different schemas of one input's files.
const maxSchemas, maxSchemasSize = 1000, 64 << 20

var primitives = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}

// typedFiles holds the schemas that the input's files declare.
type typedFiles struct {
	roots []*avroType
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
	p := schemaParser{named: map[string]*avroType{}}
	t.roots, t.texts[text] = append(t.roots, p.parse([]byte(text), "", 0)), true
	return p.err
}

// A schemaParser reads a schema that a file's reader has accepted. Unlike that reader,
// it keeps documentation, defaults and unknown attributes.
type schemaParser struct {
	named map[string]*avroType
	err   *problem.Error
}

func (p *schemaParser) parse(text []byte, namespace string, depth int) *avroType {
	if depth > 2*maxDepth { // a level may be a union and a record
		p.err = problem.New(problem.Input, "the file's schema is nested more than %d deep", maxDepth).WithHint("send the file under its own schema")
		return primitive("null")
	}
	switch jsontext.Value(text).Kind() {
	case '[':
		union := new(avroType)
		for _, branch := range childrenOf(text) {
			union.branches = append(union.branches, p.parse([]byte(branch.json), namespace, depth+1))
		}
		return union
	case '{':
		return p.complex(childrenOf(text), namespace, depth+1)
	}
	name := unquote(string(text))
	return cmp.Or(p.named[fullName(name, namespace)], p.named[strings.TrimPrefix(name, ".")], primitive(name))
}

func (p *schemaParser) complex(all members, namespace string, depth int) *avroType {
	kind := all.take("type")
	t := &avroType{kind: unquote(kind)}
	switch t.kind {
	case "array":
		t.items = p.parse([]byte(all.take("items")), namespace, depth)
	case "map":
		t.items = p.parse([]byte(all.take("values")), namespace, depth)
	case "record", "error", "enum", "fixed":
		if own := all.take("namespace"); strings.HasPrefix(own, `"`) {
			namespace = unquote(own)
		}
		t.name = strings.TrimPrefix(fullName(unquote(all.take("name")), namespace), ".")
		p.named[t.name] = t
		if fields := all.take("fields"); fields != "" {
			namespace, _ = splitName(t.name)
			t.kind, t.fields = "record", p.fields(fields, namespace, depth)
		}
	default:
		if !slices.Contains(primitives, t.kind) {
			return p.parse([]byte(kind), namespace, depth)
		}
	}
	t.attributes = all
	return t
}

func (p *schemaParser) fields(text, namespace string, depth int) (fields []avroField) {
	for _, each := range childrenOf([]byte(text)) {
		all := childrenOf([]byte(each.json))
		name, of := unquote(all.take("name")), p.parse([]byte(all.take("type")), namespace, depth)
		fields = append(fields, avroField{name, of, all})
	}
	return fields
}

// members are those of a JSON object in their order, or the elements of an array.
type members []attribute

func childrenOf(text []byte) (all members) {
	new(jsonscan.Scanner).Each(text, func(name, value []byte) {
		compact := jsontext.Value(slices.Clone(value))
		_ = compact.Compact() // a text that it refuses stays as it is
		all = append(all, attribute{string(name), string(compact)})
	})
	return all
}

// take removes a member, and returns its JSON or "".
func (m *members) take(name string) string {
	i := slices.IndexFunc(*m, func(a attribute) bool { return a.name == name })
	if i < 0 {
		return ""
	}
	value := (*m)[i].json
	*m = slices.Delete(*m, i, i+1)
	return value
}

// unquote returns "" for all but a string.
func unquote(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text)
	return text
}

// fieldsAt returns the field at a dotted path in each of the records that t may be.
func (t *avroType) fieldsAt(path string) (found []avroField) {
	for _, each := range t.alternatives() {
		for _, f := range each.fields {
			if f.name == path {
				found = append(found, f)
			} else if len(path) > len(f.name) && path[len(f.name)] == '.' && strings.HasPrefix(path, f.name) {
				found = append(found, f.of.fieldsAt(path[len(f.name)+1:])...)
			}
		}
	}
	return found
}

// common returns the type that holds the values of a and b, if one of them does but for null.
func common(a, b *avroType) *avroType {
	wider, other := a.withoutNull(), b.withoutNull()
	switch first, second := write(wider), write(other); {
	case first == second, b.isNull():
	case a.isNull(), first == write(primitive("int")) && second == write(primitive("long")):
		wider = other
	case first != write(primitive("long")) || second != write(primitive("int")):
		return nil
	}
	if a.isNullable() || b.isNullable() {
		return wider.orNull()
	}
	return wider
}
