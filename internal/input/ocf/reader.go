// Package ocf reads Avro object container files, a block at a time, and spells
// each datum as ordinary JSON. It trusts no size or count that a file states.
package ocf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"kfeed/internal/problem"
	"kfeed/internal/serde/avro"
)

const (
	magic    = "Obj\x01"
	syncSize = 16

	maxHeaderSize = 16 << 20
	// maxBlockSize holds both before and after decompression.
	maxBlockSize = 256 << 20
	// maxEmptyDatums bounds a block's count where its size cannot, as a datum
	// of some schemas takes no bytes.
	maxEmptyDatums = 1 << 20

	damagedHint     = "the file is damaged; get another copy"
	cutShortHint    = "if the file was cut short or is still being written, get a whole copy"
	smallBlocksHint = "if the file is not damaged, write it again with smaller blocks"
)

// A Reader reads one file. Its problems name no place, and the errors of its
// stream are returned as they are.
type Reader struct {
	stream *bufio.Reader
	schema string
	codec  codec
	sync   []byte

	stored  bytes.Buffer
	left    int64 // datums in the current block
	decoder *avro.Decoder
}

// NewReader reads the file's header. A datum of more than limit bytes, as it is
// or as JSON, is oversize. One whose JSON is longer than maxJSON ends the file.
func NewReader(stream io.Reader, limit int, maxJSON int64) (*Reader, error) {
	r := &Reader{stream: bufio.NewReader(stream)}
	metadata, err := r.readHeader()
	if err != nil {
		return nil, cutShort(err, "its header")
	}
	r.schema = metadata["avro.schema"]
	if r.codec, err = newCodec(metadata["avro.codec"]); err != nil {
		return nil, err
	}
	if r.decoder, err = avro.NewDecoder(r.schema, limit, maxJSON); err != nil {
		return nil, damaged("the file's schema cannot be read: %w", err)
	}
	return r, nil
}

// Schema returns the text of the writer's schema.
func (r *Reader) Schema() string { return r.schema }

// Ready reports whether Next will return without waiting for the stream.
func (r *Reader) Ready() bool { return r.left > 0 }

// Next returns the next datum, or io.EOF. Any error is final.
func (r *Reader) Next() (avro.Datum, error) {
	for r.left == 0 {
		if extra := r.decoder.Left(); extra > 0 {
			return avro.Datum{}, damaged("a block has %s left after its last datum", problem.Count(extra, "byte"))
		}
		if _, err := r.stream.Peek(1); err != nil {
			return avro.Datum{}, err
		}
		if err := r.readBlock(); err != nil {
			return avro.Datum{}, cutShort(err, "this datum's block")
		}
	}
	r.left--
	switch datum, err := r.decoder.Next(); {
	case err == nil:
		return datum, nil
	case err.Hint == "":
		return datum, err.WithHint(damagedHint)
	default:
		return datum, err
	}
}

func (r *Reader) readHeader() (map[string]string, error) {
	start, err := r.read(int64(len(magic)))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) != magic {
		return nil, problem.New(problem.Input, "this is not an Avro container file").
			WithHint("such a file starts with Obj and holds its own schema; if it is something else, name its format with --format")
	}
	metadata, err := r.readMetadata()
	if err != nil {
		return nil, err
	}
	sync, err := r.read(syncSize)
	r.sync = bytes.Clone(sync)
	return metadata, err
}

func (r *Reader) readMetadata() (map[string]string, error) {
	metadata, room := map[string]string{}, int64(maxHeaderSize)
	for {
		count, err := r.long()
		if count < 0 && err == nil {
			count = -count
			_, err = r.long() // the size of the entries
		}
		if count == 0 || err != nil {
			return metadata, err
		}
		for range count {
			var entry [2]string
			for i := range entry {
				size, err := r.long()
				if err != nil {
					return nil, err
				}
				if size < 0 || size >= room {
					return nil, damaged("the header is damaged, or larger than %d MiB", maxHeaderSize>>20)
				}
				room -= size + 1
				text, err := r.read(size)
				if err != nil {
					return nil, err
				}
				entry[i] = string(text)
			}
			metadata[entry[0]] = entry[1]
		}
	}
}

// readBlock checks the sync marker before any of the block's datums is used.
func (r *Reader) readBlock() error {
	count, err := r.long()
	if err != nil {
		return err
	}
	size, err := r.long()
	switch {
	case err != nil:
		return err
	case size < 0:
		return damaged("%d cannot be the size of a block", size)
	case size > maxBlockSize:
		return errLargeBlock
	}
	block, err := r.read(size + syncSize)
	if err != nil {
		return err
	}
	if !bytes.Equal(block[size:], r.sync) {
		return damaged("this datum's block does not end with the file's sync marker")
	}
	data, err := r.codec(block[:size])
	if err != nil {
		return err
	}
	if count < 0 || count > max(data.Left(), maxEmptyDatums) {
		return damaged("a block of %d bytes cannot hold %d datums", data.Left(), count)
	}
	r.left, r.decoder.Block = count, data
	return nil
}

// read takes memory only in proportion to the bytes that arrive. They last until it is called again.
func (r *Reader) read(size int64) ([]byte, error) {
	r.stored.Reset()
	// Once an eighth has come, one allocation costs far less than doubling on.
	start, err := io.CopyN(&r.stored, r.stream, size/8)
	if err == nil {
		r.stored.Grow(int(size-start) + bytes.MinRead)
		_, err = io.CopyN(&r.stored, r.stream, size-start)
	}
	return r.stored.Bytes(), err
}

func (r *Reader) long() (int64, error) {
	for size := 1; size <= binary.MaxVarintLen64; size++ {
		start, err := r.stream.Peek(size)
		if err != nil {
			return 0, err
		}
		if value, n := binary.Varint(start); n > 0 {
			_, err = r.stream.Discard(n)
			return value, err
		}
	}
	return 0, damaged("a size or count has more than 64 bits")
}

func cutShort(err error, where string) error {
	if _, known := errors.AsType[*problem.Error](err); !known && errors.Is(err, io.EOF) {
		return problem.New(problem.Input, "the input ends inside %s", where).WithHint(cutShortHint)
	}
	return err
}

func damaged(format string, args ...any) *problem.Error {
	return problem.New(problem.Input, format, args...).WithHint(damagedHint)
}
