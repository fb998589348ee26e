package input

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
)

type cellKind uint8

const (
	untyped cellKind = iota
	stringCell
	intCell
	floatCell
	boolCell
	jsonCell
)

var (
	kindNames    = []string{stringCell: "string", intCell: "int", floatCell: "float", boolCell: "bool", jsonCell: "json"}
	kindExamples = []string{
		intCell:   "digits alone, as in -1200",
		floatCell: "a decimal point and no grouping, as in -1200.5 or 1.2e3",
		boolCell:  "true, false, yes, no, 1 or 0",
		jsonCell:  "one JSON value",
	}
)

// A ColumnType says what JSON a column's cells become.
type ColumnType struct {
	column string
	kind   cellKind
}

// ParseColumnTypes reads items such as "qty=int".
func ParseColumnTypes(items []string) ([]ColumnType, error) {
	var types []ColumnType
	for _, item := range items {
		at := strings.LastIndexByte(item, '=')
		if at < 1 {
			return nil, fmt.Errorf("%q is not COLUMN=TYPE", item)
		}
		column, name := strings.TrimSpace(item[:at]), strings.TrimSpace(item[at+1:])
		kind := slices.Index(kindNames, strings.ToLower(name))
		if kind <= int(untyped) {
			return nil, fmt.Errorf("%q is not a type", name)
		}
		if slices.ContainsFunc(types, func(t ColumnType) bool { return t.column == column }) {
			return nil, fmt.Errorf("%q is given a type twice", column)
		}
		types = append(types, ColumnType{column, cellKind(kind)})
	}
	return types, nil
}

// TypeNames lists the types that a column can have.
func TypeNames() string { return strings.Join(kindNames[stringCell:], ", ") }

func (k cellKind) appendValue(dst, cell []byte) (_ []byte, ok bool) {
	switch k {
	case boolCell:
		return appendBool(dst, cell)
	case jsonCell:
		dst, err := jsontext.AppendFormat(dst, cell, cellJSON)
		return dst, err == nil
	}
	return jsonscan.AppendNumber(dst, cell, k == floatCell)
}

var cellJSON = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))

func (k cellKind) mismatch(column string, cell []byte) *problem.Error {
	return problem.New(problem.Input, "column %q: %s is not of the type %s", column, problem.Quote{Text: fmt.Sprintf("%.60q", cell), Instead: "the cell"}, kindNames[k]).
		WithHint("write %s; if the cell stands for null, name it with --null-cell", kindExamples[k])
}

func appendBool(dst, cell []byte) (_ []byte, ok bool) {
	for i, spelling := range [...]string{"true", "false", "yes", "no", "1", "0"} {
		if bytes.EqualFold(cell, []byte(spelling)) {
			return append(dst, [...]string{"true", "false"}[i%2]...), true
		}
	}
	return dst, false
}
