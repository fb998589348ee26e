package produce

import (
	"math/bits"

	"kfeed/internal/record"
)

// minBufferSize is small enough for a batch on each of thousands of partitions.
const minBufferSize = 256

// A pool hands out buffers in powers of two. Those in use and those kept for
// reuse together stay within buffer.memory.
type pool struct {
	limit       int
	used, spare int
	free        [bits.UintSize][][]byte // by the bit length of their capacity
	ordinals    [][]record.Ordinal
}

// maxSpareOrdinals bounds the ordinal lists kept for reuse.
const maxSpareOrdinals = 64

func (p *pool) sizeFor(need int) int {
	return min(1<<bits.Len(uint(max(need, minBufferSize)-1)), max(p.limit, need))
}

// grow returns buf's bytes in a buffer that can hold need, or false if that
// would pass the limit. The only buffer in use may always grow, so that a
// record which was admitted cannot wait for ever.
func (p *pool) grow(buf []byte, need int) ([]byte, bool) {
	size := p.sizeFor(need)
	if others := p.used - cap(buf); others > 0 && others+size > p.limit {
		return buf, false
	}
	p.used -= cap(buf)
	grown := append(p.take(size), buf...)
	p.keep(buf)
	return grown, true
}

// take charges a buffer of exactly size, whether or not there is room.
func (p *pool) take(size int) []byte {
	p.used += size
	if free := &p.free[bits.Len(uint(size))]; len(*free) > 0 && isPowerOfTwo(size) {
		p.spare -= size
		return pop(free)
	}
	for class := len(p.free) - 1; class >= 0; class-- {
		for len(p.free[class]) > 0 && p.used+p.spare > p.limit {
			p.spare -= cap(pop(&p.free[class]))
		}
	}
	return make([]byte, 0, size)
}

func (p *pool) release(buf []byte) {
	p.used -= cap(buf)
	p.keep(buf)
}

func (p *pool) keep(buf []byte) {
	if size := cap(buf); isPowerOfTwo(size) && p.used+p.spare+size <= p.limit {
		class := bits.Len(uint(size))
		p.free[class] = append(p.free[class], buf[:0])
		p.spare += size
	}
}

func (p *pool) takeOrdinals() []record.Ordinal {
	if len(p.ordinals) == 0 {
		return nil
	}
	return pop(&p.ordinals)
}

func (p *pool) releaseOrdinals(list []record.Ordinal) {
	if len(p.ordinals) < maxSpareOrdinals {
		p.ordinals = append(p.ordinals, list[:0])
	}
}

func isPowerOfTwo(n int) bool { return bits.OnesCount(uint(n)) == 1 }

func pop[T any](stack *[]T) T {
	var zero T
	last := len(*stack) - 1
	top := (*stack)[last]
	(*stack)[last] = zero
	*stack = (*stack)[:last]
	return top
}
