package jsonscan

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrTooDeep is the error for a value that passes a Tree's MaxDepth.
var ErrTooDeep = errors.New("it is nested too deeply")

// A Tree reads JSON into maps and slices, for the libraries that take those.
// Unlike Unmarshal, it rounds no number.
type Tree struct {
	In *jsontext.Decoder
	// Number makes the value of a number from its text.
	Number func(in *jsontext.Decoder, text string) (any, error)
	// MaxDepth, if positive, lowers the decoder's limit of 10,000 levels.
	MaxDepth int
}

// Read returns the next value. If that is an object, only, unless nil, holds the
// members that are worth building.
func (t *Tree) Read(only map[string]bool) (any, error) {
	token, err := t.In.ReadToken()
	if err != nil {
		return nil, err
	}
	if t.MaxDepth > 0 && t.In.StackDepth() > t.MaxDepth {
		return nil, ErrTooDeep
	}
	switch token.Kind() {
	case '{':
		return t.object(only)
	case '[':
		return t.array()
	case '"':
		return token.String(), nil
	case '0':
		return t.Number(t.In, token.String())
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (t *Tree) object(only map[string]bool) (any, error) {
	members := map[string]any{}
	for {
		token, err := t.In.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		if name := token.String(); only == nil || only[name] {
			members[name], err = t.Read(nil)
		} else {
			err = t.In.SkipValue()
		}
		if err != nil {
			return nil, err
		}
	}
}

func (t *Tree) array() (any, error) {
	elements := []any{}
	for t.In.PeekKind() != ']' {
		element, err := t.Read(nil)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	_, err := t.In.ReadToken()
	return elements, err
}
