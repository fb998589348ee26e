package serde

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde/schema"
)

// maxColumnsNamed bounds the warning about columns that are not sent.
const maxColumnsNamed = 20

// A columnMatcher gives the columns of rows the letter case of a schema's fields,
// and names those that are ignored.
type columnMatcher struct {
	table   schema.Table
	options *schema.Options
	// fields has the field of each of its names, and folded that of each name in lower
	// case, or "" if there are several. They are made for the first row.
	fields, folded map[string]string

	// layout is that of the file whose columns were matched last.
	layout  *record.RowLayout
	columns []string
	renamed map[string]string

	scanner jsonscan.Scanner
	row     []byte
}

// match returns the row, which lasts until the next call, under the schema's names.
func (m *columnMatcher) match(layout *record.RowLayout, row []byte) []byte {
	if len(row) == 0 || row[0] != '{' {
		return row
	}
	// The rows of a file have the same columns. Dead letters may each have their own.
	if layout == nil || layout != m.layout {
		m.layout = layout
		m.learn(row)
	}
	if len(m.renamed) == 0 {
		return row
	}
	m.row = append(m.row[:0], '{')
	valid := m.scanner.Each(row, func(name, value []byte) {
		if len(m.row) > 1 {
			m.row = append(m.row, ',')
		}
		// The scanner has checked the UTF-8.
		if field, found := m.renamed[string(name)]; found {
			m.row, _ = jsontext.AppendQuote(m.row, field)
		} else {
			m.row, _ = jsontext.AppendQuote(m.row, name)
		}
		m.row = append(append(m.row, ':'), value...)
	})
	if m.row = append(m.row, '}'); !valid {
		return row
	}
	return m.row
}

func (m *columnMatcher) learn(row []byte) {
	var columns []string
	m.scanner.Each(row, func(name, _ []byte) { columns = append(columns, string(name)) })
	if slices.Equal(columns, m.columns) {
		return
	}
	if m.folded == nil {
		m.learnFields()
	}
	claims := map[string]int{}
	for _, column := range columns {
		claims[m.fieldOf(column)]++
	}
	m.columns, m.renamed = columns, map[string]string{}
	var ignored []string
	for _, column := range columns {
		switch field := m.fieldOf(column); {
		case m.fields[column] != "":
		case field != "" && claims[field] == 1:
			m.renamed[column] = field
		case m.options.IgnoreUnknown && m.table.IsClosed(column):
			ignored = append(ignored, column)
		}
	}
	if len(ignored) > 0 && m.options.Warn != nil {
		m.options.Warn(ignoredColumns(ignored))
	}
}

func (m *columnMatcher) learnFields() {
	m.fields, m.folded = m.table.FieldNames(), map[string]string{}
	for name, field := range m.fields {
		lower := strings.ToLower(name)
		if other, taken := m.folded[lower]; taken && other != field {
			field = ""
		}
		m.folded[lower] = field
	}
}

func (m *columnMatcher) fieldOf(column string) string {
	if field, found := m.fields[column]; found {
		return field
	}
	return m.folded[strings.ToLower(column)]
}

func ignoredColumns(columns []string) *problem.Error {
	var names []string
	for _, column := range columns[:min(len(columns), maxColumnsNamed)] {
		names = append(names, fmt.Sprintf("%.60q", column))
	}
	if more := len(columns) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	warning := schema.BadValue("the schema has no field for these columns, which are not sent: %s", strings.Join(names, ", "))
	return warning.WithCause(warning.Message)
}
