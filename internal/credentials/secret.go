package credentials

// Hidden is what a Secret prints as.
const Hidden = "[hidden]"

// A Secret is text that prints as a mask, whatever the verb or encoding.
type Secret struct {
	// text is behind a pointer, which is all that fmt shows of a private field.
	text *string
	// Place is the setting that gave it.
	Place string
}

// NewSecret hides text.
func NewSecret(text string) Secret {
	if text == "" {
		return Secret{}
	}
	return Secret{text: &text}
}

// At returns a copy of s that came from place.
func (s Secret) At(place string) Secret {
	s.Place = place
	return s
}

// IsSet reports whether there is any text.
func (s Secret) IsSet() bool { return s.text != nil }

// Reveal returns the text, for whoever must send it.
func (s Secret) Reveal() string {
	if s.text == nil {
		return ""
	}
	return *s.text
}

func (s Secret) String() string {
	if s.text == nil {
		return ""
	}
	return Hidden
}

// GoString keeps the text from %#v.
func (s Secret) GoString() string { return s.String() }
