package record

import "encoding/binary"

// Packed is varints, and fields after their lengths, as in a record batch. It is for
// bytes that this process wrote, so it checks nothing.
type Packed []byte

// Varint takes a number off p.
func (p *Packed) Varint() int64 {
	n, size := binary.Varint(*p)
	*p = (*p)[size:]
	return n
}

// Field takes a field off p, which is nil if its length is negative.
func (p *Packed) Field() []byte {
	size := p.Varint()
	if size < 0 {
		return nil
	}
	field := (*p)[:size:size]
	*p = (*p)[size:]
	return field
}
