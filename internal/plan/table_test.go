package plan

import (
	"cmp"
	"slices"
	"testing"

	"github.com/spf13/pflag"

	"kfeed/internal/config"
)

func allRows() (rows []row) {
	for _, group := range new(Flags).table() {
		rows = append(rows, group.rows...)
	}
	return rows
}

// A new flag must not slip past the check that a run is the same job.
func TestEveryFlagSaysWhatAChangeMeansToAJob(t *testing.T) {
	for _, r := range allRows() {
		if r.change == 0 {
			t.Errorf("--%s is neither fixed, noted nor free", cmp.Or(r.name, r.setting))
		}
	}
}

// A build that does not know a flag would take it, in this list, for a change.
func TestNoFlagJoinsThoseThatEveryBuildCompares(t *testing.T) {
	want := []string{
		"columns", "delimiter", "encoding", "filter", "format", "keep", "keep-empty", "key", "key-field", "key-format", "key-separator",
		"no-quotes", "null-cell", "null-empty", "null-marker", "partition", "partition-expr", "partition-field", "partitioner", "route",
		"salt", "separator", "skip", "skip-rows", "tombstone", "topic-field", "types", "value-field", "value-format",
	}
	var got []string
	for _, r := range allRows() {
		if r.change == released {
			got = append(got, cmp.Or(r.name, r.setting))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEverySettingHasARow(t *testing.T) {
	ofSettings, ofProduce := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(ofSettings)
	AddFlags(ofProduce, Produce)
	ofSettings.VisitAll(func(setting *pflag.Flag) {
		if ofProduce.Lookup(setting.Name) == nil {
			t.Errorf("the table lacks --%s", setting.Name)
		}
	})
	ofProduce.VisitAll(func(defined *pflag.Flag) {
		if Group(defined) == "" {
			t.Errorf("--%s is in no group of the help", defined.Name)
		}
	})
}
