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

	template, summary string
}

func (f *resultFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.StringVar(&f.template, "report-format", "", "print each receipt through a Go `TEMPLATE`, such as '{{.partition}} {{.offset}}'")
	flags.StringVar(&f.summary, "summary", "", "write the totals to `FILE`, as JSON")
}

func (f *resultFlags) options(cfg *config.Config) (options report.Options, err error) {
	var refusals refusals
	given := f.set.Changed
	options = report.Options{Style: report.Style(cfg.Report), AllReceipts: cfg.Explicit(config.Report)}
	if given("report-format") {
		options.Template, err = report.ParseTemplate(f.template)
		refusals.add(given("report"), "--report and --report-format both say how receipts look", "give one of them")
	}
	refusals.add(given("summary") && f.summary == "", "--summary needs a file's name", "give one, or leave the flag out")
	return options, errors.Join(err, refusals.err())
}
