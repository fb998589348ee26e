package extract

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"kfeed/internal/record"
)

var jsonSource = map[string]bool{"a.jsonl": true}

func chunkOf(lines ...string) *record.Chunk {
	chunk := &record.Chunk{Source: "a.jsonl"}
	for _, line := range lines {
		raw := []byte(line)
		chunk.Records = append(chunk.Records, record.Record{Raw: raw, Value: raw, Timestamp: record.NoTimestamp})
	}
	return chunk
}

func describe(r record.Record) string {
	if r.Fate == record.Unparsed {
		return r.Err.Message
	}
	show := func(b []byte) string {
		if b == nil {
			return "null"
		}
		return "<" + string(b) + ">"
	}
	return show(r.Key) + " " + show(r.Value)
}

func TestKeysAndValues(t *testing.T) {
	colons := []byte("::")
	split := Options{KeySeparator: colons}
	nulls := Options{KeySeparator: colons, NullMarkers: [][]byte{[]byte("NULL"), {}}}
	jsonl := Options{JSONSources: jsonSource}
	keyedJSON := Options{KeySeparator: colons, JSONSources: jsonSource, NullMarkers: [][]byte{[]byte("NULL")}}
	for _, c := range []struct {
		options    Options
		line, want string
	}{
		{Options{}, "a", "null <a>"},
		{Options{Key: []byte{}}, "a", "<> <a>"},
		{split, "b::2::3", "<b> <2::3>"},
		{split, "::", "<> <>"},
		{split, "a:1", `the line has no key separator "::"`},
		{nulls, "::NULL", "null null"},
		{nulls, "NULLS::null", "<NULLS> <null>"},
		{Options{Tombstone: true}, "a", "<a> null"},
		{Options{Tombstone: true, Key: []byte("k")}, "", "<k> null"},
		{Options{Tombstone: true, JSONSources: jsonSource}, "1 2", "not JSON: more follows the value, at byte 3"},
		{jsonl, ` {"a": 1.0, "a": "\ud800"} `, `null < {"a": 1.0, "a": "\ud800"} >`},
		{jsonl, `{"a":`, "not JSON: the line ends inside the value"},
		{jsonl, "\"\xe9\"", "not JSON: it is not UTF-8"},
		{Options{JSONSources: map[string]bool{"other": true}}, "{", "null <{>"},
		{keyedJSON, "k::{}", "<k> <{}>"},
		{keyedJSON, "k::NULL", "<k> null"},
		{keyedJSON, "k::", "not JSON: the value is empty"},
		{keyedJSON, "k::[x]", "not JSON: invalid character 'x' at start of value, at byte 5"},
	} {
		chunk := chunkOf(c.line)
		New(c.options).Extract(chunk)
		if r := chunk.Records[0]; describe(r) != c.want || string(r.Raw) != c.line {
			t.Errorf("%q: got %s from %q, want %s", c.line, describe(r), r.Raw, c.want)
		}
	}
}

func TestHeadersAndTimestampReachLiveRecordsOnly(t *testing.T) {
	var headers []record.Header
	for _, text := range []string{"h=a=b", "h=", "h"} {
		header, err := ParseHeader(text)
		if err != nil {
			t.Fatal(err)
		}
		headers = append(headers, header)
	}
	chunk := chunkOf("a", "")
	chunk.Records[1].Fate = record.Blank
	New(Options{Headers: headers, Timestamp: new(int64(0))}).Extract(chunk)

	h := []byte("h")
	want := []record.Header{{Key: h, Value: []byte("a=b")}, {Key: h, Value: []byte{}}, {Key: h}}
	if r := chunk.Records[0]; !reflect.DeepEqual(r.Headers, want) || r.Timestamp != 0 {
		t.Errorf("live: %+v", r)
	}
	if r := chunk.Records[1]; r.Headers != nil || r.Timestamp != record.NoTimestamp {
		t.Errorf("blank: %+v", r)
	}
}

func TestParseTimestamp(t *testing.T) {
	for _, text := range []string{"1700000000123", "2023-11-14T22:13:20.123Z", "2023-11-14t22:13:20.1239z", "2023-11-14 23:13:20.123+01:00"} {
		if got, err := ParseTimestamp(text); got != 1700000000123 || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"": "neither", "1.5": "neither", "-1": "1970", "1969-01-01T00:00:00Z": "1970", "2023-11-14 22:13:20": "no zone"} {
		if _, err := ParseTimestamp(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestParseSeparator(t *testing.T) {
	for text, want := range map[string]string{
		`\t`: "\t", `\r\n`: "\r\n", `\0`: "\x00", `\036`: "\x1e", `\xff"`: "\xff\"", `é\u00e9`: "éé", `\\t`: `\t`,
		``: "", `\`: "", `\|`: "", `\x1`: "",
	} {
		if got, err := ParseSeparator(text); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	var checker jsonChecker
	for depth, valid := range map[int]bool{10_000: true, 10_001: false} {
		if err := checker.check([]byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)), 0); (err == nil) != valid {
			t.Errorf("%d levels: got %v", depth, err)
		}
	}
}

func FuzzJSONCheckAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{"", "1", "01", "1e", "-", "nul", "truex", "[1,]", "{}{}", "\"\t\"", "1\r", `{"a":["\ud800",null]}`} {
		f.Add([]byte(seed))
	}
	var checker jsonChecker
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := checker.check(text, 0); (err == nil) != (json.Valid(text) && utf8.Valid(text)) {
			t.Errorf("%.40q: got %v", text, err)
		}
	})
}

// extracting returns a function that extracts a chunk of 1,000 lines of 120 bytes.
func extracting(t testing.TB, sources map[string]bool) func() {
	const line = "customer-17\t" + `{"id":"ord-1001","customer":{"id":"c-17","country":"DE"},"items":2,"total":59.80,"currency":"EUR","ok":true}`
	chunk := chunkOf(slices.Repeat([]string{line}, 1000)...)
	extractor := New(Options{KeySeparator: []byte("\t"), Headers: []record.Header{{Key: []byte("h")}}, JSONSources: sources})
	return func() {
		extractor.Extract(chunk)
		for i := range chunk.Records {
			r := &chunk.Records[i]
			if r.Value = r.Raw; r.Fate != record.Live {
				t.Fatal(r.Err)
			}
		}
	}
}

func TestExtractionDoesNotAllocate(t *testing.T) {
	if allocations := testing.AllocsPerRun(10, extracting(t, jsonSource)); allocations > 0 {
		t.Errorf("%v allocations a chunk", allocations)
	}
}

func BenchmarkExtract(b *testing.B) {
	for name, sources := range map[string]map[string]bool{"lines": nil, "jsonl": jsonSource} {
		b.Run(name, func(b *testing.B) {
			extract := extracting(b, sources)
			for b.Loop() {
				extract()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/1000, "ns/record")
		})
	}
}
