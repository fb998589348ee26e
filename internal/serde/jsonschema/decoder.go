package jsonschema

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// A decoder only checks that a value is JSON. As in Confluent's deserializer, whether
// it fits the schema was the writer's concern.
type decoder struct{}

func (c *codec) NewDecoder(schema.Check) schema.Decoder { return decoder{} }

func (decoder) Append(dst, data []byte, _ []int) (_ []byte, loss, err *problem.Error) {
	text := jsontext.Value(data)
	if !text.IsValid(jsontext.AllowDuplicateNames(true)) {
		return dst, nil, schema.BadValue("it is not JSON")
	}
	if bytes.ContainsAny(text, "\r\n") {
		text = text.Clone()
		_ = text.Compact() // it is valid
	}
	return append(dst, text...), nil, nil
}
