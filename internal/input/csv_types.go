package input

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

type cellKind uint8

const (
	untyped cellKind = iota
	stringCell
	intCell
	floatCell
	boolCell
	jsonCell
	// timeCell has no name: --time-format gives it.
	timeCell
)

var (
	kindNames    = []string{stringCell: "string", intCell: "int", floatCell: "float", boolCell: "bool", jsonCell: "json"}
	kindExamples = []string{
		intCell:   "digits alone, as in -1200",
		floatCell: "a decimal point and no grouping, as in -1200.5 or 1.2e3",
		boolCell:  "true, false, yes, no, their first letters, 1 or 0",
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

// Column is the column's name, as it was typed.
func (t ColumnType) Column() string { return t.column }

// IsNumber reports whether the cells become numbers.
func (t ColumnType) IsNumber() bool { return t.kind.isNumber() }

func (k cellKind) isNumber() bool { return k == intCell || k == floatCell }

func (p *csvParser) appendTyped(dst []byte, c *column, cell []byte) ([]byte, *problem.Error) {
	var ok bool
	text := bytes.TrimSpace(cell)
	switch c.kind {
	case timeCell:
		return p.appendTime(dst, c, cell)
	case boolCell:
		var truth bool
		truth, ok = schema.BooleanCell(string(text))
		dst = strconv.AppendBool(dst, truth)
	case jsonCell:
		var err error
		dst, err = jsontext.AppendFormat(dst, text, cellJSON)
		ok = err == nil
	default:
		if text, ok = p.options.DecimalMark.Plain(p.plain, text); ok {
			dst, ok = jsonscan.AppendNumber(dst, text, c.kind == floatCell)
		}
	}
	if !ok {
		return dst, p.mismatch(c, string(cell))
	}
	return dst, nil
}

var cellJSON = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))

func (p *csvParser) mismatch(c *column, cell string) *problem.Error {
	fault := problem.New(problem.Input, "column %q: %s is not of the type %s", c.name, quoteCell(cell), kindNames[c.kind])
	mark, example := p.options.DecimalMark, kindExamples[c.kind]
	if hint := p.nullHint(cell); hint != "" {
		return fault.WithHint("%s", hint)
	}
	if hint := mark.NumberHint(cell); hint != "" && c.kind.isNumber() {
		return fault.WithHint("%s", hint)
	}
	if c.kind == floatCell && mark == schema.Comma {
		example = "a decimal comma, as in -1.200,5 or 1,2e3"
	}
	return fault.WithHint("write %s; if the cell stands for null, name it with --null-cell", example)
}

func quoteCell(cell string) problem.Quote {
	return problem.Quote{Text: fmt.Sprintf("%.60q", cell), Instead: "the cell"}
}

func (p *csvParser) nullHint(cell string) string {
	if len(p.options.NullCells) > 0 {
		return ""
	}
	return schema.Cells.NullHint(cell)
}
