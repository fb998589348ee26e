package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kfeed/internal/config"
	"kfeed/internal/console"
)

// prepareCompletion says what each argument and flag can be. Only a shell's
// request for completions needs it.
func prepareCompletion(root *cobra.Command) {
	arguments := map[string]cobra.CompletionFunc{
		"produce":    completeTopicThenFiles,
		"bench":      completeTopicThenFiles,
		"doctor":     firstOnly(completeTopics),
		"profiles":   firstOnly(fromCatalog((*config.Catalog).ProfileNames)),
		"help":       firstOnly(oneOf(commandNames(root)...)),
		"completion": firstOnly(oneOf(shells...)),
	}
	settingChoices := config.FlagChoices()
	for _, command := range append(slices.Clone(root.Commands()), root) {
		if complete, ok := arguments[command.Name()]; ok {
			command.ValidArgsFunction = complete
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			// This fails only for a flag that is missing or has a completion already.
			_ = command.RegisterFlagCompletionFunc(flag.Name, flagCompletion(command, flag, settingChoices[flag.Name]))
			// Cobra shows the usage as it is, with the backticks that mark the argument.
			_, flag.Usage = pflag.UnquoteUsage(flag)
			if flag.Value.Type() == "setting" {
				flag.Value = &setOnce{Value: flag.Value}
			}
		})
	}
}

// setOnce passes over a text that it has seen. Cobra parses the line twice to
// complete it, and a second -F or --config would be refused.
type setOnce struct {
	pflag.Value
	seen []string
}

func (v *setOnce) Set(text string) error {
	if slices.Contains(v.seen, text) {
		return nil
	}
	v.seen = append(v.seen, text)
	return v.Value.Set(text)
}

func flagCompletion(command *cobra.Command, flag *pflag.Flag, settingChoices []string) cobra.CompletionFunc {
	switch flag.Name {
	case "profile":
		return fromCatalog((*config.Catalog).ProfileNames)
	case "cluster":
		return fromCatalog((*config.Catalog).ClusterNames)
	case "set":
		return completeProperty
	case "position-topic":
		return completeAnyTopic
	case "keep":
		if command.Name() == "bench" { // which writes to one topic
			return oneOf("partition")
		}
		return oneOf("partition", "topic", "partition,topic")
	case "time-format":
		return oneOf("unix", "unix-ms", "unix-us", "unix-ns")
	}
	if choice, ok := flag.Value.(chooser); ok {
		return oneOf(choice.choices()...)
	}
	switch argument, _ := pflag.UnquoteUsage(flag); {
	case flag.Value.Type() == "bool":
		return oneOf(booleans...)
	case argument == "TOPIC":
		return completeTopics
	case argument == "FILE":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case argument == "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	default:
		return oneOf(settingChoices...)
	}
}

func oneOf(names ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	}
}

func firstOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(command, args, typed)
	}
}

// fromCatalog offers what it can even of a config file that has mistakes.
func fromCatalog(list func(*config.Catalog) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		catalog, _ := config.LoadCatalog(command.Flag("config").Value.String())
		return startingWith(typed, list(catalog)), cobra.ShellCompDirectiveNoFileComp
	}
}

// startingWith leaves out names that a terminal or a shell's script would act on.
func startingWith(typed string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.HasPrefix(name, typed) || console.Escape(name) != name || strings.ContainsAny(name, "\t$`\\\"';&|<>()")
	})
}
