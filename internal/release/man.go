package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manPages makes a compressed page for the command and each one below it.
func manPages(command *cobra.Command, version string, date time.Time) ([]file, error) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(manPage(command, version, date))
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	pages := []file{{"man/" + pageName(command) + ".1.gz", 0o644, compressed.Bytes()}}
	for _, child := range subcommands(command) {
		more, err := manPages(child, version, date)
		if err != nil {
			return nil, err
		}
		pages = append(pages, more...)
	}
	return pages, nil
}

// manPage writes roff itself. Cobra's generator reads help as Markdown, which
// eats the * and \ of globs and escapes, and it drops the flags' placeholders.
func manPage(command *cobra.Command, version string, date time.Time) []byte {
	var p page
	name := pageName(command)
	fmt.Fprintf(&p, ".TH %s 1 %s kfeed\n.nh\n.ad l\n", strings.ToUpper(name), date.Format(time.DateOnly))
	p.add(".SH NAME", name+" - "+command.Short)
	p.add(".SH SYNOPSIS", command.UseLine())
	p.WriteString(".SH DESCRIPTION\n")
	for paragraph := range strings.SplitSeq(cmp.Or(command.Long, command.Short+"."), "\n\n") {
		p.add(".PP", paragraph)
	}
	if command.HasExample() {
		p.add(".SH EXAMPLES\n.nf", command.Example)
		p.WriteString(".fi\n")
	}
	if command.HasAvailableSubCommands() {
		p.WriteString(".SH COMMANDS\n")
		for _, child := range subcommands(command) {
			p.item(pageName(child)+"(1)", child.Short)
		}
	}
	p.options("OPTIONS", command.LocalFlags())
	p.options("GLOBAL OPTIONS", command.InheritedFlags())
	p.add(".SH VERSION", version)
	if command.HasParent() {
		p.add(".SH SEE ALSO", pageName(command.Parent())+"(1)")
	}
	return p.Bytes()
}

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func subcommands(command *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(command.Commands()), func(c *cobra.Command) bool { return !c.IsAvailableCommand() })
}

type page struct{ bytes.Buffer }

// roffEscaper keeps text from being read as requests, or typeset into
// characters that a shell would not accept.
var roffEscaper = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.")

// add writes roff requests, and then text.
func (p *page) add(requests, text string) {
	p.WriteString(requests + roffEscaper.Replace("\n"+text) + "\n")
}

func (p *page) item(term, meaning string) {
	p.add(".TP\n.B", term+"\n"+meaning)
}

func (p *page) options(title string, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	p.WriteString(".SH " + title + "\n")
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		// pflag lays out a lone flag as its spellings, three spaces, and its use and default.
		lone := pflag.NewFlagSet("", pflag.ContinueOnError)
		lone.AddFlag(flag)
		term, meaning, _ := strings.Cut(strings.TrimSpace(lone.FlagUsages()), "   ")
		p.item(term, meaning)
	})
}
