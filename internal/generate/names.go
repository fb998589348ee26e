package generate

import (
	"strings"
	"unicode"
)

// byName finds what a field is about, by the last words of its name: both
// billingEmail and billing_emails end in email. The longest ending wins.
func byName[T any](table map[string]T, name string) (found T, ok bool) {
	words := wordsOf(name)
	for i := range words {
		ending := strings.Join(words[i:], "")
		for _, spelling := range []string{ending, strings.TrimSuffix(ending, "s"), strings.TrimSuffix(ending, "es")} {
			if found, ok = table[spelling]; ok {
				return found, true
			}
		}
	}
	return found, false
}

func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

// spread gives each of a row's names, which spaces part, its own entry.
func spread[T any](rows map[string]T) map[string]T {
	table := map[string]T{}
	for names, value := range rows {
		for name := range strings.FieldsSeq(names) {
			table[name] = value
		}
	}
	return table
}
