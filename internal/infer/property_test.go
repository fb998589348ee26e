package infer

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/dev/suite"
	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/record"
	"kfeed/internal/serde"
	"kfeed/internal/serde/avro"
	"kfeed/internal/serde/schema"
)

var (
	numberKinds = []string{
		`-?(0|[1-9]\d{0,5})`, `-?[1-9]\d{14,45}`, `-?922337203685477580[6-9]`, `900719925474099[1-4]`, `-?(0|[1-9]\d{0,3})\.\d{1,3}`,
		`0\.\d{10,25}`, `[1-9]\.\d{1,3}[eE][+-]\d{1,2}`, `[1-9]e-?[1-4]\d\d`, `[1-9]0{15,25}`,
	}
	textKinds = []string{
		`(19|20|99)\d\d-0[1-9]-[012][1-9]`, `(16|20|99)\d\d-01-1\dT1\d:30:00(\.\d{1,10})?Z`, `20\d\d-1[0-3]-3[01] 2[0-4]:59(:59(\.\d{3,6})?)?`,
		`2024-01-02T03:04:05[+-]0[01]:00`, `true|false|TRUE|False`, `0\d{1,4}|\+49\d|\de\d|\.5|5\.| 7|-0|2024\.1\.5|20240131`,
		`yes|no|NaN|Inf|null|\[1\]|\{\}|[a-zé"\\,]{1,3}`, `a{0}`,
	}
	memberNames = []string{"a", "b", "c", "string", "long", "null", "map", "Row", "A", "x-y"}
)

// matching draws from a few kinds only, since values of every kind are always text.
func matching(t *rapid.T, kinds []string) *rapid.Generator[string] {
	return rapid.StringMatching(strings.Join(rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 2).Draw(t, "kinds"), "|"))
}

// values returns a generator of JSON values that have something in common.
func values(t *rapid.T, depth int) *rapid.Generator[any] {
	var choices []*rapid.Generator[any]
	for _, kind := range rapid.SliceOfN(rapid.IntRange(0, min(6, 3+3*depth)), 1, 3).Draw(t, "types") {
		switch kind {
		case 0:
			choices = append(choices, rapid.Map(matching(t, numberKinds), func(text string) any { return json.Number(text) }))
		case 1:
			choices = append(choices, matching(t, slices.Concat(textKinds, numberKinds[:1])).AsAny())
		case 2:
			choices = append(choices, rapid.Just[any](nil))
		case 3:
			choices = append(choices, rapid.Bool().AsAny())
		case 4:
			choices = append(choices, rapid.SliceOfN(values(t, depth-1), 0, 3).AsAny())
		default:
			choices = append(choices, objects(t, depth))
		}
	}
	return rapid.OneOf(choices...)
}

func objects(t *rapid.T, depth int) *rapid.Generator[any] {
	names, members := rapid.SliceOfN(rapid.SampledFrom(memberNames), 1, 4).Draw(t, "names"), map[string]*rapid.Generator[any]{}
	for _, name := range names {
		members[name] = values(t, depth-1)
	}
	return rapid.Custom(func(t *rapid.T) any {
		object := map[string]any{}
		for _, name := range names {
			if rapid.IntRange(0, 4).Draw(t, "presence") < 4 {
				object[name] = members[name].Draw(t, name)
			}
		}
		return object
	})
}

func TestTheSchemaHoldsEveryJSONValueUnchanged(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		for range suite.Pick(5, 100) {
			var text bytes.Buffer
			records := rapid.SliceOfN(rapid.OneOf(objects(t, 3), values(t, 1)), 1, 6).Draw(t, "records")
			for _, each := range records {
				must(t, json.NewEncoder(&text).Encode(each))
			}
			checkRoundTrip(t, input.JSONLines, &text, records)
		}
	})
}

func TestTheSchemaHoldsEveryCellUnchanged(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		for range suite.Pick(5, 100) {
			header, kinds := []string{"id", "a", "b", "c"}, slices.Concat(numberKinds, textKinds)
			columns := []*rapid.Generator[string]{rapid.StringMatching(`r\d`), matching(t, kinds), matching(t, kinds), matching(t, numberKinds)}
			rows, records := [][]string{header}, []any{}
			for range rapid.IntRange(1, 6).Draw(t, "rows") {
				row, object := make([]string, len(header)), map[string]any{}
				for i, name := range header {
					row[i] = columns[i].Draw(t, name)
					object[name] = cell(row[i])
				}
				rows, records = append(rows, row), append(records, object)
			}
			var text bytes.Buffer
			must(t, csv.NewWriter(&text).WriteAll(rows))
			checkRoundTrip(t, input.CSV, &text, records)
		}
	})
}

// A cell is text that may come back as a number, a boolean or null.
type cell string

type failer interface{ Fatalf(string, ...any) }

func must(t failer, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// checkRoundTrip has kfeed read and encode the text, and goavro decode it.
func checkRoundTrip(t *rapid.T, format input.Format, text io.Reader, records []any) {
	reader, err := input.Open(nil, text, input.Options{Format: format, MaxRecordSize: 1 << 20})
	must(t, err)
	defer reader.Close()
	inferrer, read := New(Options{Name: "Row"}), []record.Record{}
	for {
		var chunk record.Chunk
		err := reader.Read(&chunk)
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		extract.New(extract.Options{}).Extract(&chunk)
		new(Checker).Check(&chunk)
		must(t, inferrer.Add(&chunk).OrNil())
		read = append(read, chunk.Records...)
	}
	inferred, failure := inferrer.Schema()
	if must(t, failure.OrNil()); len(read) != len(records) {
		t.Fatalf("read %d records of %d", len(read), len(records))
	}
	t.Log(inferred.Text)
	codec, failure := avro.Compile(schema.Source{Text: inferred.Text}, schema.Options{})
	must(t, failure.OrNil())
	// Without logical types, goavro gives the counts and bytes as they are.
	decoder, err := goavro.NewCodec(strings.ReplaceAll(inferred.Text, `"logicalType"`, `"meaning"`))
	must(t, err)
	var root any
	must(t, json.Unmarshal([]byte(inferred.Text), &root))
	for i, r := range read {
		must(t, r.Err.OrNil())
		datum, failure := codec.NewEncoder().Append(nil, r.Value, serde.StringsOf(r.Cells, record.ValueCells))
		must(t, failure.OrNil())
		got, rest, err := decoder.NativeFromBinary(datum)
		if must(t, err); len(rest) > 0 || !same(root, got, records[i]) {
			t.Fatalf("%s came back as %v", r.Value, got)
		}
	}
}

// same reports whether goavro's value of a type means what was written.
func same(avroType, got, want any) bool {
	if branches, isUnion := avroType.([]any); isUnion && got != nil {
		return slices.ContainsFunc(branches, func(branch any) bool {
			if t, ok := branch.(map[string]any); ok {
				value, found := got.(map[string]any)[fmt.Sprint(firstOf(t["name"], t["type"]))]
				return found && same(branch, value, want)
			}
			value, found := got.(map[string]any)[branch.(string)]
			return found && same(branch, value, want)
		})
	}
	t, _ := avroType.(map[string]any)
	text, isCell := want.(cell)
	if isCell {
		want = string(text)
	}
	switch got := got.(type) {
	case nil:
		return want == nil || isCell && text == ""
	case string:
		return want == got
	case bool:
		return want == got || isCell && strings.EqualFold(string(text), strconv.FormatBool(got))
	case []any:
		items, ok := want.([]any)
		return ok && slices.EqualFunc(got, items, func(a, b any) bool { return same(t["items"], a, b) })
	case map[string]any:
		members, ok := want.(map[string]any)
		if t["type"] == "map" {
			return ok && maps.EqualFunc(got, members, func(a, b any) bool { return same(t["values"], a, b) })
		}
		members = maps.Clone(members)
		for _, each := range t["fields"].([]any) {
			name := each.(map[string]any)["name"].(string)
			ok = ok && same(each.(map[string]any)["type"], got[name], members[name])
			delete(members, name)
		}
		return ok && len(members) == 0
	}
	if meaning, _ := t["logicalType"].(string); meaning != "" && meaning != "decimal" {
		written, ok := want.(string)
		return ok && sameTime(meaning, got, written)
	}
	number, isNumber := want.(json.Number)
	if isCell {
		number, isNumber = json.Number(text), plainNumber.MatchString(string(text))
	}
	exact, _ := new(big.Rat).SetString(string(number))
	return isNumber && exact.Cmp(numberOf(t, got)) == 0
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+([eE][+-]\d+)?)?$`)

func firstOf(a, b any) any {
	if a != nil {
		return a
	}
	return b
}

func numberOf(t map[string]any, got any) *big.Rat {
	text := fmt.Sprint(got)
	if unscaled, ok := got.([]byte); ok {
		n := new(big.Int).SetBytes(unscaled)
		if unscaled[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
		}
		text = fmt.Sprintf("%ve-%v", n, t["scale"])
	}
	exact, _ := new(big.Rat).SetString(text)
	return exact
}

func sameTime(meaning string, got any, written string) bool {
	count, _ := strconv.ParseInt(fmt.Sprint(got), 10, 64)
	at, layouts := time.Unix(0, count), []string{time.RFC3339Nano}
	switch meaning[strings.LastIndexByte(meaning, '-')+1:] {
	case "date":
		at, layouts = time.Unix(count*24*60*60, 0), []string{time.DateOnly}
	case "millis":
		at = time.UnixMilli(count)
	case "micros":
		at = time.UnixMicro(count)
	}
	if strings.HasPrefix(meaning, "local") {
		layouts = []string{time.DateTime, "2006-01-02 15:04"}
	}
	return slices.ContainsFunc(layouts, func(layout string) bool {
		want, err := time.Parse(layout, written)
		_, offset := want.Zone()
		return err == nil && want.Equal(at) && offset == 0
	})
}
