package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
)

const wholeEntry = `{"kfeed_dead_letter":1,"source":"é.txt","line":31,"status":"failed","error":"a\u001b\"","key":null,"value":"注","headers":[],"cells":true}`

// reopened returns what a run that adds no entry makes of a file, and whether it warns.
func reopened(t *testing.T, path, text string) (string, bool) {
	t.Helper()
	expect(t, "writing", os.WriteFile(path, []byte(text), 0o600), nil)
	letters, err := OpenDeadLetters(path, nil, false)
	expect(t, "opening", err, nil)
	letters.Close()
	return fileText(t, path), letters.Warning() != nil
}

func TestHalfAnEntryIsRemovedWhereverItWasCut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dead.jsonl")
	halves := []string{deadLetterStart + `,"source":"` + strings.Repeat("x", 3*diskPageBytes)}
	for cut := 1; cut < len(wholeEntry); cut++ {
		halves = append(halves, wholeEntry[:cut])
	}
	synctest.Test(t, func(t *testing.T) {
		for _, before := range []string{"", wholeEntry + "\n"} {
			opening := deadLetterStart + `,"source":"`
			atBrace := opening + strings.Repeat("}", diskPageBytes-len(before)-len(opening))
			for _, half := range append(halves, atBrace) {
				if got, warned := reopened(t, path, before+half); got != before || !warned {
					t.Errorf("%.200q: left %.200q; warned: %t", half, got, warned)
				}
			}
		}
	})
}

func TestALastLineThatIsWholeOrAnEditorsStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dead.jsonl")
	for _, last := range []string{
		"", wholeEntry, wholeEntry + " \r", "a note", `{"key":"k","value":`, "}",
		strings.Replace(wholeEntry, `"cells":true`, `"raw":"2,7`, 1),
		strings.Replace(wholeEntry, `,"line"`, ` "line"`, 1),
	} {
		text := wholeEntry + "\n" + last
		if got, warned := reopened(t, path, text); got != text || warned {
			t.Errorf("%q: left %q; warned: %t", last, got, warned)
		}
	}
}
