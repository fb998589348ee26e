package serde

import (
	"bytes"
	"testing"

	"kfeed/internal/problem"
	"kfeed/internal/serde/avro"
	"kfeed/internal/serde/jsonschema"
	"kfeed/internal/serde/protobuf"
	"kfeed/internal/serde/schema"
)

func TestEveryLanguageReadsTheSameBooleanCells(t *testing.T) {
	for text, compile := range map[string]func(schema.Source, schema.Options) (schema.Codec, *problem.Error){
		`{"type":"record","name":"R","fields":[{"name":"v","type":"boolean"}]}`: avro.Compile,
		`syntax="proto3"; message R { bool v = 1; }`:                            protobuf.Compile,
		`{"properties":{"v":{"type":"boolean"}}}`:                               jsonschema.Compile,
	} {
		codec, err := compile(schema.Source{Name: "schema", Text: text}, schema.Options{})
		if err != nil {
			t.Fatal(err)
		}
		encode := func(value string, strings schema.Strings) ([]byte, *problem.Error) {
			return codec.NewEncoder().Append(nil, []byte(`{"v":`+value+`}`), strings)
		}
		for truth, cells := range map[string][]string{"true": {"TRUE", " yes", "1", "t", "Y"}, "false": {"False", "no ", "0", "F", "n"}} {
			want, _ := encode(truth, schema.Literal)
			for _, cell := range cells {
				if got, err := encode(`"`+cell+`"`, schema.Cells); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%s given %q: %q, %v", text, cell, got, err)
				}
			}
		}
		if _, err := encode(`"maybe"`, schema.Cells); err == nil {
			t.Errorf("%s takes maybe", text)
		}
	}
}
