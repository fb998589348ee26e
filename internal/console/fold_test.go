package console

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
)

func TestFoldingCutsNoWordThatFitsARow(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-zé0-9-]{1,9}`), 1, 40).Draw(t, "words")
		width := rapid.IntRange(10, 80).Draw(t, "width")
		const label = "hint: "
		folded := label + fold(strings.Join(words, " "), len(label), width)
		var seen []string
		for row := range slices.Chunk([]rune(folded), width) {
			seen = append(seen, strings.Fields(string(row))...)
		}
		if !slices.Equal(seen[1:], words) || strings.Contains(folded, "\n") {
			t.Fatalf("%d columns show %q as %q", width, folded, seen)
		}
	})
}
