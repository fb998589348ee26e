package record

import "strconv"

// MaxChunkRecords bounds a chunk, however short its records are.
const MaxChunkRecords = 4096

// StdinSource names standard input in receipts and messages.
const StdinSource = "-"

// Place names a line of a source in a message.
func Place(source string, line int64) string {
	if source == StdinSource {
		source = "stdin"
	}
	return source + ":" + strconv.FormatInt(line, 10)
}

// An Ordinal numbers the records of a run from 0, whatever their fate.
type Ordinal int64

// A Chunk is consecutive records of one source. Stages pass chunks, so nothing
// is allocated, locked or sent for a single record. A chunk is reused: whoever
// needs its bytes after passing it on must copy them.
type Chunk struct {
	Source string
	// First is the ordinal of Records[0].
	First   Ordinal
	Records []Record
	// Buffer is storage that the input keeps with the chunk, for the records
	// to point into.
	Buffer []byte
	// Unterminated says that only the end of the input ended the last record,
	// so that its writer may have been cut off, or may not have finished.
	Unterminated bool
}

// Slice returns a view of records i to j, which shares c's storage.
func (c *Chunk) Slice(i, j int) Chunk {
	return Chunk{Source: c.Source, First: c.First + Ordinal(i), Records: c.Records[i:j]}
}
