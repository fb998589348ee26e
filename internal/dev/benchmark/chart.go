//go:build unix

package main

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
)

const (
	chartWidth, labelWidth, longestBar = 640, 110, 440
	lineHeight, barHeight              = 24, 16

	// Mid-tones, on no background, can be read on light and on dark pages.
	textColour, kfeedColour, otherColour = "#768390", "#2f81f7", "#9aa4af"
)

// chart draws, as SVG, the speeds of the producers that send the same plain lines.
func chart(results []result) string {
	var body strings.Builder
	y := 0
	for _, r := range results {
		rate := func(c contender) float64 { return speed.median(r.samples[c.name]) }
		shown := slices.DeleteFunc([]contender{plainKfeed, resumingKfeed, plainKgo, plainKcat, javaConsole},
			func(c contender) bool { return r.samples[c.name] == nil })
		if !r.race.charted || len(shown) == 0 {
			continue
		}
		slices.SortStableFunc(shown, func(a, b contender) int { return cmp.Compare(rate(b), rate(a)) })
		y += lineHeight
		fmt.Fprintf(&body, `<text y="%d" font-weight="600">%s: million records a second</text>`+"\n", y, html.EscapeString(r.race.title))
		for _, c := range shown {
			y += lineHeight
			colour, length := otherColour, longestBar*rate(c)/rate(shown[0])
			if strings.HasPrefix(c.name, plainKfeed.name) {
				colour = kfeedColour
			}
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-8, y, html.EscapeString(c.name))
			fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.0f" height="%d" rx="2" fill="%s"/>`, labelWidth, y-barHeight+3, length, barHeight, colour)
			fmt.Fprintf(&body, `<text x="%.0f" y="%d">%.2f</text>`+"\n", labelWidth+length+8, y, rate(c)/1e6)
		}
		y += lineHeight / 2
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="%s">
<title>Records a second, by producer</title>
%s</svg>
`, chartWidth, y, textColour, &body)
}
