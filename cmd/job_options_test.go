package cmd

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A new flag must not slip past the check that a run is the same job.
func TestEveryFlagHasAMeaningToAJob(t *testing.T) {
	free := []string{
		"topic", "dry-run", "sandbox", "create-topic", "partitions", "replication-factor",
		"limit", "rate", "sync", "on-error", "max-errors", "report-format", "summary", "dead-letter",
		"atomic", "expect", "commit-every", "resume", "position-topic", "restart", "complete", "growing", "commit-group",
		// These only find a schema, which is compared by its ID or its text.
		"value-schema", "value-schema-id", "value-subject", "value-schema-version", "proto-path", "register", "no-register",
	}
	var settings cobra.Command
	addSettingsFlags(&settings)
	known := slices.Concat(recordFlags, fixedFlags, notedFlags, free)
	flags := new(app).newProduceCommand().Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		if settings.Flags().Lookup(flag.Name) == nil && !slices.Contains(known, flag.Name) {
			t.Errorf("--%s is neither fixed, noted nor free", flag.Name)
		}
	})
	for _, name := range known {
		if flags.Lookup(name) == nil {
			t.Errorf("there is no --%s", name)
		}
	}
}
