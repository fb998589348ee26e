package plan

import (
	"cmp"

	"github.com/spf13/pflag"

	"kfeed/internal/config"
)

// groupKey is the annotation that holds a flag's heading in the help.
const groupKey = "kfeed_group"

// Flags are one command's part of the table, with the values that it was given.
type Flags struct {
	fields
	command Command
	set     *pflag.FlagSet
	rows    []*row
	// settings has the flags of all the settings, whether or not the command takes them.
	settings *pflag.FlagSet
	// headers are those of -H and --header-field, which share one order.
	headers []typedHeader
	// generatesKeys is set with the source.
	generatesKeys bool
}

// AddFlags defines a command's flags, and those of the settings, in set.
func AddFlags(set *pflag.FlagSet, command Command) *Flags {
	f := &Flags{command: command, set: set}
	ofSettings := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	config.AddFlags(ofSettings)
	f.settings, set.SortFlags = ofSettings, false
	for _, group := range f.table() {
		for _, r := range group.rows {
			if command == Bench && r.benchHelp != "" {
				r.help, r.words = r.benchHelp, r.benchWords
			}
			if r.to == nil {
				r.to = new(flag)
			}
			switch {
			case command == Infer && !f.shapesValues(&group, &r):
				continue
			case r.setting != "" && command != Catalog:
				r.name = r.setting
				set.AddFlag(ofSettings.Lookup(r.name))
			case command.takes(cmp.Or(r.in, sending)):
				r.to.define(set, &r)
			default:
				continue
			}
			defined := set.Lookup(r.name)
			defined.Hidden = r.hiddenIn&command != 0 || f.inVerify(&r, idle) || f.inVerify(&r, refused) || f.idleInReading(&r)
			// A command that reads no records has few flags of its own, and they stay together.
			if r.setting != "" || command.takes(sending) {
				defined.Annotations = map[string][]string{groupKey: {group.title}}
			}
			*r.to.handle() = flag{&r, defined}
			f.rows = append(f.rows, &r)
		}
	}
	return f
}

// Group returns a flag's heading in the help, which is empty for a command's own flags.
func Group(defined *pflag.Flag) string { return cmp.Or(defined.Annotations[groupKey]...) }

// Completion returns what the table says to offer as a flag's value, if anything.
// f is nil for a command that takes no part of the table.
func (f *Flags) Completion(defined *pflag.Flag) (Offer, []string) {
	if f != nil {
		for _, r := range f.rows {
			if r.to.handle().defined == defined {
				return r.offers, r.words
			}
		}
	}
	return 0, nil
}

// LoadSettings reads the settings that the flags, the variables and the files give.
func (f *Flags) LoadSettings() (*config.Config, error) {
	if f.command == Infer {
		return f.loadForInfer()
	}
	if f.sandbox.value {
		return config.LoadForSandbox(f.set)
	}
	return config.Load(f.set)
}

// Sandbox reports whether the run is to use no real server.
func (f *Flags) Sandbox() bool { return f.sandbox.value }

// ConfigFile returns the path that --config gave.
func (f *Flags) ConfigFile() string { return cmp.Or(f.catalogFile.value, f.configFile.text()) }

// JobName returns the name that --resume gave, if any.
func (f *Flags) JobName() string { return f.resume.value }

// PositionTopic returns where --resume keeps positions.
func (f *Flags) PositionTopic() string { return f.positionTopic.value }

// TopicIsArgument reports whether the first argument is the topic, and not a file.
func (f *Flags) TopicIsArgument() bool {
	return !f.topic.given() && !f.topicsVary() && f.command != Infer
}
