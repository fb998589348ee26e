package cmd

import (
	"errors"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"kfeed/internal/config"
	"kfeed/internal/plan"
	"kfeed/internal/problem"
)

type validateOptions struct {
	json, strict bool
}

func (a *app) newValidateCommand() *cobra.Command {
	var opts validateOptions
	command := &cobra.Command{
		Use:   "validate",
		Short: "Check the settings offline, and say what they guarantee",
		Long: `Check the settings without touching the network. Prints each value and where it
came from, then what they guarantee about loss, duplicates and order. If they
are wrong, prints every problem with its fix, and exits with 2.`,
		Example: `  kfeed validate --profile high-throughput -z zstd
  kfeed validate --profile safe --acks 1
  kfeed validate -X linger.ms=20 --strict --json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := config.Load(command.Flags())
			return a.validate(cfg, err, opts)
		},
	}
	addJSONFlag(command, &opts.json)
	command.Flags().BoolVar(&opts.strict, "strict", false, "treat warnings as errors")
	return a.withFlags(command, plan.Settings)
}

func (a *app) validate(cfg *config.Config, err error, opts validateOptions) error {
	warnings := cfg.Warnings
	if opts.strict {
		for _, warning := range warnings {
			err = errors.Join(err, warning)
		}
		warnings = nil
	}
	switch {
	case opts.json:
		err = errors.Join(err, a.printJSON(newValidation(cfg, problem.Split(err), warnings)))
	case err == nil:
		err = a.printPage(a.settingsPage(cfg))
	}
	// After the table, where they are not scrolled out of sight.
	for _, warning := range warnings {
		a.console.Warning(warning)
	}
	return err
}

func (a *app) settingsPage(cfg *config.Config) *page {
	p := a.newPage()
	group := ""
	for _, v := range cfg.Values() {
		if v.Group != group {
			group = v.Group
			p.heading(group)
		}
		p.setting(v)
	}

	p.heading("Guarantees")
	guarantees := cfg.Guarantees()
	for _, row := range []struct {
		label string
		config.Guarantee
	}{{"Loss", guarantees.Loss}, {"Duplicates", guarantees.Duplicates}, {"Order", guarantees.Order}} {
		tint := color.FgYellow
		if row.Holds {
			tint = color.FgGreen
		}
		p.paragraph(row.label, row.Summary, tint, color.Bold)
		p.paragraph("", row.Detail)
	}
	for _, note := range cfg.Notes() {
		p.paragraph("Note", note)
	}
	return p
}
