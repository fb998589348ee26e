package cmd

import (
	"strings"

	"github.com/spf13/cobra"
)

const logFormatFlag = "log-format"

// findLogFormat sets --log-format after a mistake in the arguments. The parser stops
// at the mistake, which may come before that flag, and must be reported in its format.
func findLogFormat(command *cobra.Command, args []string) {
	flags, format := allFlags(command), command.Root().PersistentFlags().Lookup(logFormatFlag).Value
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(args[i], "-")
		name, value, _ := strings.Cut(word, "=")
		if isFlag && takesNextArgument(flags, word) && i+1 < len(args) {
			i++
			value = args[i]
		}
		if isFlag && name == "-"+logFormatFlag {
			_ = format.Set(value) // a bad value leaves the format as it was
		}
	}
}
