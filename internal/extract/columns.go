package extract

import (
	"slices"
	"strings"

	"kfeed/internal/jsonscan"
	"kfeed/internal/record"
	"kfeed/internal/serde/schema"
)

// matchColumns lets the paths name a row's columns in another letter case, where only
// one fits. The row has just been scanned, and is scanned again if a path was missing.
func (e *Extractor) matchColumns(row []byte) {
	layout := e.chunk.Reading.Row
	missing := e.respelt && (layout == nil || layout != e.respeltFor)
	for i := range e.fields.paths {
		missing = missing || e.scanner.Found(i) == nil
	}
	if !missing {
		return
	}
	var columns []string
	new(jsonscan.Scanner).Each(row, func(name, _ []byte) { columns = append(columns, string(name)) })
	paths := slices.Clone(e.fields.paths)
	for i, path := range paths {
		paths[i] = respell(path, columns)
	}
	e.scanner, e.respelt, e.respeltFor = jsonscan.New(paths...), !slices.Equal(paths, e.fields.paths), layout
	e.scanner.Scan(row)
}

// respell gives a path the spelling of its column: all of it, or its first step.
func respell(path string, columns []string) string {
	step, _, _ := strings.Cut(path, ".")
	if slices.Contains(columns, path) || slices.Contains(columns, step) {
		return path
	}
	for _, name := range [...]string{path, step} {
		if i := schema.OnlyFold(columns, name); i >= 0 {
			return columns[i] + path[len(name):]
		}
	}
	return path
}

// scanFor finds the paths in a value, and takes them as they were typed unless it is a row.
func (e *Extractor) scanFor(r *record.Record, document []byte) bool {
	if e.respelt && !r.Cells.Has(record.ValueCells) {
		e.scanner, e.respelt = jsonscan.New(e.fields.paths...), false
	}
	return e.scanner.Scan(document)
}
