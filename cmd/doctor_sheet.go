package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/fatih/color"

	"kfeed/internal/console"
	"kfeed/internal/doctor"
)

// endpointsNamed is how many of a group's addresses or IDs its heading lists.
const endpointsNamed = 8

var checkMarks = map[doctor.Status]struct {
	mark string
	tint color.Attribute
}{
	doctor.OK:         {"✓", color.FgGreen},
	doctor.Warning:    {"!", color.FgYellow},
	doctor.Failed:     {"✗", color.FgRed},
	doctor.NotChecked: {"-", color.Faint},
}

func (a *app) doctorSheet(report *doctor.Report) *sheet {
	s := a.newSheet()
	s.checks("Settings", report.Settings)
	s.endpoints(report.Bootstrap)
	s.endpoints(report.Brokers)
	s.checks("Access", report.Access)
	s.checks("Topic "+report.Topic+" against the settings", report.Findings)
	s.checks("Schema registry", report.Registry)
	s.heading(report.Verdict())
	return s
}

// endpoints shows one of each group that fared alike.
func (s *sheet) endpoints(endpoints []doctor.Endpoint) {
	for _, group := range doctor.Alike(endpoints) {
		first := group[0]
		title := "Bootstrap " + first.Address
		if first.ID != nil {
			title = fmt.Sprintf("Broker %d at %s", *first.ID, first.Address)
		}
		s.checks(title, first.Checks)
		var others []string
		for _, e := range group[1:] {
			if e.ID == nil {
				others = append(others, e.Address)
			} else {
				others = append(others, "broker "+strconv.Itoa(int(*e.ID)))
			}
		}
		if others != nil {
			for _, line := range wrapToFit("Likewise "+doctor.Few(others, endpointsNamed), s.width-len(sheetIndent)) {
				s.line(sheetIndent + line)
			}
		}
	}
}

func (s *sheet) checks(title string, checks []doctor.Check) {
	if len(checks) == 0 {
		return
	}
	if s.text.Len() > 0 {
		s.line("")
	}
	for _, line := range wrapToFit(title, s.width) {
		s.line(s.palette.Paint(line, color.Bold))
	}
	for _, check := range checks {
		s.check(check)
	}
}

func (s *sheet) check(check doctor.Check) {
	const margin = len(sheetIndent) + len("x ") + labelWidth + 1
	style, name := checkMarks[check.Status], string(check.Name)
	lead := sheetIndent + s.palette.Paint(style.mark, style.tint, color.Bold) + " " + name + padding(name, labelWidth+1)
	write := func(text string, tint ...color.Attribute) {
		for _, line := range wrapToFit(text, s.width-margin) {
			if len(tint) > 0 {
				line = s.palette.Paint(line, tint...)
			}
			s.line(lead + line)
			lead = padding("", margin)
		}
	}
	switch {
	case check.Status == doctor.OK:
		write(cmp.Or(check.Message, "ok"))
	case check.Status != doctor.NotChecked:
		write(check.Message, style.tint)
	case check.Message == "":
		write("not checked", style.tint)
	default:
		write("not checked: "+check.Message, style.tint)
	}
	if check.Hint != "" {
		write("hint: " + check.Hint)
	}
}

// wrapToFit escapes text that may come from a server, and breaks even a word
// that is longer than a line.
func wrapToFit(text string, width int) (lines []string) {
	for _, line := range wrapWords(console.Escape(text), width) {
		for piece := range slices.Chunk([]rune(line), max(width, labelWidth)) {
			lines = append(lines, string(piece))
		}
	}
	return lines
}
