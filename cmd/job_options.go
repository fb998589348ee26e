package cmd

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/registry"
	"kfeed/internal/serde"
	"kfeed/internal/serde/schema"
)

// What a change of a flag means to a job. These names, and the spelling of their
// values, are stored in positions.
var (
	// recordFlags decide what a record is and where it goes. Every build compares
	// all of them, so a further one belongs in fixedFlags.
	recordFlags = []string{
		"format", "delimiter", "keep-empty", "encoding", "separator", "skip-rows", "columns", "types", "null-cell", "no-quotes",
		"key", "key-separator", "key-field", "value-field", "tombstone", "null-marker", "null-empty", "keep",
		"partition-field", "topic-field", "skip", "filter", "partition", "route", "salt", "partition-expr",
	}
	// fixedFlags would move keys, or alter what the data means.
	fixedFlags = []string{
		"key-schema", "key-schema-id", "key-subject", "key-schema-version", "key-message",
		"framing", "avro-json", "timestamp-field", "time-format", "timezone",
	}
	// notedFlags may well differ between runs. The value's schema is compared by ID.
	notedFlags = []string{"header", "header-field", "stamp", "timestamp", "value-message", "ignore-unknown-fields"}
)

// givenOptions returns those of the flags that were given, with their values.
func givenOptions(flags *pflag.FlagSet, names []string) map[string]string {
	options := map[string]string{}
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(names, flag.Name) {
			options[flag.Name] = flag.Value.String()
		}
	})
	return options
}

func recordOptions(flags *pflag.FlagSet, cfg *config.Config) map[string]string {
	options := givenOptions(flags, recordFlags)
	// These are settings, which mean the same wherever they were given.
	for name, setting := range map[string]struct{ value, byDefault string }{
		"partitioner":  {cfg.Partitioner.String(), "murmur2"},
		"key-format":   {cfg.KeyFormat.String(), "bytes"},
		"value-format": {cfg.ValueFormat.String(), "bytes"},
	} {
		if setting.value != setting.byDefault {
			options[name] = setting.value
		}
	}
	return options
}

func fixedOptions(flags *pflag.FlagSet, job *draft) map[string]string {
	options, key := givenOptions(flags, fixedFlags), &job.Schemas.Key
	for name, byDefault := range map[string]string{"framing": "confluent", "avro-json": "plain", "key-schema-version": "latest"} {
		if names(options[name], byDefault) {
			delete(options, name)
		}
	}
	if key.Source != nil {
		options["key-schema"] = schemaText(key.Source)
	}
	if key.Strategy != registry.ByTopic {
		options["key-subject-strategy"] = key.Strategy.String()
	}
	// The local zone is whatever the machine or TZ says on the day.
	if zone := job.Extract.Times.Zone; zone == time.Local {
		_, january := time.Date(2024, time.January, 1, 0, 0, 0, 0, zone).Zone()
		_, july := time.Date(2024, time.July, 1, 0, 0, 0, 0, zone).Zone()
		options["timezone"] = fmt.Sprintf("local %d %d", january, july)
	}
	return options
}

func notedOptions(flags *pflag.FlagSet, job *draft) map[string]string {
	options := givenOptions(flags, notedFlags)
	for _, header := range job.Extract.Headers { // whose flags keep no text
		if header.Field != "" {
			options["header-field"] += fmt.Sprintf("%q=%q", header.Key, header.Field)
		} else {
			options["header"] += fmt.Sprintf("%q=%q%t", header.Key, header.Value, header.Value == nil)
		}
	}
	if source := job.Schemas.Value.Source; source != nil && job.Schemas.Framing == serde.Bare { // so it has no ID
		options["value-schema"] = schemaText(source)
	}
	return options
}

// schemaText is the same for a schema file that was only moved or laid out anew.
func schemaText(source *schema.Source) string {
	text := source.Text
	for _, reference := range source.References {
		text += reference.Text
	}
	return strings.Join(strings.Fields(text), "")
}
