package cmd

import (
	"github.com/spf13/pflag"

	"kfeed/internal/extract"
	"kfeed/internal/input"
)

// formatFlags say how the input is cut into records.
type formatFlags struct {
	set *pflag.FlagSet

	format    input.Format
	delimiter string
	keepEmpty bool
}

func (f *formatFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.Var(newChoice(&f.format, input.FormatNames()...), "format", "the input's `FORMAT`: lines, jsonl, or auto for each file's extension")
	flags.StringVarP(&f.delimiter, "delimiter", "D", "", "end records at `SEP`, not at LF or CRLF; takes escapes such as \\t and \\x00")
	flags.BoolVar(&f.keepEmpty, "keep-empty", false, "send empty lines too")
}

// options reports every problem with the flags at once. The run adds the topic,
// the size limit and the warning hook.
func (f *formatFlags) options(_ []string) (input.Options, error) {
	var refusals refusals
	in := input.Options{Format: f.format, KeepEmpty: f.keepEmpty}
	if f.set.Changed("delimiter") {
		var err error
		in.Delimiter, err = extract.ParseSeparator(f.delimiter)
		refusals.invalid("--delimiter", f.delimiter, err, escapesHint)
	}
	return in, refusals.err()
}
