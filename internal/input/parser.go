package input

import (
	"errors"
	"io"
	"slices"

	"kfeed/internal/record"
)

// A parser finds records in input that arrives in pieces.
type parser interface {
	// parse adds records to its sink until that is full or data runs out. The
	// bytes that it does not use start the next call's data.
	parse(data []byte) (used int, err error)
	// finish is given the unused bytes at the end of the input.
	finish(rest []byte) error
}

// A parsingFramer feeds a parser from a buffer of its own, for the formats
// whose records are not simply pieces of the input.
type parsingFramer struct {
	feed
	parser parser
	out    *sink

	buffer []byte
	used   int
	// ended is held back until the records before it are out.
	ended error
	// cutShort says that the input ended inside a record.
	cutShort bool
}

func (f *parsingFramer) fill(chunk *record.Chunk) error {
	f.out.start(chunk)
	for f.ended == nil {
		var n int
		n, f.ended = f.parser.parse(f.buffer[f.used:])
		f.used += n
		switch {
		case len(chunk.Records) > 0:
			return nil
		case f.ended != nil:
		case f.err == nil:
			if f.used > 0 {
				f.buffer, f.used = f.buffer[:copy(f.buffer, f.buffer[f.used:])], 0
			}
			f.buffer = f.readMore(f.buffer)
		case errors.Is(f.err, ErrPaused):
			f.buffer, f.used, f.err = slices.Clone(f.buffer[f.used:]), 0, nil
			return ErrPaused
		case errors.Is(f.err, io.EOF):
			if f.ended = f.parser.finish(f.buffer[f.used:]); f.ended == nil {
				f.ended = io.EOF
			} else {
				f.cutShort = true
			}
			if chunk.Unterminated = len(chunk.Records) > 0; chunk.Unterminated {
				return nil
			}
		default:
			f.ended = f.err
		}
	}
	return f.ended
}

// A feed is a stream and the error that ended it.
type feed struct {
	stream  io.Reader
	regular bool
	// least is the room to read into: that of a chunk, or less for a small file.
	least int
	err   error
}

// readMore appends one read of a stream, or as much of a file as a chunk takes.
func (f *feed) readMore(buffer []byte) []byte {
	if cap(buffer)-len(buffer) < f.least/4 {
		buffer = slices.Grow(buffer, max(len(buffer), f.least))
	}
	end := min(cap(buffer), len(buffer)+chunkSize)
	for {
		var n int
		n, f.err = f.stream.Read(buffer[len(buffer):end])
		buffer = buffer[:len(buffer)+n]
		if f.err != nil || !f.regular || len(buffer) == end {
			return buffer
		}
	}
}
