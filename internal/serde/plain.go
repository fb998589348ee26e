package serde

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde/schema"
)

// A plainFormat needs no schema. It either checks the text, or converts it.
type plainFormat struct {
	check   func(text []byte) error
	convert func(dst, text []byte) ([]byte, error)
	takes   string
}

var plainFormats = [...]plainFormat{
	String: {check: checkUTF8, takes: "UTF-8; --encoding reads other encodings"},
	JSON:   {check: checkJSON, takes: "one JSON value, in which text has quotes"},
	Hex:    {convert: hex.AppendDecode, takes: "pairs of the digits 0-9 and a-f, with no 0x or spaces"},
	Base64: {convert: base64.StdEncoding.Strict().AppendDecode, takes: "the standard alphabet, padded with ="},
	Int32:  {convert: appendInt32, takes: "a whole number from -2147483648 to 2147483647"},
	Int64:  {convert: appendInt64, takes: "a whole number from -9223372036854775808 to 9223372036854775807"},
	Double: {convert: appendDouble, takes: "a number such as 1.5 or 2e-3, NaN or Infinity"},
}

// A plain serializer has no state, so it is its own encoder for every topic.
type plain struct {
	plainFormat
	format Format
	part   Part
}

// NewPlain returns the serializer of a format that needs no schema. That of
// Bytes is nil, as is that of any other format.
func NewPlain(format Format, part Part) Serializer {
	if format == Bytes || format.HasSchema() {
		return nil
	}
	return &plain{plainFormats[format], format, part}
}

func (p *plain) NewEncoder(string) (Encoder, *problem.Error) { return p, nil }

func (p *plain) Encode(chunk *record.Chunk, text []byte, _ schema.Strings) ([]byte, *problem.Error) {
	if p.check != nil {
		if err := p.check(text); err != nil {
			return nil, p.refuse(text, err)
		}
		return text, nil
	}
	start := len(chunk.Scratch)
	grown, err := p.convert(chunk.Scratch, text)
	if err != nil {
		return nil, p.refuse(text, err)
	}
	chunk.Scratch = grown
	return chunk.Since(start), nil
}

func (p *plain) refuse(text []byte, err error) *problem.Error {
	refusal := problem.New(problem.Input, "the %s %.40q cannot be written as %s: %w", p.part, text, p.format, err).
		WithCause(fmt.Sprintf("the %s is not %s", p.part, p.format))
	if p.format == JSON && jsonscan.IsPiece(text) {
		return refusal.WithHint(prettyJSONHint, p.part, p.format)
	}
	return refusal.WithHint("--%s-format %s takes %s", p.part, p.format, p.takes)
}

var errNotUTF8 = errors.New("it is not UTF-8")

func checkUTF8(text []byte) error {
	if !utf8.Valid(text) {
		return errNotUTF8
	}
	return nil
}

// rfc8259 allows an escaped lone surrogate, so UTF-8 is checked apart.
var rfc8259 = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func checkJSON(text []byte) error {
	if jsontext.Value(text).IsValid(rfc8259...) {
		return checkUTF8(text)
	}
	err := json.Unmarshal(text, new(jsontext.Value), rfc8259...)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%w, at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	return err
}
