package protobuf

import (
	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/problem"
)

func (c *codec) FieldNames() map[string]string {
	names := map[string]string{}
	if l := (layouts{}).of(c.message); l.form == objectForm {
		for name, m := range l.byName {
			names[name] = m.field.name()
		}
	}
	return names
}

func (c *codec) IsClosed(string) bool { return formOf(c.message) == objectForm }

// plainNumber returns the text of a number without the marks that a cell may have,
// or nothing if those are out of place.
func (e *encoder) plainNumber(raw jsontext.Value, text []byte) []byte {
	text = e.strings.Trim(text)
	mark := e.strings.DecimalMark()
	if mark == 0 || raw[0] != '"' {
		return text
	}
	plain, ok := mark.Plain(e.scratch, text)
	if !ok {
		return nil
	}
	e.scratch = plain
	return plain
}

// withCellHint adds the flag under which a refused cell would be read, if there is one.
func (e *encoder) withCellHint(failure *problem.Error, raw jsontext.Value, wantsNumber bool) *problem.Error {
	if hint := e.strings.CellHint(string(e.text(raw)), wantsNumber); hint != "" && raw[0] == '"' {
		return failure.WithHint("%s", hint)
	}
	return failure
}
