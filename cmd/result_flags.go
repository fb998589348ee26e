package cmd

import (
	"errors"

	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/report"
)

// resultFlags say how a run reports. --report is a setting, as profiles set it.
type resultFlags struct {
	set *pflag.FlagSet

	template, summary, deadLetter string
}

func (f *resultFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.StringVar(&f.template, "report-format", "", "print each receipt through a Go `TEMPLATE`, such as '{{.partition}} {{.offset}}'")
	flags.StringVar(&f.summary, "summary", "", "write the totals to `FILE`, as JSON")
	flags.StringVar(&f.deadLetter, "dead-letter", "", "append each failed or unknown record to `FILE`, as a line of JSON")
}

func (f *resultFlags) options(cfg *config.Config) (options report.Options, err error) {
	var refusals refusals
	given := f.set.Changed
	options = report.Options{Style: cfg.Report, AllReceipts: cfg.Explicit(config.Report)}
	if given("report-format") {
		options.Template, err = report.ParseTemplate(f.template)
		refusals.add(given("report"), "--report and --report-format both say how receipts look", "give one of them")
	}
	refusals.add(given("summary") && f.summary == "", "--summary needs a file's name", "give one, or leave the flag out")
	refusals.add(given("dead-letter") && f.deadLetter == "", "--dead-letter needs a file's name", "give one, or leave the flag out")
	if f.deadLetter != "" && f.summary != "" && report.SameFile(f.deadLetter, f.summary) {
		refusals.add(true, "--summary would overwrite the file of --dead-letter", "give each a file of its own")
		f.summary = ""
	}
	return options, errors.Join(err, refusals.err())
}
