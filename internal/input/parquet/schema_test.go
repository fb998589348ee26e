package parquet

import (
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// elements reads words such as "optional:LIST:name:1", which end in the number of children.
// Every leaf is an INT32.
func elements(text string) []format.SchemaElement {
	all := []format.SchemaElement{{Name: "row"}}
	all[0].NumChildren.V = 1
	for word := range strings.FieldsSeq(text) {
		parts := strings.Split(word, ":")
		e := format.SchemaElement{Name: parts[2]}
		e.RepetitionType.V = map[string]format.FieldRepetitionType{"required": format.Required, "optional": format.Optional, "repeated": format.Repeated}[parts[0]]
		e.ConvertedType.V, e.ConvertedType.Valid = map[string]deprecated.ConvertedType{"LIST": deprecated.List, "MAP": deprecated.Map, "PAIR": deprecated.MapKeyValue}[parts[1]]
		e.NumChildren.V = int32(parts[3][0] - '0')
		e.Type.V, e.Type.Valid = format.Int32, e.NumChildren.V == 0
		all = append(all, e)
	}
	return all
}

func describe(n *node) string {
	var parts []string
	for _, child := range n.children {
		if n.kind == structKind {
			parts = append(parts, child.name+":"+describe(child))
		} else {
			parts = append(parts, describe(child))
		}
	}
	inner := strings.Join(parts, ",")
	text := [...]string{leafKind: "int", structKind: "{" + inner + "}", listKind: "[" + inner + "]", mapKind: "map(" + inner + ")"}[n.kind]
	if n.nullable {
		text += "?"
	}
	return text
}

// No current writer makes most of these.
func TestOldAndNewFormsOfListsAndMaps(t *testing.T) {
	for schema, want := range map[string]string{
		"optional:LIST:a:1 repeated::list:1 optional::element:0":            "[int?]?",
		"required:LIST:a:1 repeated::bag:1 required::item:0":                "[int]",
		"optional:LIST:a:1 repeated::element:0":                             "[int]?",
		"required:LIST:a:1 repeated::element:2 required::x:0 optional::y:0": "[{x:int,y:int?}]",
		"required:LIST:a:1 repeated::array:1 required::x:0":                 "[{x:int}]",
		"required:LIST:a:1 repeated::a_tuple:1 required::x:0":               "[{x:int}]",
		"required:LIST:a:1 repeated:LIST:array:1 repeated::array:0":         "[[int]]",
		"repeated::a:0":               "[int]",
		"repeated::a:1 optional::x:0": "[{x:int?}]",
		"required:MAP:a:1 repeated::key_value:2 required::key:0 optional::value:0":       "map(int,int?)",
		"optional:PAIR:a:1 repeated::map:2 required::k:0 required::v:0":                  "map(int,int)?",
		"required:MAP:a:1 repeated::key_value:1 required::key:0":                         "[int]",
		"required:MAP:a:1 repeated::e:2 required::key:1 required::x:0 required::value:0": "[{key:{x:int},value:int}]",
	} {
		if root, err := parseSchema(elements(schema)); err != nil {
			t.Errorf("%s: %v", schema, err)
		} else if got := describe(root.children[0]); got != want {
			t.Errorf("%s is %s, want %s", schema, got, want)
		}
	}
}

func TestSchemasThatAreRefused(t *testing.T) {
	for schema, want := range map[string]string{
		"required::a:2 required::x:0":                                        "its schema ends early",
		"required::a:0 required::b:0":                                        "columns outside the row",
		"required::a:2 required::x:0 optional::x:0":                          `column "a.x": the Parquet file has two columns of this name`,
		strings.Repeat("required::a:1 ", maxSchemaDepth+1) + "required::x:0": "more than 100 levels deep",
	} {
		if _, err := parseSchema(elements(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
