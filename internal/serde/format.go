// Package serde turns the text of keys and values into the bytes that are sent.
// It never accepts one value and writes another.
package serde

import (
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde/schema"
)

// A Format is a way to write a key or a value.
type Format uint8

// The formats.
const (
	Bytes Format = iota
	String
	JSON
	Hex
	Base64
	Int32
	Int64
	Double
	Avro
	Protobuf
	JSONSchema
)

// FormatNames lists the formats' names, in the order of their constants.
func FormatNames() []string {
	return []string{"bytes", "string", "json", "hex", "base64", "int32", "int64", "double", "avro", "protobuf", "json-schema"}
}

func (f Format) String() string { return FormatNames()[f] }

// TakesJSON reports whether the format's input is JSON, in which a string has its quotes.
func (f Format) TakesJSON() bool { return f == JSON || f.HasSchema() }

// HasSchema reports whether the format writes under a schema.
func (f Format) HasSchema() bool { return f >= Avro }

// A Part is the key or the value, as messages and flags name it.
type Part string

// The parts.
const (
	Key   Part = "key"
	Value Part = "value"
)

// A Serializer is one format for one part. All goroutines share it.
type Serializer interface {
	// NewEncoder returns the encoder of a topic, for one goroutine.
	NewEncoder(topic string) (Encoder, *problem.Error)
}

// An Encoder serializes text that is not null. It returns the text itself, or
// bytes that it has appended to the chunk's Scratch. A schema needs strings
// to know whether the text's JSON strings are untyped cells.
type Encoder interface {
	Encode(chunk *record.Chunk, text []byte, strings schema.Strings) ([]byte, *problem.Error)
}

// IsNumber reports whether the format writes one number.
func (f Format) IsNumber() bool { return f == Int32 || f == Int64 || f == Double }
