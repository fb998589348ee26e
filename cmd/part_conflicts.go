package cmd

import (
	"bytes"
	"slices"

	"kfeed/internal/input"
	"kfeed/internal/timestamp"
)

var fieldFlagNames = []string{"key-field", "value-field", "header-field", "timestamp-field", "partition-field", "topic-field"}

// sourceFormats are the formats of a run's sources, each once.
type sourceFormats []input.Format

func formatsOf(paths []string, typed input.Format) (formats sourceFormats) {
	for _, source := range input.SourceNames(paths) {
		if format := typed.Of(source); !formats.has(format) {
			formats = append(formats, format)
		}
	}
	return formats
}

func (s sourceFormats) has(oneOf ...input.Format) bool {
	return slices.ContainsFunc(s, func(format input.Format) bool { return slices.Contains(oneOf, format) })
}

// refuseReading refuses what needs input, in a run that reads none.
func (f *partFlags) refuseReading(paths []string, problems *refusals) {
	const why, hint = ": --tombstone with --key sends one record and reads no input", "leave it out; or leave out --key, and each line is a key"
	problems.add(len(paths) > 0, "a file cannot be read"+why, hint)
	reading := []string{"format", "delimiter", "encoding", "keep-empty", "key-separator", "null-marker", "null-empty", "keep"}
	for _, name := range append(reading, fieldFlagNames...) {
		problems.add(f.given(name), "--"+name+" cannot act"+why, hint)
	}
}

// refuseRivals refuses two flags that give the same part of a record.
func (f *partFlags) refuseRivals(problems *refusals) {
	given := func(name string) bool {
		return f.given(name) || name == "keep partition" && f.keeps("partition") || name == "keep topic" && f.keeps("topic")
	}
	rivals := func(part, one string, others ...string) {
		for _, other := range others {
			problems.add(given(one) && given(other), "--"+one+" and --"+other+" both give the "+part, "give one of them")
		}
	}
	partitioners := []string{"partition", "partitioner", "route", "salt", "partition-expr"}
	rivals("key", "key", "key-separator", "key-field")
	rivals("key", "key-separator", "key-field")
	rivals("time", "timestamp", "timestamp-field")
	rivals("topic", "topic-field", "topic", "keep topic")
	rivals("partition", "partition-field", append(partitioners, "keep partition")...)
	rivals("partition", "keep partition", partitioners...)
	problems.add(f.tombstone && f.given("value-field"), "--value-field cannot act: with --tombstone, every value is null", "give one of them")
	problems.add(f.tombstone && f.given("key-separator"), "--key-separator cannot act: with --tombstone, the whole line is the key",
		"to send only some values as null, replace --tombstone with -Z or --null-marker")
}

// refuseForFormats refuses the flags that one of the formats gives nothing to do.
func (f *partFlags) refuseForFormats(formats sourceFormats, problems *refusals) {
	for _, format := range formats {
		refuse := func(when bool, flag, why, hint string) {
			problems.add(when, "--"+flag+" cannot act on the format "+format.String()+": "+why, hint)
		}
		switch format {
		case input.Lines, input.JSONLines:
			continue
		case input.Whole, input.Framed:
			for _, name := range fieldFlagNames {
				refuse(f.given(name), name, "its records are bytes, and have no fields", "leave it out, or choose a format that has fields")
			}
		case input.CSV, input.TSV:
			refuse(f.tombstone && !f.given("key-field"), "tombstone", "a whole row is no key", "name the key's column with --key-field")
			refuse(len(f.nullMarker) > 0 && !f.given("key") && !f.takesPartFromField(), "null-marker", "a whole row is never null",
				"add --key-field or --value-field; or give --null-cell in its place, which names the text of a null cell")
		}
		refuse(f.given("key-separator"), "key-separator", "its records are not lines", "give the key with -k or --key-field in its place, or add --format lines")
	}
	problems.add(f.given("keep") && !formats.has(input.Envelope), "--keep cannot act: the input is not read as envelopes",
		"add --format envelope; for other JSON, give --partition-field or --topic-field in its place")
}

func (f *partFlags) takesPartFromField() bool { return f.given("key-field") || f.given("value-field") }

// refuseForLines refuses what can never be found in a line.
func (f *partFlags) refuseForLines(formats sourceFormats, in input.Options, separator []byte, problems *refusals) {
	refuse := problems.add
	splits, keepsEmpty := f.given("key-separator"), f.given("keep-empty")
	// Only these can give a key or value that is empty, or holds a delimiter.
	unframed := f.takesPartFromField() || formats.has(input.Envelope, input.Whole, input.Framed)
	delimiter := in.Delimiter
	if delimiter == nil {
		delimiter = []byte{'\n'}
	}
	refuse(bytes.Contains(separator, delimiter), "--key-separator can never match: it holds the delimiter that ends a record",
		"choose another separator, or another delimiter with -D")
	refuse(!f.given("key") && !unframed && bytes.Contains([]byte(f.nullMarker), delimiter),
		"--null-marker can never match: it holds the delimiter that ends a record", "choose another marker")
	switch {
	case !keepsEmpty:
	case splits:
		refuse(true, "--keep-empty cannot act: an empty line has no key separator", "leave out --keep-empty")
	case f.readsFields():
		refuse(true, "--keep-empty cannot act: an empty line has no fields", "leave out --keep-empty")
	default:
		refuse(formats.has(input.JSONLines) && !f.nullsEmpty(), "--keep-empty cannot act on JSON Lines: an empty line is not JSON",
			"add -Z to send empty lines as null values, or --format lines to send lines unchecked")
	}
	refuse(f.nullsEmpty() && !in.KeepEmpty && !splits && !unframed,
		"-Z (or an empty --null-marker) cannot act: empty lines are skipped, and no record is split into key and value",
		"add --key-field or --value-field; or for lines, --keep-empty, -k or -K")
}

func (f *partFlags) refuseIdleTimeFlags(formats sourceFormats, times timestamp.Reader, problems *refusals) {
	readsTimes := f.schemasReadTimes || f.given("timestamp-field") || (f.given("timestamp") || formats.has(input.Envelope)) && !f.stampsNow()
	for _, name := range []string{"time-format", "timezone"} {
		problems.add(f.given(name) && !readsTimes, "--"+name+" cannot act: no time is read", "add --timestamp-field, or leave it out")
	}
	problems.add(readsTimes && f.given("timezone") && times.Format.Zoned(),
		"--timezone cannot act: times in --time-format '"+f.timeFormat+"' need no zone", "leave it out")
}
