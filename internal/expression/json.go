package expression

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A wideNumber is too large for 64 bits, and keeps its digits. It can be
// compared, and arithmetic on it fails.
type wideNumber struct{ digits string }

func (w wideNumber) String() string { return w.digits }

// A parser builds the json variable, nested up to jsontext's limit of 10,000
// levels. Unlike Unmarshal, it keeps integers exact.
type parser struct {
	// only, unless nil, holds the top-level members that are worth building.
	only    map[string]bool
	decoder jsontext.Decoder
	input   bytes.Buffer
}

func (p *parser) parse(document []byte) (any, error) {
	if document == nil {
		return nil, nil
	}
	p.input = *bytes.NewBuffer(document)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := p.value(p.only)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("%w, at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err == nil && len(bytes.TrimSpace(document[p.decoder.InputOffset():])) > 0:
		return nil, errors.New("more follows the value")
	}
	return value, err
}

func (p *parser) value(only map[string]bool) (any, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return p.object(only)
	case '[':
		return p.array()
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (p *parser) object(only map[string]bool) (any, error) {
	members := map[string]any{}
	for {
		token, err := p.decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		if name := token.String(); only == nil || only[name] {
			members[name], err = p.value(nil)
		} else {
			err = p.decoder.SkipValue()
		}
		if err != nil {
			return nil, err
		}
	}
}

func (p *parser) array() (any, error) {
	elements := []any{}
	for p.decoder.PeekKind() != ']' {
		element, err := p.value(nil)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	_, err := p.decoder.ReadToken()
	return elements, err
}

func number(text string) any {
	if strings.ContainsAny(text, ".eE") {
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return f
		}
	} else if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return wideNumber{text}
}
