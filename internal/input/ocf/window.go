package ocf

import (
	"io"
	"slices"
)

// windowStep is how much of a streamed block is decompressed at a time.
const windowStep = 256 << 10

// A blockData is a block's datums: those in memory, and then those of a stream.
type blockData struct {
	data   []byte
	stream io.Reader
	unread int64 // bytes of stream
}

func (b *blockData) left() int64 { return int64(len(b.data)) + b.unread }

// A window moves over a block. It holds the current datum's bytes while they
// are at most limit.
type window struct {
	blockData
	limit int
	// current is data, with what was taken of the current datum before it.
	current []byte
	// dropped counts the datum's bytes that are no longer in current.
	dropped int64
	buffer  []byte
}

func (w *window) startDatum() { w.current, w.dropped = w.data, 0 }

func (w *window) taken() []byte { return w.current[:len(w.current)-len(w.data)] }

// extend puts size bytes in data, or all that the block has left.
func (w *window) extend(size int64) error {
	if taken := len(w.taken()); taken > w.limit {
		w.current, w.dropped = w.data, w.dropped+int64(taken)
	}
	start, held := len(w.taken()), len(w.current)
	more := int(min(w.unread, max(size, windowStep, int64(start))))
	w.buffer = slices.Grow(append(w.buffer[:0], w.current...), more)[:held+more]
	w.current, w.data, w.unread = w.buffer, w.buffer[start:], w.unread-int64(more)
	_, err := io.ReadFull(w.stream, w.buffer[held:])
	return err
}

// skip passes over size bytes, which the block must have, and gives up the datum's.
func (w *window) skip(size int64) (err error) {
	held := min(size, int64(len(w.data)))
	w.dropped += int64(len(w.taken())) + size
	w.data = w.data[held:]
	w.current = w.data
	if size > held {
		w.unread -= size - held
		_, err = io.CopyN(io.Discard, w.stream, size-held)
	}
	return err
}
