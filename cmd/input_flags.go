package cmd

import (
	"bytes"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/problem"
)

// inputFlags are the flags that say what a record is, and where its parts come from.
type inputFlags struct {
	set *pflag.FlagSet

	format                            input.Format
	delimiter, key, keySeparator      string
	timestamp, nullMarker             string
	headers                           []string
	keepEmpty, tombstone, emptyIsNull bool
}

func (f *inputFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.Var(newChoice(&f.format, input.FormatNames()...), "format", "the input's `FORMAT`: lines, jsonl, or auto for each file's extension")
	flags.StringVarP(&f.delimiter, "delimiter", "D", "", "end records at `SEP`, not at LF or CRLF; takes escapes such as \\t and \\x00")
	flags.BoolVar(&f.keepEmpty, "keep-empty", false, "send empty lines too")
	flags.StringVarP(&f.key, "key", "k", "", "give every record the key `TEXT`")
	flags.StringVarP(&f.keySeparator, "key-separator", "K", "", "split each line into key and value at the first `SEP`; takes escapes")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "add the header `NAME=VALUE`, null for a bare NAME (repeatable)")
	flags.StringVar(&f.timestamp, "timestamp", "", "give every record this `TIME`: Unix milliseconds, RFC 3339 or now")
	flags.BoolVar(&f.tombstone, "tombstone", false, "send null values: one for the key of -k, or else one for each line, which is its key")
	flags.StringVar(&f.nullMarker, "null-marker", "", "send a key or value that is exactly `TEXT` as null")
	flags.BoolVarP(&f.emptyIsNull, "null-empty", "Z", false, "send an empty key or value as null")
}

// options reports every problem with the flags at once. The caller adds the
// topic, the size limit and the warning hook to the input options.
func (f *inputFlags) options(paths []string) (input.Options, extract.Options, error) {
	var problems []error
	invalid := func(flag, text string, err error, hint string) {
		if err != nil {
			problems = append(problems, problem.New(problem.Usage, "%s '%s': %w", flag, text, err).WithHint("%s", hint))
		}
	}
	const escapes = `give one or more bytes; the escapes are \t, \n, \r, \0, \xNN, \uNNNN and \\`
	var err error

	in := input.Options{
		Format:    f.format,
		KeepEmpty: f.keepEmpty || f.given("key") && f.nullsEmpty(),
		NoInput:   f.tombstone && f.given("key"),
	}
	if f.given("delimiter") {
		in.Delimiter, err = extract.ParseSeparator(f.delimiter)
		invalid("--delimiter", f.delimiter, err, escapes)
	}

	parts := extract.Options{Tombstone: f.tombstone, JSONSources: map[string]bool{}}
	for _, source := range input.SourceNames(paths) {
		if f.format.Of(source) == input.JSONLines {
			parts.JSONSources[source] = true
		}
	}
	if f.given("key") {
		parts.Key = []byte(f.key)
	}
	if f.given("key-separator") {
		parts.KeySeparator, err = extract.ParseSeparator(f.keySeparator)
		invalid("--key-separator", f.keySeparator, err, escapes)
	}
	if f.nullMarker != "" {
		parts.NullMarkers = append(parts.NullMarkers, []byte(f.nullMarker))
	}
	if f.nullsEmpty() {
		parts.NullMarkers = append(parts.NullMarkers, []byte{})
	}
	for _, text := range f.headers {
		header, err := extract.ParseHeader(text)
		invalid("--header", text, err, "write NAME=VALUE, or NAME alone for a null value")
		parts.Headers = append(parts.Headers, header)
	}
	if f.given("timestamp") && !strings.EqualFold(f.timestamp, "now") {
		millis, err := extract.ParseTimestamp(f.timestamp)
		invalid("--timestamp", f.timestamp, err, "write it as 1700000000123, 2023-11-14T22:13:20Z or now")
		parts.Timestamp = &millis
	}

	problems = append(problems, f.conflicts(paths, in, parts)...)
	return in, parts, errors.Join(problems...)
}

// conflicts finds the flags that the others leave nothing to do.
func (f *inputFlags) conflicts(paths []string, in input.Options, parts extract.Options) (problems refusals) {
	refuse := problems.add
	fixedKey, splits := f.given("key"), f.given("key-separator")
	if in.NoInput {
		const why, hint = ": --tombstone with --key sends one record and reads no input", "leave it out; or leave out --key, and each line is a key"
		refuse(len(paths) > 0, "a file cannot be read"+why, hint)
		for _, name := range []string{"format", "delimiter", "keep-empty", "key-separator", "null-marker", "null-empty"} {
			refuse(f.given(name), "--"+name+" cannot act"+why, hint)
		}
		return problems
	}
	delimiter := in.Delimiter
	if delimiter == nil {
		delimiter = []byte{'\n'}
	}
	refuse(fixedKey && splits, "--key and --key-separator both give the key", "give one of them")
	refuse(f.tombstone && splits, "--key-separator cannot act: with --tombstone, the whole line is the key",
		"to send only some values as null, replace --tombstone with -Z or --null-marker")
	refuse(bytes.Contains(parts.KeySeparator, delimiter), "--key-separator can never match: it holds the delimiter that ends a record",
		"choose another separator, or another delimiter with -D")
	refuse(!fixedKey && bytes.Contains([]byte(f.nullMarker), delimiter), "--null-marker can never match: it holds the delimiter that ends a record",
		"choose another marker")
	refuse(f.keepEmpty && splits, "--keep-empty cannot act: an empty line has no key separator", "leave out --keep-empty")
	refuse(f.keepEmpty && !splits && len(parts.JSONSources) > 0 && !f.nullsEmpty(), "--keep-empty cannot act on JSON Lines: an empty line is not JSON",
		"add -Z to send empty lines as null values, or --format lines to send lines unchecked")
	refuse(f.nullsEmpty() && !in.KeepEmpty && !splits, "-Z (or an empty --null-marker) cannot act: empty lines are skipped, and no line is split into key and value",
		"add --keep-empty, -k or -K")
	return problems
}

func (f *inputFlags) given(name string) bool { return f.set.Changed(name) }

func (f *inputFlags) nullsEmpty() bool {
	return f.emptyIsNull || f.given("null-marker") && f.nullMarker == ""
}
