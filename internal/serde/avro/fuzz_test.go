package avro

import (
	"bytes"
	"encoding/json"
	"testing"

	oracle "github.com/twmb/avro"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// FuzzEncode wants any text refused as bad input, or written as bytes that
// another library reads to their end, and that white space does not change.
func FuzzEncode(f *testing.F) {
	codecs := make([]schema.Codec, len(plainRows))
	readers := make([]*oracle.Schema, len(plainRows))
	for i, r := range plainRows {
		codecs[i] = compile(f, r.schema, schema.Options{})
		// The other library refuses a null default for an int, which Java lets pass.
		readers[i], _ = oracle.Parse(r.schema)
		if len(r.input) < 200 {
			f.Add(uint8(i), uint8(schema.Literal), []byte(r.input))
			f.Add(uint8(i), uint8(schema.Cells), []byte(r.input))
		}
	}
	f.Fuzz(func(t *testing.T, which, meaning uint8, text []byte) {
		i, strings := int(which)%len(codecs), schema.Strings(meaning%3)
		encoder := codecs[i].NewEncoder()
		out, refusal := encoder.Append(nil, text, strings)
		if refusal != nil {
			if refusal.Kind != problem.Input || len(out) > 0 {
				t.Fatalf("got %x and %v", out, refusal)
			}
			return
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, text); err != nil {
			t.Fatalf("took what is not JSON: %v", err)
		}
		if again, refusal := encoder.Append(nil, compact.Bytes(), strings); refusal != nil || !bytes.Equal(again, out) {
			t.Fatalf("got %x, and then %x, %v", out, again, refusal)
		}
		if readers[i] != nil {
			var value any
			if rest, err := readers[i].Decode(out, &value); err != nil || len(rest) > 0 {
				t.Fatalf("%s: %x is read with %x left: %v", plainRows[i].schema, out, rest, err)
			}
		}
	})
}
