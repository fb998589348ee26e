// Package avro turns ordinary JSON into Avro's binary encoding, exactly or not at all.
package avro

import (
	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// Compile reads a schema and its references.
func Compile(source schema.Source, _ schema.Options) (schema.Codec, *problem.Error) {
	return nil, problem.New(problem.Schema, "%s: this build cannot encode Avro", source.Name)
}
