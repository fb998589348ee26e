package partition

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// A keyText spells JSON keys as they would be in a format that takes text, which
// is how people name them in rules.
type keyText struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
	text    []byte
}

// of returns a string's content, or an object's values joined by colons. The
// result is nil for any other key, and lasts until the next call.
func (k *keyText) of(key []byte) []byte {
	k.source = *bytes.NewBuffer(key)
	k.decoder.Reset(&k.source)
	k.text = append(k.text[:0], ':')
	switch k.decoder.PeekKind() {
	case '"':
		if k.appendValue() {
			return k.text[1:]
		}
	case '{':
		if k.appendMembers() {
			return k.text[1 : len(k.text)-1]
		}
	}
	return nil
}

func (k *keyText) appendMembers() bool {
	if _, err := k.decoder.ReadToken(); err != nil {
		return false
	}
	for k.decoder.PeekKind() == '"' {
		if k.decoder.SkipValue() != nil || !k.appendValue() {
			return false
		}
		k.text = append(k.text, ':')
	}
	return len(k.text) > 1
}

func (k *keyText) appendValue() bool {
	value, err := k.decoder.ReadValue()
	if err == nil && value.Kind() == '"' {
		k.text, err = jsontext.AppendUnquote(k.text, value)
	} else {
		k.text = append(k.text, value...)
	}
	return err == nil
}
