package infer

import (
	"fmt"
	"strings"
	"testing"

	"kfeed/internal/record"
	"kfeed/internal/reshape"
)

func chunkOf(marks record.CellMarks, values ...string) *record.Chunk {
	chunk := &record.Chunk{Source: "in"}
	for _, value := range values {
		chunk.Records = append(chunk.Records, record.Record{Value: []byte(value), Cells: marks})
	}
	return chunk
}

// schemaOf returns the schema on one line, with no quotes.
func schemaOf(t *testing.T, options Options, chunks ...*record.Chunk) (text string, warnings int) {
	t.Helper()
	options.Name = "Row"
	in := New(options)
	for _, chunk := range chunks {
		must(t, in.Add(chunk).OrNil())
	}
	inferred, err := in.Schema()
	must(t, err.OrNil())
	return strings.NewReplacer(`"`, "", " ", "", "\n", "").Replace(inferred.Text), len(inferred.Warnings)
}

func TestTypesOfValues(t *testing.T) {
	decimal := func(precision, scale int) string {
		return fmt.Sprintf("{type:bytes,logicalType:decimal,precision:%d,scale:%d}", precision, scale)
	}
	for _, c := range []struct {
		marks        record.CellMarks
		values, want string
	}{
		{0, `1 -9223372036854775808`, "long"},
		{0, `9223372036854775808`, decimal(38, 0)},
		{0, `12.50 3.125`, decimal(18, 3)},
		{0, `0.30000000000000004 2`, "double"},
		{0, `1e-7 9007199254740993`, decimal(38, 7)},
		{0, `1e400`, decimal(401, 0)},
		{0, `"12" "true"`, "string"},
		{0, `1.5 "1.5" null true`, "[null,string,boolean," + decimal(18, 1) + "]"},
		{0, `"2024/01/31"`, "{type:int,logicalType:date}"},
		{0, `"2024-01-31" 1`, "[string,long]"},
		{0, `"2024-01-31" "2024-02-30"`, "string"},
		{0, `"2024-01-31" "2024-01-31T00:00:00"`, "string"},
		{0, `"2024-01-31T00:00:00Z" "2024-01-31T00:00:00"`, "string"},
		{0, `"2024-01-31T00:00:00.000000Z"`, "{type:long,logicalType:timestamp-micros}"},
		{0, `"2024-01-31T00:00:00.000000001"`, "{type:long,logicalType:local-timestamp-nanos}"},
		{0, `"2024-01-31T00:00:00.000000001Z" "9999-12-31T00:00:00Z"`, "string"},
		{0, `null`, "[null,string]"},
		{0, `[] {}`, "[{type:array,items:string},{type:map,values:string}]"},
		{record.ValueCells, `"1" "-2" ""`, "[null,long]"},
		{record.ValueCells, `"1.5e-07" "2"`, "double"},
		{record.ValueCells, `"12E-4"`, "string"},
		{record.ValueCells, `"1" "true"`, "string"},
		{record.ValueCells, `"20240131"`, "long"},
		{record.ValueCells, `""`, "string"},
		{record.ValueCells | record.NullsMarked, `"1" ""`, "string"},
		{record.ValueCells | record.DecimalComma, `"1.200,5" "3"`, decimal(18, 1)},
		{record.ValueCells | record.DecimalComma, `"1.5"`, "string"},
	} {
		if got, _ := schemaOf(t, Options{}, chunkOf(c.marks, strings.Fields(c.values)...)); got != c.want {
			t.Errorf("%s gives %s, want %s", c.values, got, c.want)
		}
	}
}

func TestAColumnWithATimeFormatMayMixDatesAndTimes(t *testing.T) {
	got, _ := schemaOf(t, Options{TimeColumns: []string{"at"}}, chunkOf(record.ValueCells, `{"at":"2024-01-31"}`, `{"at":"2024-01-31T12:00:00"}`))
	if !strings.Contains(got, "local-timestamp-millis") {
		t.Errorf("got %s", got)
	}
}

func numbered(count int, format string) (values []string) {
	for i := range count {
		values = append(values, fmt.Sprintf(format, i))
	}
	return values
}

func TestNamesThatAreDataMakeAMap(t *testing.T) {
	const want = "{type:record,name:Row,fields:[{name:by,type:{type:map,values:{type:record,name:By,fields:[{name:n,type:long}]}}}]}"
	for _, count := range []int{20, maxFields} {
		if got, _ := schemaOf(t, Options{}, chunkOf(0, numbered(count, `{"by":{"user%d":{"n":1}}}`)...)); got != want {
			t.Errorf("%d names give %.200s", count, got)
		}
	}
	if got, _ := schemaOf(t, Options{}, chunkOf(0, numbered(19, `{"by":{"user%d":1}}`)...)); strings.Contains(got, "map") {
		t.Errorf("19 names give %s", got)
	}
}

func TestTooManyFieldsAreRefused(t *testing.T) {
	inner := "{" + strings.Join(numbered(maxInnerNames, `"f%d":1`), ",") + "}"
	err := New(Options{}).Add(chunkOf(0, numbered(maxFields/maxInnerNames, `{"o%d":`+inner+"}")...))
	if err == nil || !strings.Contains(err.Message, "more than 200000 different fields") {
		t.Errorf("got %v", err)
	}
}

func TestValuesThatNoSchemaHoldsAreRejected(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	chunk := chunkOf(0, nested(maxDepth), nested(maxDepth+1), ``, `{"a":`, `1 2`, `"\ud800"`, "\"\xff\"", `[1e501]`, `1e-501`, `{"a":1,"\u0061":2}`)
	new(Checker).Check(chunk)
	for i, r := range chunk.Records {
		if r.Fate.Bad() != (i > 0) {
			t.Errorf("%.40s gives %v", r.Value, r.Err)
		}
	}
	schemaOf(t, Options{}, chunk)
}

type fileOf string

func (f fileOf) AvroSchema() string { return string(f) }

func typedChunk(schema string, values ...string) *record.Chunk {
	chunk := chunkOf(0, values...)
	chunk.Typed = fileOf(schema)
	return chunk
}

func TestTypedFilesKeepTheirTypes(t *testing.T) {
	const order = `{"type":"record","name":"Order","namespace":"shop","doc":"d","fields":[
		{"name":"id","type":"int","default":0},
		{"name":"bill","type":{"type":"record","name":"Address","fields":[{"name":"zip","type":"bytes"},{"name":"mail","type":"string"}]}},
		{"name":"ship","type":"Address"}]}`
	const address = "{type:record,name:Address,fields:[{name:zip,type:bytes},{name:mail,type:string}]}"
	const head, ship = "{type:record,name:Order,namespace:shop,doc:d,fields:[", `"ship":{"zip":"1","mail":"m"}`
	const whole = `{"id":1,"bill":{"zip":"1","mail":"m"},` + ship + "}"
	other := func(fields string) string { return `{"type":"record","name":"Other","fields":[` + fields + `]}` }

	for name, c := range map[string]struct {
		options  Options
		chunks   []*record.Chunk
		want     string
		warnings int
	}{
		"whole": {
			chunks: []*record.Chunk{typedChunk(order, whole)},
			want:   head + "{name:id,type:int,default:0},{name:bill,type:" + address + "},{name:ship,type:shop.Address}]}",
		},
		"one field": {options: Options{ValueField: "bill.zip"}, chunks: []*record.Chunk{typedChunk(order, `"1"`)}, want: "bytes"},
		"a shared type is edited in one place": {
			options: Options{Edits: []reshape.Edit{{Action: reshape.Drop, Path: "bill.mail"}, {Action: reshape.Rename, Path: "id", To: "no"}, {Action: reshape.Set, Path: "ship"}}},
			chunks:  []*record.Chunk{typedChunk(order, `{"no":1,"bill":{"zip":"1"},"ship":true}`)},
			want:    head + "{name:no,type:int,default:0},{name:bill,type:{type:record,name:Address,fields:[{name:zip,type:bytes}]}},{name:ship,type:boolean}]}",
		},
		"schemas that differ": {
			chunks: []*record.Chunk{
				typedChunk(other(`{"name":"a","type":"int"},{"name":"b","type":"float"},{"name":"c","type":"float"}`), `{"a":1,"b":1,"c":1}`),
				typedChunk(other(`{"name":"a","type":["long","null"]},{"name":"c","type":"string"}`), `{"a":1,"c":"x"}`),
			},
			want:     "{type:record,name:Other,fields:[{name:a,type:[null,long],default:null},{name:b,type:[null,float],default:null},{name:c,type:[string,long]}]}",
			warnings: 1,
		},
		"a recursive type": {
			chunks: []*record.Chunk{typedChunk(other(`{"name":"next","type":["null","Other"]}`), `{"next":{"next":null}}`)},
			want:   "{type:record,name:Other,fields:[{name:next,type:[null,Other]}]}",
		},
		"beside a file with no types": {
			chunks: []*record.Chunk{typedChunk(other(`{"name":"a","type":"int"}`), `{"a":1}`), chunkOf(0, `{"a":9000000000}`)},
			want:   "{type:record,name:Row,fields:[{name:a,type:long}]}", warnings: 1,
		},
	} {
		if got, warnings := schemaOf(t, c.options, c.chunks...); got != c.want || warnings != c.warnings {
			t.Errorf("%s: got %s with %d warnings, want %s", name, got, warnings, c.want)
		}
	}
}

func TestNameAfter(t *testing.T) {
	for path, want := range map[string]string{"a/order-lines-2024-01.csv.gz": "OrderLines", "land/**/*.csv": "Land", "2024.csv": "Row", "": "Row", "bücher/": "Bucher"} {
		if got := NameAfter(path); got != want {
			t.Errorf("%q gives %s", path, got)
		}
	}
}

func BenchmarkOrder(b *testing.B) {
	const order = `{"id":%d,"customer":{"id":"c-17"},"country":"DE","total":159.8,"vip":true,"created":"2026-03-12T08:01:14Z"}`
	in, chunk := New(Options{}), chunkOf(0, numbered(1000, order)...)
	b.SetBytes(int64(1000 * len(order)))
	for b.Loop() {
		must(b, in.Add(chunk).OrNil())
	}
}
