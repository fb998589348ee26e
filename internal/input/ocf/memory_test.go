package ocf

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"

	"kfeed/internal/serde/avro"
)

func deflated(t *testing.T, data string) string {
	var out strings.Builder
	writer, err := flate.NewWriter(&out, flate.BestSpeed)
	if err == nil {
		_, err = writer.Write([]byte(data))
	}
	if err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

// doubling is a record type that holds its predecessor twice.
func doubling(depth int) string {
	schema := `{"type":"record","name":"R0","fields":[]}`
	for i := 1; i <= depth; i++ {
		schema = fmt.Sprintf(`{"type":"record","name":"R%d","fields":[{"name":"a","type":%s},{"name":"b","type":"R%d"}]}`, i, schema, i-1)
	}
	return schema
}

func TestSmallFilesTakeLittleMemory(t *testing.T) {
	const large, budget = 64 << 20, 40 << 20
	line, huge := sized(strings.Repeat("x", 1000)), sized(strings.Repeat("\x00", large))
	for name, c := range map[string]struct {
		file             string
		datums, oversize int
		err              string
	}{
		"doubling type":  {file: header(doubling(60), "") + block(1, ""), err: "bytes as JSON"},
		"long name":      {file: header(`{"type":"record","name":"R","fields":[{"type":"R","name":"`+strings.Repeat("n", 1<<16)+`"}]}`, "") + block(1, ""), err: "bytes as JSON"},
		"nulls":          {file: header(`{"type":"array","items":"null"}`, "") + block(2, long(large/5)+long(0)+long(0)), datums: 1, oversize: 1},
		"deflated block": {file: header(`"string"`, "deflate") + block(large/1000, deflated(t, strings.Repeat(line, large/1000))), datums: large / 1000},
		"zstd block":     {file: header(`"string"`, "zstandard") + block(large/1000, zstandard(t, bytes.Repeat([]byte(line), large/1000))), datums: large / 1000},
		"huge string":    {file: header(`"string"`, "deflate") + block(3, deflated(t, line+huge+line)), datums: 2, oversize: 1},
		"huge bytes":     {file: header(`"bytes"`, "deflate") + block(2, deflated(t, huge+line)), datums: 1, oversize: 1},
		"huge array": {
			file:   header(`{"type":"array","items":"double"}`, "deflate") + block(2, deflated(t, long(large/8)+strings.Repeat("\x00", large+2))),
			datums: 1, oversize: 1,
		},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		datums, oversize := 0, 0
		r, err := NewReader(strings.NewReader(c.file), testMaxJSON, 2*large)
		for err == nil {
			var d avro.Datum
			if d, err = r.Next(); d.Oversize > 0 {
				oversize++
			} else if err == nil {
				datums++
			}
		}
		runtime.ReadMemStats(&after)
		if c.err == "" {
			c.err = "EOF"
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > budget || datums != c.datums || oversize != c.oversize || !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: %d datums, %d oversize, %d MiB and %.200v", name, datums, oversize, taken>>20, err)
		}
	}
}

func TestAStreamedBlockGivesTheSameDatums(t *testing.T) {
	const count = 60_000
	var data strings.Builder
	for i := range int64(count) {
		data.WriteString(long(2) + sized(fmt.Sprint(i)) + long(i<<40) + sized(strings.Repeat("k", int(i%400))) + long(-i) + long(0))
	}
	const schema = `{"type":"map","values":"long"}`
	want, _ := readAll(strings.NewReader(header(schema, "") + block(count, data.String())))
	start, packed := header(schema, "deflate"), deflated(t, data.String())
	got, err := readAll(strings.NewReader(start + block(count, packed) + block(count, packed)))
	if err != nil || len(got) != 2*count || data.Len() < 2*maxHeldBlock {
		t.Fatalf("%d datums in %d bytes: %v", len(got), data.Len(), err)
	}
	for i, d := range got {
		if !bytes.Equal(d.JSON, want[i%count].JSON) || !bytes.Equal(d.Binary, want[i%count].Binary) {
			t.Fatalf("datum %d is %q, want %q", i, d.JSON, want[i%count].JSON)
		}
	}
	if got, err := readAll(strings.NewReader(start + block(count, packed[:len(packed)-100]))); len(got) > 0 || err == nil {
		t.Errorf("a damaged block gave %d datums and %v", len(got), err)
	}
	if _, err := readAll(strings.NewReader(start + block(1, packed))); err == nil || !strings.Contains(err.Error(), fmt.Sprint(data.Len()-len(want[0].Binary), " bytes left")) {
		t.Errorf("a block with too low a count gave %v", err)
	}
}
