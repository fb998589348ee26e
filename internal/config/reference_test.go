package config

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"
	"text/template"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md")

const referencePage = "../../docs/settings.md"

func TestReferencePage(t *testing.T) {
	var want bytes.Buffer
	if err := template.Must(template.ParseFiles("testdata/settings.md.tmpl")).Execute(&want, newReference()); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(referencePage, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want.Bytes()) {
		t.Error("docs/settings.md is stale; run: go test ./internal/config -run TestReferencePage -update")
	}
}

type (
	reference struct {
		Groups   []referenceGroup
		Profiles []Preset
		Refusals []referenceRefusal
		Inert    string
	}
	referenceGroup struct {
		Title string
		Rows  []referenceRow
	}
	referenceRow     struct{ Names, Flags, Default, Help string }
	referenceRefusal struct{ Names, Harmless string }
)

func newReference() reference {
	r := reference{Profiles: Profiles(), Inert: code(inert...)}
	for _, g := range newConfig().table {
		group := referenceGroup{Title: g.title}
		for _, s := range g.settings {
			if !s.mirror {
				group.Rows = append(group.Rows, newReferenceRow(s))
			}
		}
		r.Groups = append(r.Groups, group)
	}
	for _, each := range refusals {
		names := strings.ReplaceAll(code(each.names...), ".`", ".*`")
		r.Refusals = append(r.Refusals, referenceRefusal{names, code(each.harmless...)})
	}
	return r
}

func newReferenceRow(s *setting) referenceRow {
	row := referenceRow{Names: code(string(s.name)), Default: "unset"}
	for _, a := range s.aliases {
		row.Names += "<br>or " + code(a.name)
		if a.note != "" {
			row.Names += " (" + a.note + ")"
		}
	}
	if s.byDefault != "" {
		row.Default = code(s.byDefault)
	}

	// The flag's argument moves from the help, where it reads as a word, to the flag.
	help, argument := s.help, ""
	if parts := strings.Split(help, "`"); len(parts) == 3 {
		argument = " " + parts[1]
		if parts[1] != "N" {
			parts[1] = strings.ToLower(parts[1])
		}
		help = strings.Join(parts, "")
	}
	row.Help = strings.ToUpper(help[:1]) + help[1:]

	var flags []string
	if s.short != "" {
		flags = append(flags, "-"+s.short)
	}
	for _, name := range []string{s.flag, s.flagAlias} {
		if name != "" {
			flags = append(flags, "--"+name+argument)
		}
	}
	row.Flags = code(flags...)
	return row
}

func code(words ...string) string {
	if len(words) == 0 {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
