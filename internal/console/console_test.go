package console

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
)

func TestVerbosity(t *testing.T) {
	const (
		errors = "error: bad\\nname\nhint: mend\\x1bit\n"
		normal = errors + "warning: slow\nnote\\a\nhint: go on\n"
	)
	for verbosity, want := range map[Verbosity]string{Quiet: errors, Normal: normal, Verbose: normal + "retry 1\n"} {
		var out strings.Builder
		c := New(&out, verbosity, ColorAuto)
		c.SetStatus("only for a terminal")
		c.Error(problem.New(problem.Input, "bad\nname").WithHint("mend\x1bit"))
		c.Warnf("slow")
		c.Notef("note\a")
		c.Hintf("go on")
		c.Debugf("retry %d", 1)
		c.Flush(t.Context())
		if out.String() != want {
			t.Errorf("verbosity %d:\n got %q\nwant %q", verbosity, out.String(), want)
		}
	}
}

func TestColourOffATerminalMustBeAskedFor(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	for mode, want := range map[ColorMode]bool{ColorAuto: false, ColorAlways: true, ColorNever: false} {
		var out strings.Builder
		c := New(&out, Normal, mode)
		c.Warnf("slow")
		c.Flush(t.Context())
		if got := strings.Contains(out.String(), "\x1b["); got != want {
			t.Errorf("mode %d: %q", mode, out.String())
		}
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		`C:\día "1" 注文.txt`: `C:\día "1" 注文.txt`,
		"a\tb\r\n":          `a\tb\r\n`,
		"\x1b[2J\u009b":     `\x1b[2J\u009b`,
		"\xff\ufffd":        `\xff` + "\ufffd",
		"\u202etxt":         `\u202etxt`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEscapedTextIsCleanAndStaysAsItIs(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		got := Escape(text)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || Escape(got) != got {
			t.Fatalf("Escape(%q) = %q", text, got)
		}
	})
}
