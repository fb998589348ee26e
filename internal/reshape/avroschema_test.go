package reshape

import (
	"strings"
	"testing"

	"kfeed/internal/serde/avro"
	"kfeed/internal/serde/schema"
)

const (
	personSchema = `{"type":"record","name":"Person","namespace":"hr","doc":"kept","fields":[
		{"name":"id","type":"long","doc":"also kept"},
		{"name":"home","type":{"type":"record","name":"geo.Place","fields":[{"name":"zip","type":"string"},{"name":"kind","type":{"type":"enum","name":"Kind","symbols":["A"]}}]}},
		{"name":"work","type":["null","geo.Place"],"default":null},
		{"name":"pay","type":{"type":"bytes","logicalType":"decimal","precision":30,"scale":2}},
		{"name":"notes","type":{"type":"map","values":"string"}},
		{"name":"boss","type":["null","Person"]}]}`
	person = `{"id":1,"home":{"zip":"1","kind":"A"},"work":null,"pay":12345678901234567890.10,"notes":{"k":"v"},"boss":` +
		`{"id":2,"home":{"zip":"2","kind":"A"},"work":{"zip":"3","kind":"A"},"pay":1.00,"notes":{},"boss":null}}`
)

func TestAReshapedSchemaHoldsTheReshapedValues(t *testing.T) {
	for flags, part := range map[string]string{
		"--drop home":                            `"name":"Place","namespace":"geo"`,
		"--drop home.zip; --drop notes.k":        `"name":"Place_2"`,
		"--rename id=number; --drop pay":         `{"name":"number","type":"long","doc":"also kept"}`,
		"--rename work.zip?=zip":                 `{"name":"zip","type":["null","string"],"default":null}`,
		"--rename id=meta.id; --field meta.k=id": `"name":"Person_meta"`,
		"--field copy=pay; --field k=home.kind":  `{"name":"k","type":"geo.Kind"}`,
		"--field id=sha256(id)":                  `{"name":"id","type":["null","string"],"default":null}`,
		"--field work.zip=sha256(work?.zip)":     `"doc":"kept"`,
		"--field n=id * 2 + 1":                   `{"name":"n","type":["null","long"]`,
		"--field n=id > 0 ? id / 2 : nil":        `{"name":"n","type":["null","double"]`,
		`--field n=home.zip + "x"`:               `{"name":"n","type":["null","string"]`,
		`--field n=id == 1`:                      `{"name":"n","type":["null","boolean"]`,
		`--field n=notes.k`:                      `{"name":"n","type":["null","string"]`,
		`--field n=now()`:                        `timestamp-nanos`,
	} {
		options, _ := optionsOf(flags)
		text, err := options.AvroSchema(personSchema)
		if err != nil || !strings.Contains(text, part) {
			t.Errorf("%s gave %s, %v; want %s in it", flags, text, err, part)
			continue
		}
		chunk := chunkOf(person)
		New(options).Reshape(chunk)
		codec, err := avro.Compile(schema.Source{Text: text}, schema.Options{})
		if err == nil {
			_, err = codec.NewEncoder().Append(nil, chunk.Records[0].Value, schema.Literal)
		}
		if err != nil {
			t.Errorf("%s: %s does not hold %s: %v", flags, text, chunk.Records[0].Value, err)
		}
	}
}

func TestASchemaThatCannotBeReshapedSaysWhy(t *testing.T) {
	for flags, want := range map[string]string{
		"--drop emial": "has no such field", "--rename id=pay": "two fields", "--field h=sha256(emial)": `"emial", which the records lack`,
		`--field n=id > 0 ? id : "none"`: "is not known", "--field notes.x=1": "cannot be added",
	} {
		options, _ := optionsOf(flags)
		if _, err := options.AvroSchema(personSchema); err == nil || !strings.Contains(err.Message, want) {
			t.Errorf("%s gave %v, want %s", flags, err, want)
		}
	}
}
