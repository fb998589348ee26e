package avro

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
	"kfeed/internal/suggest"
)

// A parser reads a schema after its references, whose names it keeps.
type parser struct {
	names        map[string]*node
	defaultsSize int

	// These belong to the source that is being read.
	doc      *document
	defaults []*field
}

// A scope is where in a schema a type stands.
type scope struct{ namespace, place string }

func (s scope) bad(format string, args ...any) *problem.Error {
	err := problem.New(problem.Schema, format, args...).WithHint("mend the schema")
	if s.place == "" {
		return err
	}
	return err.At(s.place)
}

var validName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func (p *parser) source(source schema.Source) (*node, *problem.Error) {
	p.doc, p.defaults = &document{}, nil
	if err := p.doc.read([]byte(strings.TrimPrefix(source.Text, "\ufeff"))); err != nil {
		return nil, scope{place: source.Name}.bad("the schema %w", err)
	}
	root, err := p.node(0, scope{})
	if err == nil {
		err = p.encodeDefaults()
	}
	if err != nil {
		return nil, err.At(source.Name)
	}
	return root, nil
}

func (p *parser) node(r ref, s scope) (*node, *problem.Error) {
	switch p.doc.first(r) {
	case '"':
		return p.lookUp(p.text(r), s)
	case '[':
		return p.union(r, s)
	case '{':
		return p.object(r, s)
	}
	return nil, s.bad("%s is not a type: a type is a name in quotes, an object or an array", describe(p.doc.raw(r)))
}

func (p *parser) lookUp(name string, s scope) (*node, *problem.Error) {
	primitives := kindNames[:recordKind]
	if k := slices.Index(primitives, name); k >= 0 {
		return &node{kind: kind(k), name: name}, nil
	}
	if n := cmp.Or(p.names[fullName(name, s.namespace)], p.names[name]); n != nil {
		return n, nil
	}
	err := s.bad("the type %.80q is not defined", name)
	if near, ok := suggest.Nearest(name, slices.Concat(primitives, slices.Sorted(maps.Keys(p.names)))); ok {
		return nil, err.WithHint("did you mean %q?", near)
	}
	return nil, err.WithHint("define it before its first use, or in a schema that this one references")
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func splitName(full string) (namespace, short string) {
	dot := strings.LastIndexByte(full, '.')
	return full[:max(dot, 0)], full[dot+1:]
}

func (p *parser) object(r ref, s scope) (n *node, err *problem.Error) {
	typ, err := p.need(r, "type", s)
	if err != nil {
		return nil, err
	}
	switch name := p.text(typ); name {
	case "record", "error":
		return p.record(r, s)
	case "enum":
		return p.enum(r, s)
	case "array":
		return p.collection(r, arrayKind, "items", s)
	case "map":
		return p.collection(r, mapKind, "values", s)
	case "fixed":
		n, err = p.fixed(r, s)
	default:
		if n, err = p.node(typ, s); err == nil && n.kind >= recordKind {
			return n, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return n, p.logicalType(n, r, s)
}

func (p *parser) collection(r ref, k kind, attribute string, s scope) (*node, *problem.Error) {
	typ, err := p.need(r, attribute, s)
	if err != nil {
		return nil, err
	}
	items, err := p.node(typ, s)
	return &node{kind: k, name: kindNames[k], items: items}, err
}

func (p *parser) union(r ref, s scope) (*node, *problem.Error) {
	n := &node{kind: unionKind, name: kindNames[unionKind], index: map[string]int{}}
	for child := range p.doc.children(r) {
		branch, err := p.node(child, s)
		if err != nil {
			return nil, err
		}
		if branch.kind == unionKind {
			return nil, s.bad("a union holds another union")
		}
		if !n.enter(branch.name, len(n.branches)) {
			return nil, s.bad("a union has %s twice", branch.name)
		}
		n.branches = append(n.branches, branch)
	}
	n.enterOtherWrappers()
	return n, nil
}

// enter adds a name to the index, and reports whether it was free.
func (n *node) enter(name string, position int) bool {
	if _, taken := n.index[name]; taken {
		return false
	}
	n.index[name] = position
	return true
}

// enterOtherWrappers adds the names that libraries give to branches beside the
// specification's, where they can mean only one.
func (n *node) enterOtherWrappers() {
	meanings := map[string][]int{}
	for i, branch := range n.branches {
		_, short := splitName(branch.name)
		meanings[short] = append(meanings[short], i)
		if branch.meaning != physical {
			dotted := kindNames[branch.kind] + "." + branch.logicalName
			meanings[dotted] = append(meanings[dotted], i)
		}
	}
	for name, positions := range meanings {
		if len(positions) == 1 {
			n.enter(name, positions[0])
		}
	}
}

// attribute returns the last member of an object with a name, or 0.
func (p *parser) attribute(r ref, name string) (found ref) {
	for child := range p.doc.children(r) {
		if got, _ := p.doc.name(child); string(got) == name {
			found = child
		}
	}
	return found
}

func (p *parser) need(r ref, name string, s scope) (ref, *problem.Error) {
	found := p.attribute(r, name)
	if found == 0 {
		return 0, s.bad("%q is missing", name)
	}
	return found, nil
}

func (p *parser) needArray(r ref, name string, s scope) (ref, *problem.Error) {
	found, err := p.need(r, name, s)
	if err == nil && p.doc.first(found) != '[' {
		return 0, s.bad("%q is %s, and must be an array", name, describe(p.doc.raw(found)))
	}
	return found, err
}

func (p *parser) needCount(r ref, name string, least, most int, s scope) (int, *problem.Error) {
	found, err := p.need(r, name, s)
	if err != nil {
		return 0, err
	}
	count, failed := strconv.Atoi(strings.Trim(string(p.doc.raw(found)), `"`))
	if failed != nil || count < least || count > most {
		return 0, s.bad("%q is %s, and must be a whole number from %d to %d", name, describe(p.doc.raw(found)), least, most)
	}
	return count, nil
}

// text returns a string's text, and nothing for any other value.
func (p *parser) text(r ref) string {
	if p.doc.first(r) != '"' {
		return ""
	}
	var scratch []byte
	text, _ := unquote(p.doc.raw(r), &scratch)
	return string(text)
}
