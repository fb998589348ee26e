package ocf

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"kfeed/internal/problem"
	"kfeed/internal/serde/avro"
)

const (
	// maxHeldBlock is the most of a block that a stream codec keeps decompressed.
	// It leaves the room that a bytes.Buffer wants for a read, or that would double.
	maxHeldBlock = 4<<20 - bytes.MinRead
	// maxZstdWindow is what the zstd library itself allows without being asked.
	maxZstdWindow = 128 << 20
)

var errLargeBlock = problem.New(problem.Input, "this datum's block is larger than %d MiB", maxBlockSize>>20).WithHint(smallBlocksHint)

// A codec decompresses a block. Each result lasts until the next.
type codec func(block []byte) (avro.Block, error)

func newCodec(name string) (codec, error) {
	switch name {
	case "", "null":
		return func(block []byte) (avro.Block, error) { return avro.Block{Data: block}, nil }, nil
	case "snappy":
		return new(snappyCodec).decompress, nil
	case "deflate":
		inflater := flate.NewReader(bytes.NewReader(nil))
		return newStreamCodec(func(block io.Reader) (io.Reader, error) {
			return inflater, inflater.(flate.Resetter).Reset(block, nil)
		}), nil
	case "zstandard":
		// With a concurrency of 1 it starts no goroutine, and needs no closing.
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return newStreamCodec(func(block io.Reader) (io.Reader, error) { return decoder, decoder.Reset(block) }), err
	case "bzip2":
		return newStreamCodec(func(block io.Reader) (io.Reader, error) { return bzip2.NewReader(block), nil }), nil
	}
	return nil, problem.New(problem.Input, "the file is compressed with %.40q, which kfeed does not read", name).
		WithHint("write it again with deflate, snappy, zstandard, bzip2 or no codec")
}

// newStreamCodec reads a large block twice, so that it is never held whole, and is
// still known to be sound before any of its datums is used.
func newStreamCodec(open func(block io.Reader) (io.Reader, error)) codec {
	var data bytes.Buffer
	return func(block []byte) (avro.Block, error) {
		data.Reset()
		var size, rest int64
		stream, err := open(bytes.NewReader(block))
		if err == nil {
			size, err = data.ReadFrom(io.LimitReader(stream, maxHeldBlock))
		}
		if err == nil && size == maxHeldBlock {
			rest, err = io.Copy(io.Discard, io.LimitReader(stream, maxBlockSize+1-size))
		}
		if err == nil && rest > 0 {
			stream, err = open(bytes.NewReader(block))
		}
		switch {
		case err != nil:
			return avro.Block{}, undecompressed(err)
		case size+rest > maxBlockSize:
			return avro.Block{}, errLargeBlock
		case rest > 0:
			return avro.Block{Stream: stream, Unread: size + rest}, nil
		}
		return avro.Block{Data: data.Bytes()}, nil
	}
}

// A snappyCodec reads blocks that end with the checksum of their data.
type snappyCodec struct{ data []byte }

func (c *snappyCodec) decompress(block []byte) (avro.Block, error) {
	// At best, snappy spells 64 bytes in 3.
	const maxRatio = 22
	end := max(0, len(block)-crc32.Size)
	size, err := snappy.DecodedLen(block[:end])
	switch {
	case err != nil || size/maxRatio > end:
		return avro.Block{}, undecompressed(snappy.ErrCorrupt)
	case size > maxBlockSize:
		return avro.Block{}, errLargeBlock
	}
	if c.data, err = snappy.Decode(c.data[:cap(c.data)], block[:end]); err != nil {
		return avro.Block{}, undecompressed(err)
	}
	if crc32.ChecksumIEEE(c.data) != binary.BigEndian.Uint32(block[end:]) {
		return avro.Block{}, undecompressed(errors.New("its checksum is wrong"))
	}
	return avro.Block{Data: c.data}, nil
}

// undecompressed does not wrap err, which may be an io.EOF that ends no input.
func undecompressed(err error) *problem.Error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return problem.New(problem.Input, "this datum's block needs a zstd window of more than %d MiB", maxZstdWindow>>20).WithHint(smallBlocksHint)
	}
	return damaged("this datum's block cannot be decompressed: %s", err.Error())
}
