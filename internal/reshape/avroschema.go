package reshape

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kfeed/internal/expression"
	"kfeed/internal/problem"
)

// A schema is reshaped by the rewriter that reshapes its values, so the two cannot
// disagree. The rewriter is given a stand-in for a value, in which each field is its
// number in a list, and each record on a path is an object with its number in selfName.

// selfName is no field's name, and no command line can hold it.
const selfName = "\x00"

const ownSchemaHint = "write the values under another schema, with --value-schema FILE"

type schemaEditor struct {
	edits  []Edit
	root   *avroType
	fields []numberedField
}

type numberedField struct {
	avroField
	// parent is the number of the record that it was read in, and mayLack says that that may be null.
	parent  int
	mayLack bool
}

// AvroSchema returns the schema that values of a sound schema have once they are
// reshaped. If only the type of a new field is unknown, it returns both a schema in
// which that field is null and a problem.
func (o *Options) AvroSchema(text string) (_ string, untyped *problem.Error) {
	e := schemaEditor{edits: slices.Clone(o.Edits), root: namedTypes{}.parse(strings.TrimSpace(text), "")}
	if !e.root.unlessNull().isRecord() {
		return "", problem.New(problem.Schema, "it is not a record, so it cannot be reshaped").WithHint(ownSchemaHint)
	}
	standIn := e.appendStandIn(nil, numberedField{avroField: avroField{of: e.root}}, "")
	w := newRewriter(e.edits)
	for _, c := range w.changes {
		if c.Action == Set {
			f, err := e.newField(c.Edit, o.Values[c.Path])
			c.value, untyped = strconv.AppendInt(nil, int64(e.number(numberedField{avroField: f})), 10), cmp.Or(untyped, err)
		}
	}
	edited, err := w.rewrite(nil, standIn)
	if err != nil {
		return "", err
	}
	return e.field(string(edited), 0, "", nil).of.json(), untyped
}

func (e *schemaEditor) number(f numberedField) int {
	e.fields = append(e.fields, f)
	return len(e.fields) - 1
}

// appendStandIn is given the field's path with a final dot, or "" for the root.
func (e *schemaEditor) appendStandIn(dst []byte, f numberedField, path string) []byte {
	n, record, onPath := e.number(f), f.of.unlessNull(), false
	for i, edit := range e.edits {
		if strings.HasPrefix(edit.Path, path) || edit.To != "" && strings.HasPrefix(edit.To, path) {
			onPath = true
			// A map or an array keeps its type when it loses an item.
			e.edits[i].Optional = edit.Optional || edit.Action == Drop && len(record.inner) > 0
		}
	}
	if !onPath || !record.isRecord() {
		return strconv.AppendInt(dst, int64(n), 10)
	}
	dst = strconv.AppendInt(append(dst, "{"+quoted(selfName)+":"...), int64(n), 10)
	for _, child := range record.fields {
		dst = append(dst, ","+quoted(child.name)+":"...)
		dst = e.appendStandIn(dst, numberedField{child, n, f.mayLack || record != f.of && path != ""}, path+child.name+".")
	}
	return append(dst, '}')
}

var notInNames = regexp.MustCompile(`\W`)

// field is the way back from an edited stand-in, which is in the record owner, numbered parent.
func (e *schemaEditor) field(standIn string, parent int, name string, owner *avroType) avroField {
	members := attributesOf(standIn)
	n, err := strconv.Atoi(cmp.Or(take(&members, selfName), standIn))
	var f numberedField
	if err == nil {
		f = e.fields[n]
	} else { // an object that a path has made
		n, f.of = -1, &avroType{kind: "record", namespace: owner.namespace, name: owner.name + "_" + notInNames.ReplaceAllString(name, "_")}
	}
	if standIn[0] == '{' {
		original := f.of.unlessNull()
		edited := *original
		edited.fields = nil
		for _, member := range members {
			edited.fields = append(edited.fields, e.field(member.json, n, member.name, original))
		}
		if f.of = replaced(f.of, original, &edited); !slices.Contains(f.attributes, attribute{"default", "null"}) {
			take(&f.attributes, "default") // it has the old fields
		}
	}
	if f.name = name; f.mayLack && f.parent != parent {
		return f.orNull()
	}
	return f.avroField
}

// replaced returns t, or a copy of the union t, with a type in the place of another.
func replaced(t, original, edited *avroType) *avroType {
	if t == original {
		return edited
	}
	branches := slices.Clone(t.inner)
	branches[slices.Index(branches, original)] = edited
	return &avroType{kind: "union", inner: branches}
}

// newField gives a copied field its original's type. A computed one may be null.
func (e *schemaEditor) newField(edit Edit, program *expression.Program) (avroField, *problem.Error) {
	if steps, isField := program.FieldPath(); isField {
		if t, mayLack := e.typeAt(steps); t != nil && mayLack {
			return avroField{of: t}.orNull(), nil
		} else if t != nil {
			return avroField{of: t}, nil
		}
	}
	if missing := slices.IndexFunc(program.NeededFields(), func(name string) bool { t, _ := e.typeAt([]any{name}); return t == nil }); missing >= 0 {
		return avroField{of: &avroType{kind: "null"}}, problem.New(problem.Input, "%s names the field %.60q, which the records lack", edit, program.NeededFields()[missing]).
			WithHint("check its spelling; text needs quotes that the shell leaves")
	}
	t := &avroType{kind: "null"}
	switch kind := program.Kind(e.kindAt); kind {
	case expression.Unknown:
		return avroField{of: t}, problem.New(problem.Schema, "the type of %s is not known before the records are read", edit).
			WithHint("put its expression in string(), int() or float(); or " + ownSchemaHint)
	case expression.Time:
		t = &avroType{kind: "long", attributes: []attribute{{"logicalType", `"timestamp-nanos"`}}}
	case expression.Text, expression.Integer, expression.Float, expression.Boolean:
		t.kind = [...]string{expression.Text: "string", expression.Integer: "long", expression.Float: "double", expression.Boolean: "boolean"}[kind]
	case expression.OnlyNull:
	}
	return avroField{of: t}.orNull(), nil
}

// typeAt returns nil if the schema has no one type there.
func (e *schemaEditor) typeAt(steps []any) (t *avroType, mayLack bool) {
	t = e.root.unlessNull()
	for _, step := range steps {
		owner := t.unlessNull()
		mayLack = mayLack || owner != t || !owner.isRecord()
		if i := slices.IndexFunc(owner.fields, func(f avroField) bool { return f.name == step }); i >= 0 {
			t = owner.fields[i].of
		} else if owner.kind == "array" || owner.kind == "map" {
			t = owner.inner[0]
		} else {
			return nil, false
		}
	}
	return t, mayLack
}

// kindAt is that of a field's JSON.
func (e *schemaEditor) kindAt(steps []any) expression.Kind {
	t, _ := e.typeAt(steps)
	if t == nil {
		return expression.Unknown
	}
	t = t.unlessNull()
	switch logical := unquoted(take(new(t.attributes), "logicalType")); {
	case logical == "decimal":
		return expression.Float
	case logical == "uuid" || logical == "date" || strings.Contains(logical, "time"):
		return expression.Text
	}
	return map[string]expression.Kind{
		"null": expression.OnlyNull, "string": expression.Text, "enum": expression.Text, "int": expression.Integer, "long": expression.Integer,
		"float": expression.Float, "double": expression.Float, "boolean": expression.Boolean,
	}[t.kind]
}
