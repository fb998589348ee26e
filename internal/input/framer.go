package input

import (
	"io"

	"kfeed/internal/record"
)

// A framer cuts one source into records.
type framer interface {
	// fill gives an emptied chunk at least one record, or returns an error:
	// io.EOF at the end. It waits for input only while it has no record.
	fill(*record.Chunk) error
}

// begin fills the source's first chunk, and returns the framer of the rest.
func (s source) begin(stream io.Reader, options *Options, chunk *record.Chunk) (framer, error) {
	if s.format == Avro {
		f, err := s.openAvro(stream, options)
		if err != nil {
			return nil, err
		}
		return f, f.fill(chunk)
	}
	if s.format == Parquet {
		f, err := s.openParquet(stream, options)
		if err != nil {
			return nil, err
		}
		return f, f.fill(chunk)
	}
	stream, err := s.decompress(stream)
	if err == nil && s.format.Content() != record.Binary {
		stream, err = s.decode(stream, options)
	}
	if err != nil {
		return nil, err
	}
	f := newFramer(feed{stream: stream, regular: s.regular, least: s.readSize()}, newSink(s, options))
	if err = f.fill(chunk); err == nil && options.Format == Auto {
		err = checkNotDeadLetters(chunk.Records, s.name)
	}
	return f, err
}

func newFramer(in feed, out *sink) framer {
	f := &parsingFramer{feed: in, out: out}
	switch format := out.source.format; format {
	case JSON, Envelope:
		f.parser = &jsonParser{out: out, envelopes: format == Envelope, line: 1}
	case CSV, TSV:
		f.parser = newCSVParser(out)
	case Whole:
		f.parser = &wholeParser{out: out}
	case Framed:
		f.parser = &framedParser{out: out}
	default:
		return newLineFramer(in, out)
	}
	return f
}

// readSize spares each of many small files the buffer of a large one.
func (s source) readSize() int {
	const smallest = 4 << 10
	if s.regular && s.compression == uncompressed {
		return int(min(max(2*s.size, smallest), chunkSize))
	}
	return chunkSize
}
