package cmd

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kfeed/internal/config"
)

// purposes sort the flags of produce, and the settings of other commands.
var purposes = []struct {
	title string
	flags []string
}{
	{"Destination", []string{"topic", "dry-run", "sandbox", "create-topic", "partitions", "replication-factor"}},
	{"Connection", []string{"brokers", "bootstrap-server", "broker-map", "client-id", "connect-timeout"}},
	{"Settings and profiles", []string{"profile", "cluster", "config", "properties", "set"}},
	{"Input", []string{"format", "encoding", "delimiter", "keep-empty"}},
	{"CSV and TSV", []string{"separator", "no-quotes", "skip-rows", "columns", "types", "null-cell"}},
	{"Keys and values", []string{"key", "key-separator", "key-field", "value-field", "key-format", "value-format", "tombstone", "null-marker", "null-empty"}},
	{"Headers and timestamps", []string{"header", "header-field", "stamp", "timestamp", "timestamp-field", "time-format", "timezone"}},
	{"Which records, and how fast", []string{"filter", "skip", "limit", "rate", "sync"}},
	{"Routing", []string{"partition", "partitioner", "partition-field", "partition-expr", "route", "salt", "topic-field", "keep"}},
	{"Receipts and failures", []string{"report", "report-format", "summary", "dead-letter", "on-error", "max-errors"}},
	{"Transactions and resuming", []string{
		"atomic", "expect", "commit-every", "resume", "position-topic", "restart", "complete", "growing", "commit-group",
		"transactional-id", "transaction-timeout",
	}},
	{"Schemas", []string{
		"value-schema", "value-schema-id", "value-subject", "value-schema-version", "value-message",
		"key-schema", "key-schema-id", "key-subject", "key-schema-version", "key-message",
		"proto-path", "framing", "avro-json", "ignore-unknown-fields",
	}},
	{"Schema registry", []string{"registry", "registry-username", "registry-ca", "subject-strategy", "key-subject-strategy", "register", "no-register"}},
	{"Delivery", []string{"acks", "idempotence", "retries", "max-in-flight", "request-timeout", "delivery-timeout", "retry-backoff", "close-timeout"}},
	{"Batching and compression", []string{
		"compression", "compression-level", "linger", "batch-size", "batch-max-size", "max-request-size", "buffer-memory", "max-block",
	}},
	{"Security", []string{"tls", "tls-ca", "tls-cert", "tls-key", "tls-insecure", "sasl", "username", "password-file"}},
}

var generalFlags = []string{"quiet", "verbose", "color", "help", "version"}

const ownFlagsTitle = "Flags"

type flagGroup struct {
	title string
	flags []*pflag.Flag
}

// groupFlags lists each visible flag once. Those of no group come first.
func groupFlags(command *cobra.Command) []flagGroup {
	flags := allFlags(command)
	settings := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	config.AddFlags(settings)
	// A command that reads no records has few flags of its own, and they stay together.
	readsRecords := flags.Lookup("format") != nil
	takesSettings := flags.Lookup("set") != nil

	placed := map[*pflag.Flag]bool{}
	collect := func(title string, names []string, belongs func(name string) bool) flagGroup {
		group := flagGroup{title: title}
		for _, name := range names {
			if flag := flags.Lookup(name); flag != nil && !flag.Hidden && !placed[flag] && belongs(name) {
				group.flags, placed[flag] = append(group.flags, flag), true
			}
		}
		return group
	}
	always := func(string) bool { return true }

	var groups []flagGroup
	for _, purpose := range purposes {
		groups = append(groups, collect(purpose.title, purpose.flags, func(name string) bool {
			return readsRecords || takesSettings && settings.Lookup(name) != nil
		}))
	}
	groups = append(groups, collect("General", generalFlags, always))
	groups = slices.Insert(groups, 0, collect(ownFlagsTitle, flagNames(flags), always))
	return slices.DeleteFunc(groups, func(group flagGroup) bool { return len(group.flags) == 0 })
}

// allFlags includes the inherited ones, which Cobra otherwise adds only as it parses.
func allFlags(command *cobra.Command) *pflag.FlagSet {
	command.InitDefaultHelpFlag()
	return command.Flags()
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return names
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, command := range parent.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	return names
}
