package input

import (
	"errors"
	"io"

	"kfeed/internal/record"
)

// ErrPaused is what a stream says in place of io.EOF if more may come. A File passes
// it on, and can then be read again.
var ErrPaused = errors.New("paused")

// A File frames one stream that its caller has opened.
type File struct {
	source  source
	stream  io.Reader
	options *Options
	// framer is nil until the first chunk.
	framer framer
	warned bool
}

// NewFile frames a regular file of that size, in a resolved format. Its name says
// whether it is compressed. For Parquet, the stream must also be an io.ReaderAt.
func NewFile(name string, format Format, stream io.Reader, size int64, options *Options) *File {
	src := source{name: name, format: format, regular: true, size: size}
	if format != Whole {
		src.compression = compressionOf(name)
	}
	return &File{source: src, stream: stream, options: options}
}

// Read refills chunk with at least one record, or empties it and returns io.EOF,
// ErrPaused, a *CutShort or a problem.
func (f *File) Read(chunk *record.Chunk) (err error) {
	if chunk.Reset(); f.framer == nil {
		f.framer, err = f.source.begin(f.stream, f.options, chunk)
	} else {
		err = f.framer.fill(chunk)
	}
	if err != nil {
		chunk.Reset()
		return f.explain(err)
	}
	chunk.Source, chunk.Content, chunk.IsParquet = f.source.name, f.source.format.Content(), f.source.format == Parquet
	chunk.Typed, _ = f.framer.(record.TypedFile)
	// JSON that is not UTF-8 is rejected later, which says more than a warning.
	if f.source.format == Lines && f.options.Warn != nil && !f.warned {
		if warning := firstNotUTF8(chunk); warning != nil {
			f.warned = true
			f.options.Warn(warning)
		}
	}
	if parsing, ok := f.framer.(*parsingFramer); ok && parsing.out.warning != nil && f.options.Warn != nil && !f.warned {
		f.warned = true
		f.options.Warn(parsing.out.warning)
	}
	return nil
}

func (f *File) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, ErrPaused) {
		return err
	}
	if parsing, ok := f.framer.(*parsingFramer); ok && parsing.cutShort {
		return newCutShort(Unreadable(f.source.name, err), parsing)
	}
	return Unreadable(f.source.name, err)
}

// HoldsPartOfARecord reports whether a File that is paused has bytes that have given no record yet.
func (f *File) HoldsPartOfARecord() bool {
	switch framer := f.framer.(type) {
	case *lineFramer:
		return len(framer.carry) > 0 || framer.dropped > 0
	case *parsingFramer:
		cut := newCutShort(nil, framer)
		binary, isBinary := framer.parser.(*framedParser)
		return len(framer.buffer) > framer.used || cut.Lines > 0 || cut.Oversize || isBinary && binary.inRecord
	default:
		return true // it may be the start of a byte order mark
	}
}
