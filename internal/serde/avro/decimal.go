package avro

import (
	"encoding/binary"
	"math/big"

	"kfeed/internal/serde/schema"
)

const tooManyDigits reason = "has too many digits"

func (e *encoder) decimal(dst []byte, n *node, x *schema.Number) ([]byte, reason) {
	scale := int64(n.scale)
	if n.meaning == bigDecimal {
		if scale = x.Scale; max(scale, -scale) > maxPrecision {
			return dst, outOfRange
		}
	}
	if len(x.Digits) > 0 {
		switch x.Exponent += scale; {
		case x.Exponent < 0:
			return dst, "has too many decimal places"
		case x.Width() > int64(n.precision):
			return dst, tooManyDigits
		}
	}
	e.bytes = appendTwosComplement(e.bytes[:0], x)
	unscaled := shortest(e.bytes)
	switch {
	case n.meaning == bigDecimal:
		return appendBytes(dst, appendLong(appendBytes(nil, unscaled), scale)), fits
	case n.kind == bytesKind:
		return appendBytes(dst, unscaled), fits
	}
	for range n.size - len(unscaled) {
		dst = append(dst, signByte(unscaled[0]))
	}
	return append(dst, unscaled...), fits
}

// appendTwosComplement writes a whole number, big end first.
func appendTwosComplement(dst []byte, x *schema.Number) []byte {
	if small, why := integer(x, longKind); why == fits {
		return binary.BigEndian.AppendUint64(dst, uint64(small))
	}
	n, _ := new(big.Int).SetString(string(x.Digits), 10)
	n.Mul(n, powerOfTen(x.Exponent))
	size := n.BitLen()/8 + 1
	if x.Negative {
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

func fromTwosComplement(unscaled []byte) *big.Int {
	n := new(big.Int).SetBytes(unscaled)
	if len(unscaled) > 0 && signByte(unscaled[0]) != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
	}
	return n
}

func withinPrecision(unscaled []byte, precision int) bool {
	return len(unscaled) > 0 && fromTwosComplement(unscaled).CmpAbs(powerOfTen(int64(precision))) < 0
}
