package config

import "kfeed/internal/problem"

const hidden = "[hidden]"

// A Secret is text that prints as a mask, whatever the verb or encoding.
type Secret struct{ text string }

// Reveal returns the text, for whoever must send it.
func (s Secret) Reveal() string { return s.text }

func (s Secret) String() string {
	if s.text == "" {
		return ""
	}
	return hidden
}

// GoString keeps the text from %#v.
func (s Secret) GoString() string { return s.String() }

// A secret value takes any text, so that no error need quote it.
type secret struct{ to *Secret }

func (s secret) String() string  { return s.to.String() }
func (s secret) plain() any      { return s.String() }
func (s secret) accepts() string { return "any text" }

func (s secret) set(text string) *problem.Error {
	s.to.text = text
	return nil
}
