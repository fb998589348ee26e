// Package avro turns ordinary JSON into Avro's binary encoding, exactly or not
// at all. goavro writes the physical types. Unions, defaults, logical types and
// the order of maps are decided here, as its own JSON reader changes values
// without a word.
package avro

import (
	"slices"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// The limits on what a schema or a value can demand.
const (
	maxDepth        = 1000
	maxFixedSize    = 1 << 20
	maxPrecision    = 1000
	maxDefaultsSize = 16 << 20
	// An encoding may take maxGrowth bytes, and growthPerByte for each of its JSON.
	// Only defaults and wide fixed decimals can come near that.
	maxGrowth, growthPerByte = 64 << 20, 8
)

type codec struct {
	root    *node
	options schema.Options
	clock   *clock
}

// Compile reads a schema and its references.
func Compile(source schema.Source, options schema.Options) (schema.Codec, *problem.Error) {
	p := parser{names: map[string]*node{}}
	for _, reference := range source.References {
		if _, err := p.source(reference); err != nil {
			return nil, err.At(source.Name)
		}
	}
	root, err := p.source(source)
	if err != nil {
		return nil, err
	}
	return &codec{root, options, newClock(options.Times)}, nil
}

func (c *codec) RecordName() string {
	if c.root.kind != recordKind {
		return ""
	}
	return c.root.name
}

func (c *codec) TakesObject() bool {
	if c.root.kind == unionKind {
		return slices.ContainsFunc(c.root.branches, (*node).isObject)
	}
	return c.root.isObject()
}

func (c *codec) Indexes() []int { return nil }

func (c *codec) NewEncoder() schema.Encoder {
	return &rootEncoder{codec: c, encoder: encoder{
		ignoreUnknown: c.options.IgnoreUnknown,
		clock:         c.clock,
		inCell:        &encoder{ignoreUnknown: c.options.IgnoreUnknown, clock: c.clock, dialect: c.dialect()},
	}}
}

func (c *codec) dialect() dialect {
	if c.options.Strict {
		return strictJSON
	}
	return plainJSON
}

type rootEncoder struct {
	codec *codec
	encoder
}

func (e *rootEncoder) Append(dst, text []byte, strings schema.Strings) ([]byte, *problem.Error) {
	if err := e.doc.read(text); err != nil {
		return dst, problem.New(problem.Input, "the value %w", err).WithHint("mend the JSON")
	}
	e.dialect, e.strings = e.codec.dialect(), strings
	if strings != schema.Literal {
		e.dialect = plainJSON
	}
	out, f := e.run(dst, e.codec.root, 0, len(dst)+maxGrowth+growthPerByte*len(text))
	if f != nil {
		return dst, f.problem()
	}
	return out, nil
}
