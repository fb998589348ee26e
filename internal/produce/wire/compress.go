package wire

import (
	"bytes"
	"fmt"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A Codec is a compression type, by its number in a batch's attributes.
type Codec uint8

// The codecs.
const (
	None Codec = iota
	Gzip
	Snappy
	LZ4
	Zstd
)

// CodecNames are the values of compression.type, in the order of the constants.
var CodecNames = []string{"none", "gzip", "snappy", "lz4", "zstd"}

func (c Codec) String() string { return CodecNames[c] }

// lz4FastLevel is Java's default level, and the only one that is not LZ4-HC.
const lz4FastLevel = 9

// A Compressor compresses one batch at a time.
type Compressor struct {
	codec   Codec
	scratch bytes.Buffer
	library kgo.Compressor
	// lz4 is set up here because kgo's writes 4 MiB blocks, and every reader
	// of the batch would allocate that much.
	lz4 *lz4.Writer
}

// NewCompressor takes a level on the scale of Java's compression.*.level.
func NewCompressor(codec Codec, level int) (*Compressor, error) {
	c := &Compressor{codec: codec}
	var err error
	switch codec {
	case Gzip:
		c.library, err = kgo.DefaultCompressor(kgo.GzipCompression().WithLevel(level))
	case Snappy:
		c.library, err = kgo.DefaultCompressor(kgo.SnappyCompression())
	case Zstd:
		c.library, err = kgo.DefaultCompressor(kgo.ZstdCompression().WithLevel(int(zstd.EncoderLevelFromZstd(level))))
	case LZ4:
		c.lz4 = lz4.NewWriter(nil)
		err = c.lz4.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false), lz4.CompressionLevelOption(lz4Level(level)))
	default:
		err = fmt.Errorf("no compressor for codec %d", codec)
	}
	return c, err
}

// lz4Level maps Java's 17 levels onto the library's nine.
func lz4Level(level int) lz4.CompressionLevel {
	if level == lz4FastLevel || level < 1 {
		return lz4.Fast
	}
	return min(lz4.Level1<<((level-1)/2), lz4.Level9)
}

// Compress compresses b's records within b.Bytes. A batch that would not
// shrink is left as it is, so one that was within a size limit stays within it.
func (c *Compressor) Compress(b *Batch) {
	plain := b.Bytes[HeaderSize:]
	if packed, ok := c.pack(plain); ok && len(packed) < len(plain) {
		b.Bytes = append(b.Bytes[:HeaderSize], packed...)
		b.codec = c.codec
	}
}

func (c *Compressor) pack(plain []byte) (packed []byte, ok bool) {
	c.scratch.Reset()
	if c.lz4 == nil {
		packed, codec := c.library.Compress(&c.scratch, plain)
		return packed, Codec(codec) == c.codec
	}
	c.lz4.Reset(&c.scratch)
	_, err := c.lz4.Write(plain)
	ok = c.lz4.Close() == nil && err == nil
	return c.scratch.Bytes(), ok
}
