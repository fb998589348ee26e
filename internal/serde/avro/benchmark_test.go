package avro

import (
	"testing"

	"github.com/linkedin/goavro/v2"

	"kfeed/internal/serde/schema"
)

// BenchmarkOrder sets the converter beside goavro's own reader of ordinary JSON.
func BenchmarkOrder(b *testing.B) {
	order := record("Order", `{"name":"id","type":"long"},{"name":"user","type":"string"},{"name":"sku","type":"string"},
		{"name":"total","type":"double"},{"name":"status","type":"string"},{"name":"time","type":`+millis+`}`)
	input := []byte(`{"id":10000000,"user":"user-84018","sku":"64F647","total":783.79,"status":"returned","time":1700000000000}`)
	out := make([]byte, 0, len(input))
	b.Run("kfeed", func(b *testing.B) {
		encoder := compile(b, order, schema.Options{}).NewEncoder()
		for b.Loop() {
			if _, err := encoder.Append(out, input, schema.Literal); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("goavro", func(b *testing.B) {
		codec := must(goavro.NewCodecForStandardJSONFull(order))
		for b.Loop() {
			native, _, err := codec.NativeFromTextual(input)
			must(codec.BinaryFromNative(out, must(native, err)))
		}
	})
}
