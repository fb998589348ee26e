package config

import "slices"

// A Spelling is a name that -X takes: a setting's own, or another client's.
type Spelling struct {
	Name    string
	Setting Name
	Flag    string   // empty if the setting has none
	Choices []string // its values, if they are few
	IsFile  bool
}

// Spellings lists every name of every setting.
func Spellings() []Spelling {
	var spellings []Spelling
	for _, s := range allSettings() {
		for _, a := range append([]alias{{name: string(s.name)}}, s.aliases...) {
			choices := slices.DeleteFunc(slices.Clone(choicesOf(s.value)), a.refuses)
			spellings = append(spellings, Spelling{a.name, s.name, s.flag, choices, s.isFile()})
		}
	}
	return spellings
}

func (a alias) refuses(text string) bool {
	if a.translate == nil {
		return false
	}
	_, p := a.translate(text)
	return p != nil
}

func choicesOf(v value) []string {
	switch v := v.(type) {
	case chooser:
		return v.choices()
	case optional:
		return choicesOf(v.value)
	case boolean:
		return []string{"true", "false"}
	case hostCheck:
		return []string{"https", "none"}
	case versionList:
		return []string{"TLS", "TLSv1.2", "TLSv1.3"}
	default:
		return nil
	}
}
