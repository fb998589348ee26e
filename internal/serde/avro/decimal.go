package avro

import (
	"encoding/binary"
	"math/big"
)

const tooManyDigits reason = "has too many digits"

func (e *encoder) decimal(dst []byte, n *node, x *number) ([]byte, reason) {
	scale := int64(n.scale)
	if n.meaning == bigDecimal {
		if scale = x.scale; max(scale, -scale) > maxPrecision {
			return dst, outOfRange
		}
	}
	if len(x.digits) > 0 {
		switch x.exponent += scale; {
		case x.exponent < 0:
			return dst, "has too many decimal places"
		case x.width() > int64(n.precision):
			return dst, tooManyDigits
		}
	}
	e.bytes = appendTwosComplement(e.bytes[:0], x)
	unscaled := shortest(e.bytes)
	switch {
	case n.meaning == bigDecimal:
		return e.appendBytes(dst, e.appendLong(e.appendBytes(nil, unscaled), scale)), fits
	case n.kind == bytesKind:
		return e.appendBytes(dst, unscaled), fits
	}
	for range n.size - len(unscaled) {
		dst = append(dst, signByte(unscaled[0]))
	}
	return append(dst, unscaled...), fits
}

// appendTwosComplement writes a whole number, big end first.
func appendTwosComplement(dst []byte, x *number) []byte {
	if small, why := x.integer(longKind); why == fits {
		return binary.BigEndian.AppendUint64(dst, uint64(small))
	}
	n, _ := new(big.Int).SetString(string(x.digits), 10)
	n.Mul(n, powerOfTen(x.exponent))
	size := n.BitLen()/8 + 1
	if x.negative {
		n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*size)), n)
	}
	return append(dst, n.FillBytes(make([]byte, size))...)
}

func powerOfTen(exponent int64) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(exponent), nil)
}

// signByte is the byte that can stand before first without changing a number.
func signByte(first byte) byte { return byte(int8(first) >> 7) }

func shortest(unscaled []byte) []byte {
	for len(unscaled) > 1 && unscaled[0] == signByte(unscaled[1]) {
		unscaled = unscaled[1:]
	}
	return unscaled
}

func withinPrecision(unscaled []byte, precision int) bool {
	if len(unscaled) == 0 {
		return false
	}
	n := new(big.Int).SetBytes(unscaled)
	if signByte(unscaled[0]) != 0 {
		n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))), n)
	}
	return n.Cmp(powerOfTen(int64(precision))) < 0
}
