package avro

import "kfeed/internal/problem"

// A fallback is a field's default. It is encoded once the whole schema is known,
// as it may be of a type that is still open, and may itself leave out fields.
type fallback struct {
	source  ref
	scope   scope
	state   fallbackState
	encoded []byte
}

type fallbackState uint8

const (
	pending fallbackState = iota
	underWay
	ready
)

func (p *parser) noteDefault(f *field, source ref, s scope) {
	if source == 0 {
		return
	}
	// Registries hold many schemas that give null to a field which cannot be
	// null. It is a way of saying that there is no default.
	if p.doc.first(source) == 'n' && f.node.kind != nullKind && f.node.nullBranch() < 0 {
		return
	}
	f.fallback = &fallback{source: source, scope: s}
	p.defaults = append(p.defaults, f)
}

func (p *parser) encodeDefaults() *problem.Error {
	for _, f := range p.defaults {
		if bad := p.encodeDefault(f, 0); bad != nil {
			return f.fallback.scope.bad("its default does not fit: %s", bad.problem().Message)
		}
	}
	return nil
}

func (p *parser) encodeDefault(f *field, depth int) (bad *fault) {
	switch {
	case f.fallback.state == ready:
		return nil
	case f.fallback.state == underWay || depth > maxDepth:
		return &fault{why: "the default needs itself, or too long a chain of other defaults", fatal: true}
	}
	e := encoder{doc: *p.doc, dialect: defaultJSON, prepare: func(needed *field) *fault {
		return p.encodeDefault(needed, depth+p.doc.size(f.fallback.source))
	}}
	f.fallback.state = underWay
	if f.fallback.encoded, bad = e.run(nil, f.node, f.fallback.source, maxDefaultsSize); bad != nil {
		bad.fatal = true
		return bad
	}
	if p.defaultsSize += len(f.fallback.encoded); p.defaultsSize > maxDefaultsSize {
		return tooLarge()
	}
	f.fallback.state = ready
	return nil
}
