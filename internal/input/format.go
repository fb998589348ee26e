package input

import (
	"os"
	"path/filepath"
	"strings"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A Format says what a record is.
type Format uint8

// The formats.
const (
	Auto      Format = iota // by each file's extension, else Lines
	Lines                   // a line, whatever it holds
	JSONLines               // a line that must be JSON
	JSON                    // an element of a top-level array, or one of several values
	CSV                     // a row, as a JSON object
	TSV                     // the same, with tabs
	Envelope                // a JSON object that describes a whole record
	Whole                   // a file or stream
	Framed                  // a 4-byte length, then the bytes
)

// Content says what the records of a resolved format hold.
func (f Format) Content() record.Content {
	switch f {
	case JSONLines, JSON:
		return record.JSON
	case CSV, TSV:
		return record.Cells
	case Envelope:
		return record.Envelope
	case Whole, Framed:
		return record.Binary
	}
	return record.Text
}

func (f Format) String() string { return FormatNames()[f] }

// FormatNames lists the values of --format, in the order of their constants.
func FormatNames() []string {
	return []string{"auto", "lines", "jsonl", "json", "csv", "tsv", "envelope", "whole", "framed"}
}

// Of resolves Auto for one source.
func (f Format) Of(source string) Format {
	if f != Auto {
		return f
	}
	if format, known := formatByExtension(source); known {
		return format
	}
	return Lines
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func formatByExtension(path string) (format Format, known bool) {
	switch extension(path) {
	case ".jsonl", ".ndjson":
		return JSONLines, true
	case ".txt", ".log":
		return Lines, true
	}
	return Auto, false
}

// checkExtension refuses a file that would be misread as lines.
func checkExtension(path string) *problem.Error {
	var hint string
	ext := extension(path)
	switch ext {
	case ".json":
		hint = "if each line is one JSON value, add --format jsonl; for an array, pipe it through jq -c '.[]'"
	case ".csv", ".tsv":
		hint = "to send each line as it is, the header too, add --format lines"
	case ".avro":
		hint = "convert it to JSON Lines first"
	case ".gz":
		hint = "pipe it through gzip -dc"
	case ".zst":
		hint = "pipe it through zstd -dc"
	default:
		return nil
	}
	return problem.New(problem.Input, "%s: kfeed does not read %s files", path, ext).WithHint("%s", hint)
}

// LooksLikeFile reports whether an argument names an existing file with a known
// extension, and so was hardly meant as a topic.
func LooksLikeFile(argument string) bool {
	if _, known := formatByExtension(argument); !known && checkExtension(argument) == nil {
		return false
	}
	info, err := os.Stat(argument)
	return err == nil && !info.IsDir()
}
