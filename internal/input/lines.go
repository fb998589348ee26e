package input

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const (
	// chunkSize is small enough for a chunk to stay in the processor's cache
	// from one stage to the next.
	chunkSize = 128 << 10
	// maxReusedBuffer keeps a few huge records from swelling every chunk for good.
	maxReusedBuffer = 4 << 20
)

// A lineFramer reads straight into the chunk's buffer, and cuts at a delimiter.
type lineFramer struct {
	stream    io.Reader
	source    source
	options   *Options
	delimiter []byte
	stripCR   bool

	line int64
	// carry is what was read beyond the last chunk's records.
	carry []byte
	// dropped counts the discarded start of an oversize line.
	dropped int64
	// err is the stream's, held back until the records before it are out.
	err error
}

func newLineFramer(stream io.Reader, src source, options *Options) *lineFramer {
	f := &lineFramer{stream: stream, source: src, options: options, delimiter: options.Delimiter}
	if len(f.delimiter) == 0 {
		f.delimiter, f.stripCR = []byte{'\n'}, true
	}
	return f
}

func (f *lineFramer) fill(chunk *record.Chunk) error {
	if size := cap(chunk.Buffer); size < chunkSize || size > maxReusedBuffer {
		chunk.Buffer = make([]byte, 0, chunkSize)
	}
	buffer := chunk.Buffer[:0]
	buffer = append(buffer, f.carry...)
	// No delimiter starts before searched, so a long line is searched only once.
	searched := 0
	for f.index(buffer[searched:]) < 0 {
		if f.err != nil {
			return f.finish(chunk, buffer)
		}
		// The last bytes may yet prove to be a CR or the start of a delimiter.
		if excess := len(buffer) - len(f.delimiter); excess > 0 && (excess > f.options.MaxRecordSize || f.dropped > 0) {
			f.dropped += int64(excess)
			buffer = buffer[:copy(buffer, buffer[excess:])]
		}
		searched = max(0, len(buffer)-len(f.delimiter)+1)
		buffer = f.readMore(buffer)
	}
	used := f.split(chunk, buffer)
	f.carry = append(f.carry[:0], buffer[used:]...)
	chunk.Buffer = buffer[:used]
	return nil
}

// readMore appends one read of a stream, or as much of a file as a chunk takes.
func (f *lineFramer) readMore(buffer []byte) []byte {
	if cap(buffer)-len(buffer) < chunkSize/4 {
		buffer = slices.Grow(buffer, max(len(buffer), chunkSize))
	}
	end := min(cap(buffer), len(buffer)+chunkSize)
	for {
		var n int
		n, f.err = f.stream.Read(buffer[len(buffer):end])
		buffer = buffer[:len(buffer)+n]
		if f.err != nil || !f.source.regular || len(buffer) == end {
			return buffer
		}
	}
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
		f.add(chunk, buffer[start:end:end])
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
	f.add(chunk, slices.Clip(rest))
	return nil
}

func (f *lineFramer) add(chunk *record.Chunk, line []byte) {
	f.line++
	n := len(chunk.Records)
	if n == cap(chunk.Records) {
		chunk.Records = slices.Grow(chunk.Records, max(n, 1))
	}
	chunk.Records = chunk.Records[:n+1]
	// Field by field, because a struct literal is built elsewhere and copied.
	r := &chunk.Records[n]
	r.Key, r.Value, r.Raw, r.Headers = nil, line, line, nil
	r.Topic, r.Err, r.Line, r.Oversize = f.options.Topic, nil, f.line, 0
	r.Timestamp, r.Partition, r.Fate = record.NoTimestamp, record.AnyPartition, record.Live

	switch {
	case f.dropped > 0 || len(line) > f.options.MaxRecordSize:
		size := f.dropped + int64(len(line))
		r.RejectOversize(size, f.tooLarge(size))
		f.dropped = 0
	case len(line) == 0:
		if !f.options.KeepEmpty {
			r.Fate = record.Blank
		}
	case f.source.format == JSONLines && line[0] <= ' ' && len(bytes.TrimLeft(line, " \t\r\n")) == 0:
		r.Fate = record.Blank
	}
}

func (f *lineFramer) tooLarge(size int64) *problem.Error {
	o := f.options
	setting := cmp.Or(o.MaxRecordSetting, "the limit")
	return problem.New(problem.Input, "the record is %d bytes, more than %s (%d)", size, setting, o.MaxRecordSize).
		WithHint("raise %s, and the topic's max.message.bytes with it; if this is several records, name their delimiter with -D", setting)
}
