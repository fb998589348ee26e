package avro

// A fieldDefault is encoded once the whole schema is known,
// as it may be of a type that is still open, and may itself leave out fields.
type fieldDefault struct {
	source  ref
	scope   scope
	state   defaultState
	encoded []byte
}

type defaultState uint8

const (
	pending defaultState = iota
	underWay
	ready
)

func (p *parser) noteDefault(f *field, source ref, s scope) {
	if source == 0 || p.lenient {
		return
	}
	// Registries hold many schemas that give null to a field which cannot be
	// null. It is a way of saying that there is no default.
	if p.doc.first(source) == 'n' && f.node.kind != nullKind && f.node.nullBranch() < 0 {
		return
	}
	f.defaultValue = &fieldDefault{source: source, scope: s}
	p.defaults = append(p.defaults, f)
}

func (p *parser) encodeDefaults() {
	for i := 0; i < len(p.defaults) && p.err == nil; i++ {
		if bad := p.encodeDefault(p.defaults[i], 0); bad != nil {
			p.fail(p.defaults[i].defaultValue.scope, "its default does not fit: %s", bad.problem().Message)
		}
	}
}

func (p *parser) encodeDefault(f *field, depth int) (bad *fault) {
	switch {
	case f.defaultValue.state == ready:
		return nil
	case f.defaultValue.state == underWay || depth > maxDepth:
		return &fault{why: "the default needs itself, or too long a chain of other defaults", fatal: true}
	}
	e := encoder{doc: *p.doc, dialect: defaultJSON, prepare: func(needed *field) *fault {
		return p.encodeDefault(needed, depth+p.doc.size(f.defaultValue.source))
	}}
	f.defaultValue.state = underWay
	if f.defaultValue.encoded, bad = e.run(nil, f.node, f.defaultValue.source, maxDefaultsSize); bad != nil {
		bad.fatal = true
		return bad
	}
	if p.defaultsSize += len(f.defaultValue.encoded); p.defaultsSize > maxDefaultsSize {
		return tooLarge()
	}
	f.defaultValue.state = ready
	return nil
}
