package ocf

import (
	"strings"
	"testing"
)

func BenchmarkOrders(b *testing.B) {
	const count = 1000
	order := `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"},{"name":"user","type":["null","string"]},
		{"name":"total","type":"double"},{"name":"status","type":{"type":"enum","name":"Status","symbols":["NEW","PAID"]}},
		{"name":"time","type":` + logicalType("long", "timestamp-millis") + `}]}`
	datum := long(10000000) + long(1) + sized("user-84018") + "\xb8\x1e\x85\xeb\x51\x7e\x88\x40" + long(1) + long(1700000000000)
	file := header(order, "null") + strings.Repeat(block(count, strings.Repeat(datum, count)), 10)
	for b.Loop() {
		r, err := NewReader(strings.NewReader(file), testMaxJSON, testMaxJSON)
		for i := 0; i < 10*count && err == nil; i++ {
			_, err = r.Next()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
