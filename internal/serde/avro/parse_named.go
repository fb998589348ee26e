package avro

import (
	"fmt"
	"slices"

	"kfeed/internal/problem"
)

// define enters a named type, and returns the scope inside it.
func (p *parser) define(r ref, k kind, s scope) (*node, scope, *problem.Error) {
	name, err := p.need(r, "name", s)
	if err != nil {
		return nil, s, err
	}
	if namespace := p.attribute(r, "namespace"); namespace != 0 && p.doc.first(namespace) == '"' {
		s.namespace = p.text(namespace)
	}
	n := &node{kind: k, name: fullName(p.text(name), s.namespace), index: map[string]int{}}
	namespace, short := splitName(n.name)
	switch {
	case !validName.MatchString(short) || slices.Contains(kindNames[:recordKind], n.name):
		return nil, s, s.bad("%s cannot be the name of a type", describe(p.doc.raw(name)))
	case p.names[n.name] != nil:
		return nil, s, s.bad("the type %s is defined twice", n.name)
	}
	p.names[n.name] = n
	return n, scope{namespace, kindNames[k] + " " + n.name}, nil
}

func (p *parser) fixed(r ref, s scope) (*node, *problem.Error) {
	n, s, err := p.define(r, fixedKind, s)
	if err != nil {
		return nil, err
	}
	n.size, err = p.needCount(r, "size", 0, maxFixedSize, s)
	return n, err
}

func (p *parser) enum(r ref, s scope) (*node, *problem.Error) {
	n, s, err := p.define(r, enumKind, s)
	if err != nil {
		return nil, err
	}
	symbols, err := p.needArray(r, "symbols", s)
	if err != nil {
		return nil, err
	}
	for child := range p.doc.children(symbols) {
		symbol := p.text(child)
		if !validName.MatchString(symbol) {
			return nil, s.bad("%s cannot be a symbol", describe(p.doc.raw(child)))
		}
		if !n.enter(symbol, len(n.symbols)) {
			return nil, s.bad("the symbol %s is there twice", symbol)
		}
		n.symbols = append(n.symbols, symbol)
	}
	return n, nil
}

func (p *parser) record(r ref, s scope) (*node, *problem.Error) {
	n, s, err := p.define(r, recordKind, s)
	if err != nil {
		return nil, err
	}
	fields, err := p.needArray(r, "fields", s)
	if err != nil {
		return nil, err
	}
	declared := slices.Collect(p.doc.children(fields))
	for i, child := range declared {
		f, err := p.field(child, i, s)
		if err != nil {
			return nil, err
		}
		if !n.enter(f.name, i) {
			return nil, s.bad("the field %s is there twice", f.name)
		}
		n.fields = append(n.fields, f)
	}
	// Aliases come second, so that none hides a field's own name.
	for i, child := range declared {
		if aliases := p.attribute(child, "aliases"); aliases != 0 {
			for alias := range p.doc.children(aliases) {
				n.enter(p.text(alias), i)
			}
		}
	}
	return n, nil
}

func (p *parser) field(r ref, position int, record scope) (*field, *problem.Error) {
	s := scope{record.namespace, fmt.Sprintf("%s, field %d", record.place, position+1)}
	if p.doc.first(r) != '{' {
		return nil, s.bad("%s is not an object with a name and a type", describe(p.doc.raw(r)))
	}
	name, err := p.need(r, "name", s)
	if err != nil {
		return nil, err
	}
	f := &field{name: p.text(name)}
	if !validName.MatchString(f.name) {
		return nil, s.bad("%s cannot be the name of a field", describe(p.doc.raw(name)))
	}
	s.place = record.place + ", field " + f.name
	typ, err := p.need(r, "type", s)
	if err != nil {
		return nil, err
	}
	if f.node, err = p.node(typ, s); err != nil {
		return nil, err
	}
	p.noteDefault(f, p.attribute(r, "default"), s)
	return f, nil
}
