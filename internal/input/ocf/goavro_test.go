package ocf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
)

// A shape is a random schema. Its draw gives a value as goavro takes it, and as
// encoding/json should read it back, with numbers as text.
type shape struct {
	schema, branchName string
	draw               func(*rapid.T) (native, plain any)
}

func leaf[T any](schema, branchName string, values *rapid.Generator[T], both func(T) (native, plain any)) shape {
	return shape{schema, branchName, func(t *rapid.T) (any, any) { return both(values.Draw(t, branchName)) }}
}

func same[T any](v T) (native, plain any)    { return v, v }
func integer[T any](v T) (native, plain any) { return v, json.Number(fmt.Sprint(v)) }

func float[T float32 | float64](v T) (native, plain any) {
	text, _ := json.Marshal(v)
	// encoding/json drops the 0 of an exponent such as -07.
	if mantissa, exponent, found := strings.Cut(string(text), "e"); found {
		n, _ := strconv.Atoi(exponent)
		text = fmt.Appendf(nil, "%se%+03d", mantissa, n)
	}
	return v, json.Number(text)
}

func codePoints(b []byte) (native, plain any) {
	runes := make([]rune, len(b))
	for i, c := range b {
		runes[i] = rune(c)
	}
	return b, string(runes)
}

func drawLeaf(t *rapid.T, name string) shape {
	return rapid.SampledFrom([]shape{
		leaf(`"boolean"`, "boolean", rapid.Bool(), same),
		leaf(`"int"`, "int", rapid.Int32(), integer),
		leaf(`"long"`, "long", rapid.Int64(), integer),
		leaf(`"float"`, "float", rapid.Float32(), float),
		leaf(`"double"`, "double", rapid.Float64(), float),
		leaf(`"string"`, "string", rapid.String(), same),
		leaf(`"bytes"`, "bytes", rapid.SliceOf(rapid.Byte()), codePoints),
		leaf(`{"type":"fixed","name":"`+name+`","size":3}`, name, rapid.SliceOfN(rapid.Byte(), 3, 3), codePoints),
		leaf(`{"type":"enum","name":"`+name+`","symbols":["A","B"]}`, name, rapid.SampledFrom([]string{"A", "B"}), same),
		leaf(money, "bytes.decimal", rapid.Int64(), func(cents int64) (any, any) {
			return big.NewRat(cents, 100), json.Number(big.NewRat(cents, 100).FloatString(2))
		}),
		leaf(logicalType("long", "timestamp-millis"), "long.timestamp-millis", rapid.Int64Range(-4e12, 4e12), func(ms int64) (any, any) {
			return time.UnixMilli(ms), time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z")
		}),
	}).Draw(t, "leaf")
}

// drawShape names each type by its place, so that no name repeats.
func drawShape(t *rapid.T, name string, depth int) shape {
	kinds := []string{"leaf", "array", "map", "union", "record"}
	if depth == 0 {
		kinds = kinds[:1]
	}
	kind := rapid.SampledFrom(kinds).Draw(t, "kind")
	if kind == "leaf" {
		return drawLeaf(t, name)
	}
	inner := drawShape(t, name+"a", depth-1)
	switch {
	case kind == "array":
		return shape{`{"type":"array","items":` + inner.schema + `}`, kind, func(t *rapid.T) (any, any) {
			size := rapid.IntRange(0, 3).Draw(t, "size")
			native, plain := make([]any, size), make([]any, size)
			for i := range size {
				native[i], plain[i] = inner.draw(t)
			}
			return native, plain
		}}
	case kind == "map":
		return shape{`{"type":"map","values":` + inner.schema + `}`, kind, func(t *rapid.T) (any, any) {
			native, plain := map[string]any{}, map[string]any{}
			for _, key := range rapid.SliceOfN(rapid.String(), 0, 3).Draw(t, "keys") {
				native[key], plain[key] = inner.draw(t)
			}
			return native, plain
		}}
	case kind == "union" && inner.branchName != "union":
		return shape{`["null",` + inner.schema + `]`, kind, func(t *rapid.T) (any, any) {
			if rapid.Bool().Draw(t, "null") {
				return nil, nil
			}
			native, plain := inner.draw(t)
			return goavro.Union(inner.branchName, native), plain
		}}
	}
	other := drawShape(t, name+"b", depth-1)
	schema := fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":"z","type":%s},{"name":"a","type":%s}]}`, name, inner.schema, other.schema)
	return shape{schema, name, func(t *rapid.T) (any, any) {
		native, plain := map[string]any{}, map[string]any{}
		native["z"], plain["z"] = inner.draw(t)
		native["a"], plain["a"] = other.draw(t)
		return native, plain
	}}
}

func TestReadsWhatGoavroWrites(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		s := drawShape(t, "ns.T", 3)
		var file bytes.Buffer
		codec := rapid.SampledFrom([]string{"null", "deflate", "snappy"}).Draw(t, "codec")
		writer, err := goavro.NewOCFWriter(goavro.OCFConfig{W: &file, Schema: s.schema, CompressionName: codec})
		must(err)
		var want []any
		var written []byte
		for _, count := range rapid.SliceOfN(rapid.IntRange(1, 5), 1, 3).Draw(t, "blocks") {
			natives := make([]any, count)
			for i := range natives {
				var plain any
				natives[i], plain = s.draw(t)
				want = append(want, plain)
				written, err = writer.Codec().BinaryFromNative(written, natives[i])
				must(err)
			}
			must(writer.Append(natives))
		}

		datums, err := readAll(&file)
		must(err)
		var got []any
		size := 0
		for _, d := range datums {
			var plain any
			decoder := json.NewDecoder(bytes.NewReader(d.JSON))
			decoder.UseNumber()
			must(decoder.Decode(&plain))
			got, size = append(got, plain), size+len(d.Binary)
		}
		// goavro orders a map anew each time, so only the sizes can be compared.
		if !reflect.DeepEqual(got, want) || size != len(written) {
			t.Fatalf("%s:\ngot  %#v in %d bytes\nwant %#v in %d", s.schema, got, size, want, len(written))
		}
	})
}
