package avro

import (
	"bytes"
	"math"
	"strconv"

	"kfeed/internal/jsonscan"
)

const (
	notANumber reason = "is not a number"
	notWhole   reason = "is not a whole number"
)

// A number is digits × 10^exponent, kept as text so that nothing is rounded
// and 1e999999999 costs no more than its length.
type number struct {
	negative bool
	// digits has no zero at either end, and is empty for zero.
	digits   []byte
	exponent int64
	// scale is the count of decimal places as it was written: 2 for 1.50.
	scale      int64
	scientific bool
	// padded is true of "007" and "+1", which may be codes rather than numbers.
	padded bool
}

// parse reads JSON's numbers, and those of spreadsheets: +1, 007, .5 and 5.
// It keeps the digits in scratch.
func (x *number) parse(text []byte, scratch *[]byte) bool {
	sign, text := jsonscan.CutSign(text)
	whole, text := jsonscan.CutDigits(text)
	var fraction []byte
	if len(text) > 0 && text[0] == '.' {
		fraction, text = jsonscan.CutDigits(text[1:])
	}
	*x = number{negative: sign == '-', scale: int64(len(fraction)), padded: sign == '+' || len(whole) > 1 && whole[0] == '0'}
	if x.scientific = len(text) > 0; x.scientific {
		exponent, ok := parseExponent(text)
		if !ok {
			return false
		}
		x.scale -= exponent
	}
	digits := whole
	if len(fraction) > 0 {
		*scratch = append(append((*scratch)[:0], whole...), fraction...)
		digits = *scratch
	}
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) > 0 {
		for x.exponent = -x.scale; digits[len(digits)-1] == '0'; x.exponent++ {
			digits = digits[:len(digits)-1]
		}
	}
	x.digits = digits
	return len(whole)+len(fraction) > 0
}

// parseExponent stops counting at a size that no text's length can make up for.
func parseExponent(text []byte) (exponent int64, ok bool) {
	sign, rest := jsonscan.CutSign(text[1:])
	digits, rest := jsonscan.CutDigits(rest)
	for _, digit := range digits {
		exponent = min(exponent*10+int64(digit-'0'), 1<<40)
	}
	if sign == '-' {
		exponent = -exponent
	}
	return exponent, text[0]|0x20 == 'e' && len(digits) > 0 && len(rest) == 0
}

// width counts the digits before the point.
func (x *number) width() int64 { return int64(len(x.digits)) + x.exponent }

func (x *number) integer(k kind) (int64, reason) {
	const longestLong = 19
	switch {
	case len(x.digits) == 0:
		return 0, fits
	case x.exponent < 0:
		return 0, notWhole
	case x.width() > longestLong:
		return 0, outOfRange
	}
	var size uint64
	for _, digit := range x.digits {
		size = size*10 + uint64(digit-'0')
	}
	for range x.exponent {
		size *= 10
	}
	most := uint64(math.MaxInt64)
	if k == intKind {
		most = math.MaxInt32
	}
	switch {
	case x.negative && size <= most+1:
		return int64(-size), fits
	case size <= most:
		return int64(size), fits
	}
	return 0, outOfRange
}

// equals reports whether x is the size of f, as printed with a precision of strconv's.
func (x *number) equals(f float64, format byte, precision, bits int) bool {
	var printed number
	var scratch []byte
	printed.parse(strconv.AppendFloat(nil, f, format, precision, bits), &scratch)
	return bytes.Equal(x.digits, printed.digits) && x.exponent == printed.exponent
}

func (e *encoder) number(dst []byte, n *node, text []byte) ([]byte, reason) {
	var x number
	if !x.parse(text, &e.digits) {
		return dst, notANumber
	}
	if x.padded {
		e.loss += respelt
	}
	switch n.kind {
	case intKind, longKind:
		whole, why := x.integer(n.kind)
		return e.appendLong(dst, whole), why
	case floatKind, doubleKind:
		return e.real(dst, n, &x, text)
	}
	return e.decimal(dst, n, &x)
}

func (e *encoder) real(dst []byte, n *node, x *number, text []byte) ([]byte, reason) {
	// Any number of so many digits comes back from the type as it went in.
	bits, safeDigits := 64, 15
	if n.kind == floatKind {
		bits, safeDigits = 32, 6
	}
	f, err := strconv.ParseFloat(string(text), bits)
	switch {
	case err != nil:
		return dst, outOfRange
	case f == 0 && len(x.digits) > 0:
		return dst, "is so small that it would become 0"
	case x.exponent >= 0 && x.width() > int64(safeDigits) && !x.scientific && !holdsWhole(f, x, bits):
		return dst, "would become another whole number"
	}
	if e.trials > 0 {
		if wide, _ := strconv.ParseFloat(string(text), 64); wide != f {
			e.loss += narrowed
		} else if len(x.digits) > safeDigits && !x.equals(f, 'e', -1, 64) {
			e.loss += respelt
		}
	}
	return e.appendReal(dst, n, f), fits
}

// holdsWhole allows, past the range of integer types, the way that f is usually printed.
func holdsWhole(f float64, x *number, bits int) bool {
	return x.equals(f, 'f', 0, bits) || math.Abs(f) > math.MaxUint64 && x.equals(f, 'e', -1, bits)
}

func (e *encoder) appendReal(dst []byte, n *node, f float64) []byte {
	if n.kind == floatKind {
		return e.appendFloat(dst, float32(f))
	}
	return e.appendDouble(dst, f)
}

// javaNaN is the one NaN that Java writes. Go's differs in its last bit.
const javaNaN = 0x7ff8000000000000

func nonFinite(text []byte) (_ float64, ok bool) {
	sign, word := jsonscan.CutSign(text)
	switch {
	case bytes.EqualFold(text, []byte("NaN")):
		return math.Float64frombits(javaNaN), true
	case !bytes.EqualFold(word, []byte("Infinity")) && !bytes.EqualFold(word, []byte("Inf")):
		return 0, false
	case sign == '-':
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}
