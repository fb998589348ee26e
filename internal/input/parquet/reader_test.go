package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const testLimit = 1 << 20

// sample returns a file that testdata/write.py has written.
func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readRows gives the JSON of each row, or else what is wrong with the row.
func readRows(data []byte, limit, maxJSON int64) (rows []string, _ error) {
	r, err := NewReader(bytes.NewReader(data), int64(len(data)), limit, maxJSON)
	for err == nil {
		var json []byte
		var row Row
		switch json, row, err = r.Append(nil); {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
		case row.Flaw != nil:
			rows = append(rows, row.Flaw.Error())
		case row.Oversize > 0:
			rows = append(rows, fmt.Sprint("oversize: ", row.Oversize))
		default:
			rows = append(rows, string(json))
		}
	}
	return rows, err
}

func wantRows(t *testing.T, name string, want []string) {
	t.Helper()
	got, err := readRows(sample(t, name), testLimit, testLimit)
	if err != nil || len(got) != len(want) {
		t.Fatalf("%s has %d rows, want %d: %v", name, len(got), len(want), err)
	}
	for i := range got {
		if got[i] != want[i] {
			t.Errorf("row %d of %s is\n%s, want\n%s", i+1, name, got[i], want[i])
		}
	}
}

func TestEveryType(t *testing.T) {
	var first, second, nulls []string
	for _, column := range [][3]string{
		{"flag", `true`, `false`},
		{"i8", `-128`, `127`},
		{"i64", `-9223372036854775808`, `9007199254740993`},
		{"u32", `4294967295`, `0`},
		{"u64", `18446744073709551615`, `0`},
		{"f16", `-1.5`, `5.9604645e-08`},
		{"f32", `0.1`, `"-Infinity"`},
		{"f64", `1`, `"NaN"`},
		{"text", `"é\"\n"`, `""`},
		{"raw", `"\u0000ÿ"`, `"Ã©"`},
		{"id", `"123e4567-e89b-12d3-a456-426614174000"`, `"00000000-0000-0000-0000-000000000000"`},
		{"small", `-0.005`, `12.300`},
		{"wide", "-" + strings.Repeat("9", 36) + ".99", `-1.28`},
		{"day", `"2024-02-29"`, `"0001-01-01"`},
		{"time_ms", `"00:00:00.001"`, `"23:59:59.999"`},
		{"time_us", `"00:00:00.000001"`, `"00:00:00.000000"`},
		{"time_ns", `"00:00:00.000000001"`, `"00:00:00.000000000"`},
		{"at_ms", `"1969-12-31T23:59:59.999Z"`, `"2023-11-14T22:13:20.000Z"`},
		{"at_us", `"1969-12-31T23:59:59.999999"`, `"1970-01-01T00:00:00.000000"`},
		{"at_ns", `"1969-12-31T23:59:59.999999999Z"`, `"1970-01-01T00:00:00.000000000Z"`},
		{"nothing", `null`, `null`},
	} {
		label := `"` + column[0] + `":`
		first, second, nulls = append(first, label+column[1]), append(second, label+column[2]), append(nulls, label+"null")
	}
	object := func(members []string) string { return "{" + strings.Join(members, ",") + "}" }
	wantRows(t, "types", []string{object(first), object(second), object(nulls)})
}

func TestRows(t *testing.T) {
	for name, want := range map[string][]string{
		"int96": {`{"at":"1969-12-31T23:59:59.999999000"}`, `{"at":"9999-12-31T23:59:59.999999000"}`, `{"at":null}`},
		"nested": {
			`{"grid":[[1,null],[],null,[2]],"names":{"1":["a"],"2":null},"order":{"lines":[{"sku":"a","n":1},null,{"sku":null,"n":2}]}}`,
			`{"grid":[],"names":{},"order":{"lines":null}}`,
			`{"grid":null,"names":null,"order":null}`,
		},
		"duckdb": {`{"id":1,"price":12.30,"span":"P14M2DT3.500S","ref":"123e4567-e89b-12d3-a456-426614174000",` +
			`"at":"2024-01-02T03:04:05.678901Z","tags":{"a":[1]},"doc":"{\"a\":1}"}`},
		"not_utf8": {`column "name": a string is not UTF-8`, `{"name":"a"}`},
		"empty":    nil,
	} {
		wantRows(t, name, want)
	}
}

func seriesRows() (rows []string) {
	for i := range 300 {
		word := fmt.Sprintf(`"word-%d"`, i/3)
		if i%7 == 0 {
			word = "null"
		}
		rows = append(rows, fmt.Sprintf(`{"n":%d,"word":%s,"half":%v,"odd":%t,"list":[%s]}`,
			i*i*i*(1-i%2*2), word, float64(i)/2, i%2 == 1, []string{"", "0", "0,1", "0,1,2"}[i%4]))
	}
	return rows
}

func TestEveryCodecAndEncoding(t *testing.T) {
	for _, name := range strings.Fields("none snappy gzip brotli zstd lz4 plain delta split") {
		wantRows(t, "series_"+name, seriesRows())
	}
}

func TestAnOversizeRowIsMeasuredAndTheNextIsRead(t *testing.T) {
	all, _ := readRows(sample(t, "nested"), testLimit, testLimit)
	got, err := readRows(sample(t, "nested"), 60, testLimit)
	if want := []string{fmt.Sprint("oversize: ", len(all[0])), all[1], all[2]}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
	if _, err := readRows(sample(t, "nested"), 60, 80); err == nil || !strings.Contains(err.Error(), "more than 80 bytes") {
		t.Errorf("far past the limit: %v", err)
	}
}

func TestHadoopsFramesOfLZ4(t *testing.T) {
	const frames = "\x00\x00\x00\x02\x00\x00\x00\x03\x20ab" + "\x00\x00\x00\x01\x00\x00\x00\x02\x10c"
	page := make([]byte, 3)
	if !lz4Hadoop(page, []byte(frames)) || string(page) != "abc" {
		t.Errorf("got %q", page)
	}
	if lz4Hadoop(page, []byte(frames[:len(frames)-1])) || lz4Hadoop(page[:2], []byte(frames)) {
		t.Error("frames that do not fit were read")
	}
}

func BenchmarkRows(b *testing.B) {
	data := sample(b, "series_snappy")
	var json []byte
	for b.Loop() {
		r, err := NewReader(bytes.NewReader(data), int64(len(data)), testLimit, testLimit)
		for err == nil {
			json, _, err = r.Append(json[:0])
		}
	}
}
