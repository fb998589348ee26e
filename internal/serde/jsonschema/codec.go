// Package jsonschema checks JSON against a JSON Schema. What passes is sent as it
// was written.
package jsonschema

import (
	"strings"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

type codec struct{ root *library.Schema }

// Compile reads a schema.
func Compile(source schema.Source, _ schema.Options) (schema.Codec, *problem.Error) {
	c := library.NewCompiler()
	c.UseLoader(library.SchemeURLLoader{})
	doc, err := library.UnmarshalJSON(strings.NewReader(source.Text))
	if err == nil {
		err = c.AddResource("schema:///root", doc)
	}
	if err != nil {
		return nil, problem.New(problem.Schema, "%s: %w", source.Name, err)
	}
	root, err := c.Compile("schema:///root")
	if err != nil {
		return nil, problem.New(problem.Schema, "%s: %w", source.Name, err)
	}
	return &codec{root}, nil
}

func (c *codec) RecordName() string         { return c.root.Title }
func (c *codec) TakesObject() bool          { return true }
func (c *codec) Indexes() []int             { return nil }
func (c *codec) NewEncoder() schema.Encoder { return c }

func (c *codec) Append(dst, text []byte, _ schema.Strings) ([]byte, *problem.Error) {
	value, err := library.UnmarshalJSON(strings.NewReader(string(text)))
	if err == nil {
		err = c.root.Validate(value)
	}
	if err != nil {
		return dst, problem.New(problem.Input, "%w", err)
	}
	return append(dst, text...), nil
}
