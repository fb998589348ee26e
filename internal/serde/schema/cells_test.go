package schema

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
)

func TestNumbersAreReadAsSpreadsheetsWriteThem(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		mark := rapid.SampledFrom([]DecimalMark{Comma, Point}).Draw(t, "mark")
		group := rapid.SampledFrom([]string{"", map[DecimalMark]string{Comma: ".", Point: ","}[mark], " ", "\u00a0", "\u202f", "'"}).Draw(t, "group")
		want := strconv.FormatUint(rapid.Uint64().Draw(t, "whole"), 10)
		cell := want
		for at := len(cell) - 3; at > 0; at -= 3 {
			cell = cell[:at] + group + cell[at:]
		}
		if fraction := rapid.StringMatching(`\d{0,25}`).Draw(t, "fraction"); fraction != "" {
			cell, want = cell+string(rune(mark))+fraction, want+"."+fraction
		}
		sign := rapid.SampledFrom([]string{"N", "+N", "-N", "−N", "(N)", "N-"}).Draw(t, "sign")
		if cell = strings.Replace(sign, "N", cell, 1); sign != "N" && sign != "+N" {
			want = "-" + want
		}
		if got, ok := mark.Plain(nil, []byte(cell)); !ok || string(got) != want {
			t.Fatalf("%q is %q, %t; want %q", cell, got, ok, want)
		}
	})
}

func TestMarksOutOfPlaceMakeNoNumber(t *testing.T) {
	const unsigned = `(\d+|[1-9]\d{0,2}((\.\d{3})+|( \d{3})+))(,\d*)?|,\d+`
	valid := regexp.MustCompile(`^([-+]?(` + unsigned + `)|(` + unsigned + `)-)$`)
	swapped := strings.NewReplacer(".", ",", ",", ".")
	property.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[-+]{0,2}[019]{0,4}([., ][05]{0,4}){0,3}-?`).Draw(t, "cell")
		if want := valid.MatchString(cell); Comma.reads(cell) != want || Point.reads(swapped.Replace(cell)) != want {
			t.Fatalf("%q: want %t", cell, want)
		}
	})
	for _, cell := range []string{"1.5", "1.50", "0.125", "1.2345", "1234.567", "1.200E3", "1,200.50", "1.200 300", "(-1)", "()"} {
		if Comma.reads(cell) {
			t.Errorf("%q is read as a number", cell)
		}
	}
}
