package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/record"
	"kfeed/internal/timestamp"
)

const escapesHint = `give one or more bytes; the escapes are \t, \n, \r, \0, \xNN, \uNNNN and \\`

// partFlags say where a record's key, value, headers, time and destination come from.
type partFlags struct {
	set *pflag.FlagSet

	key, keySeparator, nullMarker   string
	timestamp, timeFormat, timezone string
	tombstone, emptyIsNull          bool
	headers                         []typedHeader
	keyFields, keep                 []string

	valueField, timestampField, partitionField, topicField string

	// schemasReadTimes is set before options is called.
	schemasReadTimes bool
}

// A typedHeader is the text of -H or --header-field, which share one order.
type typedHeader struct {
	text    string
	isField bool
}

func (f *partFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	addHeader := func(isField bool) func(string) error {
		return func(text string) error {
			f.headers = append(f.headers, typedHeader{text, isField})
			return nil
		}
	}
	flags.StringVarP(&f.key, "key", "k", "", "give every record the key `TEXT`")
	flags.StringVarP(&f.keySeparator, "key-separator", "K", "", "split each line into key and value at the first `SEP`; takes escapes")
	flags.StringArrayVar(&f.keyFields, "key-field", nil, "take the key from the column or JSON field `PATH`, such as a.b.0; repeat it to join several by ':'")
	flags.StringVar(&f.valueField, "value-field", "", "send only the field `PATH` as the value")
	flags.FuncP("header", "H", "add the header `NAME=VALUE`, null for a bare NAME (repeatable)", addHeader(false))
	flags.Func("header-field", "add a header from a field: `NAME=PATH` (repeatable)", addHeader(true))
	flags.StringVar(&f.timestamp, "timestamp", "", "the `TIME` to give every record: Unix milliseconds, RFC 3339 or now")
	flags.StringVar(&f.timestampField, "timestamp-field", "", "take the time from the field `PATH`")
	flags.StringVar(&f.timeFormat, "time-format", "", "the `FORMAT` of times in the input: unix, unix-ms, unix-us, unix-ns or a strftime pattern")
	flags.StringVar(&f.timezone, "timezone", "", "the `ZONE` of times that name none: UTC, Europe/Berlin, +01:00, local")
	flags.StringVar(&f.partitionField, "partition-field", "", "take the partition from the field `PATH`")
	flags.StringVar(&f.topicField, "topic-field", "", "take the topic from the field `PATH`; every argument is then a file")
	flags.StringSliceVar(&f.keep, "keep", nil, "further `PARTS` of envelopes to keep: partition, topic")
	flags.BoolVar(&f.tombstone, "tombstone", false, "send null values: one for the key of -k, or else one for each record's key field or line")
	flags.StringVar(&f.nullMarker, "null-marker", "", "send a key or value that is exactly `TEXT` as null")
	flags.BoolVarP(&f.emptyIsNull, "null-empty", "Z", false, "send an empty key or value as null")
}

// options reports every problem with the flags at once, and adjusts in where a
// flag changes what is read.
func (f *partFlags) options(paths []string, in *input.Options) (extract.Options, error) {
	var problems refusals
	formats := formatsOf(paths, in.Format)
	in.KeepEmpty = in.KeepEmpty || f.given("key") && f.nullsEmpty() && !f.readsFields() && formats.has(input.Lines, input.JSONLines)
	in.NoInput = f.tombstone && f.given("key")

	parts := extract.Options{
		Tombstone: f.tombstone, Headers: f.parseHeaders(&problems),
		KeyFields: f.keyFields, ValueField: f.valueField, TimestampField: f.timestampField,
		PartitionField: f.partitionField, TopicField: f.topicField,
		KeepPartition: f.keeps("partition"), KeepTopic: f.keeps("topic"),
	}
	if f.given("key") {
		parts.Key = []byte(f.key)
	}
	if f.given("key-separator") {
		var err error
		parts.KeySeparator, err = extract.ParseSeparator(f.keySeparator)
		problems.invalid("--key-separator", f.keySeparator, err, escapesHint)
	}
	if f.nullMarker != "" {
		parts.NullMarkers = append(parts.NullMarkers, []byte(f.nullMarker))
	}
	if f.nullsEmpty() {
		parts.NullMarkers = append(parts.NullMarkers, []byte{})
	}
	f.parseTimes(&parts, &problems)
	f.checkNames(&problems)

	if in.NoInput {
		f.refuseReading(paths, &problems)
	} else {
		f.refuseRivals(&problems)
		f.refuseForFormats(formats, &problems)
		f.refuseForLines(formats, *in, parts.KeySeparator, &problems)
	}
	f.refuseIdleTimeFlags(formats, parts.Times, &problems)
	return parts, problems.err()
}

func (f *partFlags) parseHeaders(problems *refusals) (headers []extract.Header) {
	for _, typed := range f.headers {
		flag, parse, hint := "--header", extract.ParseHeader, "write NAME=VALUE, or NAME alone for a null value"
		if typed.isField {
			flag, parse, hint = "--header-field", extract.ParseHeaderField, "write NAME=PATH, as in trace=meta.trace_id"
		}
		header, err := parse(typed.text)
		problems.invalid(flag, typed.text, err, hint)
		headers = append(headers, header)
	}
	return headers
}

func (f *partFlags) parseTimes(parts *extract.Options, problems *refusals) {
	var formatErr, zoneErr error
	if f.given("time-format") {
		parts.Times.Format, formatErr = timestamp.ParseFormat(f.timeFormat)
		problems.invalid("--time-format", f.timeFormat, formatErr, "give unix, unix-ms, unix-us, unix-ns, or a pattern such as '%d/%m/%Y %H:%M:%S'")
	}
	if f.given("timezone") {
		parts.Times.Zone, zoneErr = timestamp.ParseZone(f.timezone)
		problems.invalid("--timezone", f.timezone, zoneErr, "give UTC, local, an offset such as +01:00, or a name such as Europe/Berlin")
	}
	switch {
	case f.stampsNow():
		parts.Timestamp = new(record.NoTimestamp)
	case f.given("timestamp") && formatErr == nil && zoneErr == nil:
		millis, err := extract.ParseTimestamp(f.timestamp, parts.Times)
		if parts.Timestamp = &millis; err != nil {
			problems.add(true, "--timestamp '"+f.timestamp+"' "+err.Message, err.Hint)
		}
	}
}

func (f *partFlags) checkNames(problems *refusals) {
	const hint = "name a column, or a JSON field such as customer.id"
	problems.add(slices.Contains(f.keyFields, ""), "--key-field is empty", hint)
	for i, path := range f.keyFields {
		problems.add(slices.Index(f.keyFields, path) < i, "--key-field '"+path+"' is given twice", "give it once")
	}
	for _, name := range []string{"value-field", "timestamp-field", "partition-field", "topic-field"} {
		problems.add(f.given(name) && f.set.Lookup(name).Value.String() == "", "--"+name+" is empty", hint)
	}
	unknown := slices.ContainsFunc(f.keep, func(part string) bool { return !names(part, "partition") && !names(part, "topic") })
	problems.add(unknown || f.given("keep") && len(f.keep) == 0, "--keep takes partition, topic or both, not '"+strings.Join(f.keep, ",")+"'",
		"an envelope's key, value, headers and timestamp are always kept")
}

func names(typed, word string) bool { return strings.EqualFold(strings.TrimSpace(typed), word) }

func (f *partFlags) given(name string) bool { return f.set.Changed(name) }

func (f *partFlags) keeps(part string) bool {
	return slices.ContainsFunc(f.keep, func(typed string) bool { return names(typed, part) })
}

func (f *partFlags) stampsNow() bool { return names(f.timestamp, "now") }

func (f *partFlags) readsFields() bool { return slices.ContainsFunc(fieldFlagNames, f.given) }

func (f *partFlags) nullsEmpty() bool {
	return f.emptyIsNull || f.given("null-marker") && f.nullMarker == ""
}

// takesTopics reports whether records may name their own topic.
func (f *partFlags) takesTopics() bool { return f.given("topic-field") || f.keeps("topic") }
