package cmd

import (
	"bytes"
	"strings"

	"github.com/spf13/pflag"

	"kfeed/internal/extract"
	"kfeed/internal/input"
)

const escapesHint = `give one or more bytes; the escapes are \t, \n, \r, \0, \xNN, \uNNNN and \\`

// partFlags say where a record's key, value, headers and time come from.
type partFlags struct {
	set *pflag.FlagSet

	key, keySeparator      string
	timestamp, nullMarker  string
	headers                []string
	tombstone, emptyIsNull bool
}

func (f *partFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.StringVarP(&f.key, "key", "k", "", "give every record the key `TEXT`")
	flags.StringVarP(&f.keySeparator, "key-separator", "K", "", "split each line into key and value at the first `SEP`; takes escapes")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "add the header `NAME=VALUE`, null for a bare NAME (repeatable)")
	flags.StringVar(&f.timestamp, "timestamp", "", "give every record this `TIME`: Unix milliseconds, RFC 3339 or now")
	flags.BoolVar(&f.tombstone, "tombstone", false, "send null values: one for the key of -k, or else one for each line, which is its key")
	flags.StringVar(&f.nullMarker, "null-marker", "", "send a key or value that is exactly `TEXT` as null")
	flags.BoolVarP(&f.emptyIsNull, "null-empty", "Z", false, "send an empty key or value as null")
}

// options reports every problem with the flags at once, and adjusts in where a
// flag changes what is read.
func (f *partFlags) options(paths []string, in *input.Options) (extract.Options, error) {
	var problems refusals
	invalid := problems.invalid
	var err error
	in.KeepEmpty = in.KeepEmpty || f.given("key") && f.nullsEmpty()
	in.NoInput = f.tombstone && f.given("key")

	parts := extract.Options{Tombstone: f.tombstone, JSONSources: map[string]bool{}}
	for _, source := range input.SourceNames(paths) {
		if in.Format.Of(source) == input.JSONLines {
			parts.JSONSources[source] = true
		}
	}
	if f.given("key") {
		parts.Key = []byte(f.key)
	}
	if f.given("key-separator") {
		parts.KeySeparator, err = extract.ParseSeparator(f.keySeparator)
		invalid("--key-separator", f.keySeparator, err, escapesHint)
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

	problems = append(problems, f.conflicts(paths, *in, parts)...)
	return parts, problems.err()
}

// conflicts finds the flags that the others leave nothing to do.
func (f *partFlags) conflicts(paths []string, in input.Options, parts extract.Options) (problems refusals) {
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
	refuse(f.given("keep-empty") && splits, "--keep-empty cannot act: an empty line has no key separator", "leave out --keep-empty")
	refuse(f.given("keep-empty") && !splits && len(parts.JSONSources) > 0 && !f.nullsEmpty(), "--keep-empty cannot act on JSON Lines: an empty line is not JSON",
		"add -Z to send empty lines as null values, or --format lines to send lines unchecked")
	refuse(f.nullsEmpty() && !in.KeepEmpty && !splits, "-Z (or an empty --null-marker) cannot act: empty lines are skipped, and no line is split into key and value",
		"add --keep-empty, -k or -K")
	return problems
}

func (f *partFlags) given(name string) bool { return f.set.Changed(name) }

func (f *partFlags) nullsEmpty() bool {
	return f.emptyIsNull || f.given("null-marker") && f.nullMarker == ""
}

// takesTopics reports whether records may name their own topic.
func (f *partFlags) takesTopics() bool { return false }
