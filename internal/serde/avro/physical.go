package avro

import (
	"sync"

	"github.com/linkedin/goavro/v2"
)

// primitives are goavro's codecs. Appending field by field with them needs no
// map for a record, and leaves the order of map entries to us.
type primitives struct{ booleans, longs, floats, doubles *goavro.Codec }

// loadPrimitives costs nothing at start-up to a run without Avro.
var loadPrimitives = sync.OnceValue(func() *primitives {
	codec := func(k kind) *goavro.Codec { return must(goavro.NewCodec(`"` + kindNames[k] + `"`)) }
	return &primitives{codec(booleanKind), codec(longKind), codec(floatKind), codec(doubleKind)}
})

// must is for goavro's calls, which fail only when given the wrong Go type.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (p *primitives) appendBoolean(dst []byte, b bool) []byte {
	return must(p.booleans.BinaryFromNative(dst, b))
}

// appendLong also writes ints, lengths and positions, which are encoded alike.
func (p *primitives) appendLong(dst []byte, n int64) []byte {
	return must(p.longs.BinaryFromNative(dst, n))
}

func (p *primitives) appendFloat(dst []byte, f float32) []byte {
	return must(p.floats.BinaryFromNative(dst, f))
}

func (p *primitives) appendDouble(dst []byte, f float64) []byte {
	return must(p.doubles.BinaryFromNative(dst, f))
}

// appendBytes writes bytes or a string. goavro's codec for them would cost an
// allocation for each.
func (p *primitives) appendBytes(dst, content []byte) []byte {
	return append(p.appendLong(dst, int64(len(content))), content...)
}
