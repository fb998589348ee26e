package cmd

import (
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"kfeed/internal/config"
	"kfeed/internal/console"
)

// The columns of a sheet. A setting's three fit in 80.
const (
	sheetIndent = "  "
	sheetWidth  = 80
	labelWidth  = 12
	pairWidth   = 48 // a name and its value
)

// A sheet is a page of headings, settings and prose for standard output.
type sheet struct {
	text    strings.Builder
	palette console.Palette
	width   int
}

func (a *app) newSheet() *sheet {
	return &sheet{palette: a.palette(), width: min(console.Width(a.stdout), sheetWidth)}
}

func (a *app) printSheet(s *sheet) error {
	return stdoutProblem(a.print(s.text.String()))
}

func (s *sheet) line(text string) { s.text.WriteString(text + "\n") }

func (s *sheet) heading(title string) {
	if s.text.Len() > 0 {
		s.line("")
	}
	s.line(s.palette.Paint(title, color.Bold))
}

// setting writes a name, a value and an origin. Values end in one column, and
// a list too long for it runs down the page.
func (s *sheet) setting(value config.Value) {
	name := string(value.Name)
	lines := []string{value.Text}
	if list, ok := value.Plain.([]string); ok && len(name)+len(value.Text) >= pairWidth {
		lines = list
	}
	from, tint := console.Escape(value.Origin.String()), color.FgCyan
	isDefault := value.Origin.Source == config.FromDefault && value.Origin.Adjusted == ""
	if isDefault {
		tint = color.Faint
	}
	for _, text := range lines {
		text = console.Escape(text)
		line := sheetIndent + name + padding(name+text, pairWidth)
		fits := utf8.RuneCountInString(line+text+"  "+from) <= s.width
		if !isDefault {
			text = s.palette.Paint(text, color.Bold)
		}
		switch {
		case from == "":
			s.line(line + text)
		case fits:
			s.line(line + text + "  " + s.palette.Paint(from, tint))
		default:
			s.line(line + text)
			s.line(padding(from, s.width) + s.palette.Paint(from, tint))
		}
		name, from = "", ""
	}
}

// paragraph wraps prose to the right of a label.
func (s *sheet) paragraph(label, prose string, attributes ...color.Attribute) {
	for _, line := range wrapWords(prose, s.width-len(sheetIndent)-labelWidth) {
		if len(attributes) > 0 {
			line = s.palette.Paint(line, attributes...)
		}
		s.line(sheetIndent + label + padding(label, labelWidth) + line)
		label = ""
	}
}

// padding is at least one space.
func padding(text string, width int) string {
	return strings.Repeat(" ", max(width-utf8.RuneCountInString(text), 1))
}

func wrapWords(prose string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(prose) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
