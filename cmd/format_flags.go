package cmd

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/serde"
)

// formatFlags say how the input is cut into records.
type formatFlags struct {
	set *pflag.FlagSet

	format              input.Format
	delimiter, encoding string
	keepEmpty           bool

	separator, nullCell string
	noQuotes            bool
	skipRows            int
	columns, types      []string
}

func (f *formatFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.Var(newChoice(&f.format, input.FormatNames()...), "format",
		"the input's `FORMAT`: "+strings.Join(input.FormatNames()[input.Lines:], ", ")+", or auto for each file's extension")
	flags.StringVar(&f.encoding, "encoding", "", "read text in the encoding `NAME`, such as windows-1252, not UTF-8")
	flags.StringVarP(&f.delimiter, "delimiter", "D", "", "end records at `SEP`, not at LF or CRLF; takes escapes such as \\t and \\x00")
	flags.BoolVar(&f.keepEmpty, "keep-empty", false, "send empty lines too")
	flags.StringVar(&f.separator, "separator", "", "CSV: the `CHAR` between cells, if not the one that the header shows")
	flags.BoolVar(&f.noQuotes, "no-quotes", false, "CSV: no cell is quoted, so a quote is text like any other")
	flags.IntVar(&f.skipRows, "skip-rows", 0, "CSV: pass over `N` rows above the header")
	flags.StringSliceVar(&f.columns, "columns", nil, "CSV: the `NAMES` of the columns, as in id,name, for a file with no header")
	flags.StringSliceVar(&f.types, "types", nil, "CSV: type cells by `COLUMN=TYPE,...`; the types are "+input.TypeNames())
	flags.StringVar(&f.nullCell, "null-cell", "", "CSV: a cell that is exactly `TEXT` is null, and no other")
}

// options reports every problem with the flags at once. The run adds the topic,
// the size limit and the warning hook.
func (f *formatFlags) options(paths []string) (input.Options, error) {
	problems := f.idleFlags(paths)
	in := input.Options{Format: f.format, KeepEmpty: f.keepEmpty, CSV: f.csvOptions(&problems)}
	var err error
	if f.set.Changed("delimiter") {
		in.Delimiter, err = extract.ParseSeparator(f.delimiter)
		problems.invalid("--delimiter", f.delimiter, err, escapesHint)
	}
	if f.set.Changed("encoding") {
		in.Encoding, err = input.ParseEncoding(f.encoding)
		problems.invalid("--encoding", f.encoding, err, "give a name such as windows-1252, iso-8859-2, utf-16le, macintosh, shift_jis or gbk")
	}
	return in, problems.err()
}

func (f *formatFlags) csvOptions(problems *refusals) input.CSVOptions {
	csv := input.CSVOptions{SkipRows: f.skipRows, NoQuotes: f.noQuotes}
	problems.add(f.skipRows < 0, "--skip-rows cannot be negative", "give the number of rows above the header")
	if f.set.Changed("null-cell") {
		csv.NullCell = &f.nullCell
	}
	if f.set.Changed("separator") {
		separator, err := extract.ParseSeparator(f.separator)
		if err == nil && len(separator) == 1 && input.CanSeparate(separator[0]) {
			csv.Separator = separator[0]
		}
		problems.add(csv.Separator == 0, fmt.Sprintf("--separator '%s' cannot separate cells", f.separator),
			`give one ASCII character, such as ';' or '\t', that is not a letter, digit, quote or line end`)
	}
	for _, name := range f.columns {
		name = strings.TrimSpace(name)
		problems.add(slices.Contains(csv.Columns, name) && name != "", fmt.Sprintf("--columns has %q twice", name), "give each column its own name")
		csv.Columns = append(csv.Columns, name)
	}
	problems.add(f.set.Changed("columns") && (len(f.columns) == 0 || slices.Contains(csv.Columns, "") || !utf8.ValidString(strings.Join(f.columns, ","))),
		"--columns has a name that is empty or not UTF-8", "name every column, as in --columns id,name")
	var err error
	csv.Types, err = input.ParseColumnTypes(f.types)
	hint := "write it as in --types qty=int,price=float; the types are " + input.TypeNames()
	problems.invalid("--types", strings.Join(f.types, ","), err, hint)
	problems.add(f.set.Changed("types") && len(f.types) == 0, "--types names no column", hint)
	return csv
}

// idleFlags refuses the flags that act on none of the sources' formats.
func (f *formatFlags) idleFlags(paths []string) (problems refusals) {
	var present []string
	for _, source := range input.SourceNames(paths) {
		if name := f.format.Of(source).String(); !slices.Contains(present, name) {
			present = append(present, name)
		}
	}
	for _, scope := range []struct {
		flags   []string
		formats []input.Format
	}{
		{[]string{"delimiter", "keep-empty"}, []input.Format{input.Lines, input.JSONLines}},
		{[]string{"separator", "no-quotes", "skip-rows", "columns", "types", "null-cell"}, []input.Format{input.CSV, input.TSV}},
		{[]string{"encoding"}, []input.Format{input.Lines, input.JSONLines, input.JSON, input.CSV, input.TSV, input.Envelope}},
	} {
		var names []string
		for _, format := range scope.formats {
			names = append(names, format.String())
		}
		acts := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(present, name) })
		for _, flag := range scope.flags {
			hint := "it is for " + strings.Join(names, ", ") + ": leave it out, or name one of those with --format"
			if flag == "delimiter" && (slices.Contains(present, "csv") || slices.Contains(present, "tsv")) {
				hint = "name the character between cells with --separator in its place"
			}
			problems.add(f.set.Changed(flag) && !acts, "--"+flag+" cannot act on the format "+strings.Join(present, " or "), hint)
		}
	}
	return problems
}

// takeInputSchema lets container files bring the schema of Avro values for which
// no other was chosen.
func takeInputSchema(job *draft, problems *refusals) {
	value := &job.Schemas.Value
	value.Encoded = value.Format == serde.Avro && !value.Chosen()
	problems.add(value.Encoded && len(formatsOf(job.Paths, job.Input.Format)) > 1,
		"only some of the inputs are Avro container files, which bring their own schema",
		"send them in separate runs, or convert all to one schema with --value-schema or --value-schema-version")
}

// inputHasSchema reports whether the values are whole datums of container files.
func inputHasSchema(job *draft) bool {
	return formatsOf(job.Paths, job.Input.Format).has(input.Avro) && job.Extract.ValueField == ""
}
