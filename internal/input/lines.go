package input

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"kfeed/internal/record"
)

// A lineFramer reads straight into the chunk's buffer, and cuts at a delimiter.
type lineFramer struct {
	feed
	out       *sink
	delimiter []byte
	stripCR   bool

	line int64
	// carry is what was read beyond the last chunk's records.
	carry []byte
	// dropped counts the discarded start of an oversize line.
	dropped int64
}

func newLineFramer(in feed, out *sink) *lineFramer {
	f := &lineFramer{feed: in, out: out, delimiter: out.options.Delimiter}
	if len(f.delimiter) == 0 {
		f.delimiter, f.stripCR = []byte{'\n'}, true
	}
	return f
}

func (f *lineFramer) fill(chunk *record.Chunk) error {
	f.out.start(chunk)
	buffer := chunk.Buffer[:0]
	buffer = append(buffer, f.carry...)
	// No delimiter starts before searched, so a long line is searched only once.
	searched := 0
	for f.index(buffer[searched:]) < 0 {
		if errors.Is(f.err, ErrPaused) {
			f.carry, f.err = slices.Clone(buffer), nil
			return ErrPaused
		}
		if f.err != nil {
			return f.finish(chunk, buffer)
		}
		// The last bytes may yet prove to be a CR or the start of a delimiter.
		if excess := len(buffer) - len(f.delimiter); excess > 0 && (int64(excess) > f.out.limit || f.dropped > 0) {
			f.dropped += int64(excess)
			buffer = buffer[:copy(buffer, buffer[excess:])]
			if err := f.out.checkRunaway(f.dropped, f.line+1); err != nil {
				return err
			}
		}
		searched = max(0, len(buffer)-len(f.delimiter)+1)
		buffer = f.readMore(buffer)
	}
	used := f.split(chunk, buffer)
	f.carry = append(f.carry[:0], buffer[used:]...)
	chunk.Buffer = buffer[:used]
	return nil
}

func (f *lineFramer) index(data []byte) int {
	if len(f.delimiter) == 1 {
		return bytes.IndexByte(data, f.delimiter[0])
	}
	return bytes.Index(data, f.delimiter)
}

// split adds the buffer's complete lines, and returns how many bytes they took.
func (f *lineFramer) split(chunk *record.Chunk, buffer []byte) (used int) {
	for len(chunk.Records) < record.MaxChunkRecords {
		length := f.index(buffer[used:])
		if length < 0 {
			break
		}
		start, end := used, used+length
		used = end + len(f.delimiter)
		if f.stripCR && length > 0 && buffer[end-1] == '\r' {
			end--
		}
		f.add(buffer[start:end:end])
	}
	return used
}

// finish deals with the bytes after the last delimiter. They are a record at
// the end of the input; after a failed read they may be half of one.
func (f *lineFramer) finish(chunk *record.Chunk, rest []byte) error {
	f.carry = nil
	if len(rest) == 0 || !errors.Is(f.err, io.EOF) {
		return f.err
	}
	chunk.Buffer, chunk.Unterminated = rest, true
	f.add(slices.Clip(rest))
	return nil
}

func (f *lineFramer) add(line []byte) {
	f.line++
	if size := f.dropped + int64(len(line)); size > f.out.limit {
		f.out.addOversize(size, f.line)
		f.dropped = 0
		return
	}
	r := f.out.add(line, f.line)
	switch {
	case len(line) == 0:
		if !f.out.options.KeepEmpty {
			r.Fate = record.Blank
		}
	case line[0] <= ' ' && f.out.source.format == JSONLines && len(bytes.TrimLeft(line, " \t\r\n")) == 0:
		r.Fate = record.Blank
	}
}
