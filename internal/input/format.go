package input

import (
	"os"
	"path/filepath"
	"strings"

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
	Avro                    // a datum of an Avro container file, as JSON
	Whole                   // a file or stream
	Framed                  // a 4-byte length, then the bytes
	Parquet                 // a row, as a JSON object
)

// Content says what the records of a resolved format hold.
func (f Format) Content() record.Content {
	switch f {
	case JSONLines, JSON, Avro, Parquet:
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
	return []string{"auto", "lines", "jsonl", "json", "csv", "tsv", "envelope", "avro", "whole", "framed", "parquet"}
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

// CanGrow reports whether records can be appended to a file of a resolved format.
func (f Format) CanGrow() bool { return f != JSON && f != Avro && f != Whole && f != Parquet }

// Uncompressed returns path without the extension of any compression.
func Uncompressed(path string) string { return path[:len(path)-len(compressionOf(path))] }

// HasKnownExtension reports whether a path names its file's format.
func HasKnownExtension(path string) bool {
	_, known := formatByExtension(path)
	return known
}

// formatExtension is the extension before that of any compression.
func formatExtension(path string) string {
	return extension(Uncompressed(path))
}

func formatByExtension(path string) (format Format, known bool) {
	switch formatExtension(path) {
	case ".jsonl", ".ndjson":
		return JSONLines, true
	case ".json":
		return JSON, true
	case ".csv":
		return CSV, true
	case ".tsv":
		return TSV, true
	case ".avro":
		return Avro, true
	case ".parquet":
		return Parquet, true
	case ".txt", ".log":
		return Lines, true
	}
	return Auto, false
}

// LooksLikeFile reports whether an argument names an existing file with a known
// extension, and so was hardly meant as a topic.
func LooksLikeFile(argument string) bool {
	if _, known := formatByExtension(argument); !known && compressionOf(argument) == uncompressed {
		return false
	}
	info, err := os.Stat(argument)
	return err == nil && !info.IsDir()
}
