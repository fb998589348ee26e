package protobuf

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/serde/schema"
)

var decodedSamples = []string{
	`{}`, `{"big_id":9007199254740993,"ul":18446744073709551615,"zl":-3,"x":4,"opt":0,"right":0}`, `{"d":-0.0,"f":0.1}`, `{"f":"NaN","d":"-Infinity"}`,
	`{"raw":"+/8=","s":"é\n","color":7}`, `{"color":"RED","ns":[0,-1],"kids":[{},{"b":true}],"next":{}}`,
	`{"counts":{"b":0,"":1},"names":{"5":"","-7":"x"},"flags":{"true":{}}}`,
	`{"at":"2024-01-31T12:00:00.123456789Z","took":"-1.5s","mask":"a.bC,d","wrapped":0}`, `{"extra":{"z":[1,"",null,false,{},[]]},"v":null}`,
	`{"any":{}}`, `{"any":{"@type":"x/t.All","i":1}}`, `{"any":{"@type":"x/google.protobuf.Duration","value":"1s"}}`,
	`{"price":{"units":3},"amount":{"value":"BNI=","scale":2}}`, nest(maxDepth),
}

// roundTrip checks that what text is encoded as comes back from its JSON.
func roundTrip(t interface{ Fatalf(string, ...any) }, c *codec, text string) {
	message, err := c.NewEncoder().Append(nil, []byte(text), schema.Literal)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	decoded, loss, err := c.NewDecoder(schema.CheckAll).Append(nil, message, c.Indexes())
	if loss != nil || err != nil {
		t.Fatalf("%s: %v, %v", text, loss, err)
	}
	if again, err := c.NewEncoder().Append(nil, decoded, schema.Literal); !bytes.Equal(again, message) || err != nil {
		t.Fatalf("%s is decoded as %s, and that encoded as %x, %v; want %x", text, decoded, again, err, message)
	}
}

func TestDecodedJSONIsEncodedAsTheSameMessage(t *testing.T) {
	c := compile(t, everything, schema.Options{})
	for _, text := range decodedSamples {
		roundTrip(t, c, text)
	}
	roundTrip(t, compile(t, legacy, schema.Options{}), `{"id":"","size":1,"ns":[1,2],"g":{"n":1},"[t.more]":3}`)
	const nested = `syntax = "proto3"; message A {} message B { map<string, int32> m = 1; message C { int32 c = 1; } message D { string d = 1; } }`
	roundTrip(t, compile(t, nested, schema.Options{Message: "D"}), `{"d":"x"}`)
	property.Check(t, func(t *rapid.T) {
		text, _ := jsontext.AppendQuote(nil, rapid.String().Draw(t, "s"))
		roundTrip(t, c, fmt.Sprintf(`{"zl":%d,"ul":%d,"f":%s,"d":%s,"counts":{%s:1},"left":%[5]s,"next":%s}`,
			rapid.Int64().Draw(t, "zl"), rapid.Uint64().Draw(t, "ul"),
			schema.AppendFloat(nil, float64(math.Float32frombits(rapid.Uint32().Draw(t, "f"))), 32),
			schema.AppendFloat(nil, math.Float64frombits(rapid.Uint64().Draw(t, "d")), 64),
			text, rapid.SampledFrom(decodedSamples[:len(decodedSamples)-1]).Draw(t, "next")))
	})
}

func TestDecodingSaysWhatItCannotKeep(t *testing.T) {
	var deep []byte
	for range 2 * maxDepth {
		deep = protowire.AppendBytes([]byte{0x92, 0x01}, deep)
	}
	decoder := compile(t, everything, schema.Options{}).NewDecoder(schema.CheckAll)
	for message, want := range map[string]string{
		"f80701":                              "loss: it has a field numbered 127, which its schema's t.All lacks",
		"920103f80701":                        "loss: it has a field numbered 127",
		"b201021801":                          "loss: it has a field numbered 3, which its schema's google.protobuf.Timestamp lacks",
		"0a00":                                "loss: it has a field numbered 1",
		"da01030a0178":                        "loss: an Any holds x",
		"62ffffffff0f":                        "error: it is not a valid t.All",
		"b2010a08ffffffffffffffff7f":          "error: a google.protobuf.Timestamp is out of its range",
		hex.EncodeToString(deep):              "error: messages nest more than 100 deep",
		strings.Repeat("8a0100", maxValues+1): "error: it holds more than 1000000 values",
	} {
		data, _ := hex.DecodeString(message)
		_, loss, err := decoder.Append(nil, data, []int{0})
		got := fmt.Sprint("loss: ", loss)
		if err != nil {
			got = fmt.Sprint("error: ", err)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%.40s: got %s, want %s", message, got, want)
		}
	}
	for _, indexes := range [][]int{{1}, {-1}, {0, 0}} {
		if _, _, err := decoder.Append(nil, nil, indexes); !mentions(err, "no message with the indexes") {
			t.Errorf("%v: got %v", indexes, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	c := compile(f, everything, schema.Options{})
	for _, text := range decodedSamples {
		f.Add(reference(f, c, text))
	}
	decoder := c.NewDecoder(schema.CheckAll)
	f.Fuzz(func(t *testing.T, message []byte) {
		if text, _, err := decoder.Append(nil, message, []int{0}); err == nil && !jsontext.Value(text).IsValid() {
			t.Errorf("%q is not JSON", text)
		}
	})
}
