package schema

import (
	"bytes"
	"math/bits"
	"strconv"

	"kfeed/internal/jsonscan"
)

// JavaNaN has the bits of the one NaN that Java writes. Go's differs in its last bit.
const JavaNaN = 0x7ff8000000000000

// A Number is Digits × 10^Exponent, kept as text so that nothing is rounded
// and 1e999999999 costs no more than its length.
type Number struct {
	// Digits has no zero at either end, and is empty for zero.
	Digits   []byte
	Exponent int64
	// Scale is the count of decimal places as it was written: 2 for 1.50.
	Scale int64
	// Power is what follows the e of a Scientific number.
	Power                int64
	Negative, Scientific bool
	// Padded is true of "007" and "+1", which may be codes rather than numbers.
	Padded bool
}

// ParseNumber reads JSON's numbers, and those of spreadsheets: +1, 007, .5 and 5.
// It keeps the digits in text, or in room if they fit.
func ParseNumber(text, room []byte) (x Number, ok bool) {
	sign, text := jsonscan.CutSign(text)
	whole, text := jsonscan.CutDigits(text)
	var fraction []byte
	if len(text) > 0 && text[0] == '.' {
		fraction, text = jsonscan.CutDigits(text[1:])
	}
	if x.Scientific = len(text) > 0; x.Scientific {
		if x.Power, ok = parsePower(text); !ok {
			return Number{}, false
		}
	}
	x.Negative, x.Padded = sign == '-', sign == '+' || len(whole) > 1 && whole[0] == '0'
	x.Scale = int64(len(fraction)) - x.Power
	digits := whole
	if len(fraction) > 0 {
		digits = append(append(room[:0], whole...), fraction...)
	}
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) > 0 {
		for x.Exponent = -x.Scale; digits[len(digits)-1] == '0'; x.Exponent++ {
			digits = digits[:len(digits)-1]
		}
	}
	x.Digits = digits
	return x, len(whole)+len(fraction) > 0
}

// parsePower stops counting at a size that no text's length can make up for.
func parsePower(text []byte) (power int64, ok bool) {
	sign, rest := jsonscan.CutSign(text[1:])
	digits, rest := jsonscan.CutDigits(rest)
	for _, digit := range digits {
		power = min(power*10+int64(digit-'0'), 1<<40)
	}
	if sign == '-' {
		power = -power
	}
	return power, text[0]|0x20 == 'e' && len(digits) > 0 && len(rest) == 0
}

// Width counts the digits before the point.
func (x *Number) Width() int64 { return int64(len(x.Digits)) + x.Exponent }

// Integer returns x in two's complement, if it is a whole number from -below to above.
func (x *Number) Integer(below, above uint64) (n uint64, ok bool) {
	if x.Exponent < 0 {
		return 0, false
	}
	for i := range x.Width() {
		var digit, carry uint64
		if i < int64(len(x.Digits)) {
			digit = uint64(x.Digits[i] - '0')
		}
		high, low := bits.Mul64(n, 10)
		if n, carry = bits.Add64(low, digit, 0); high|carry != 0 {
			return 0, false
		}
	}
	if x.Negative {
		return -n, n <= below
	}
	return n, n <= above
}

// Equals reports whether x is the size of f, as strconv prints it with these arguments.
func (x *Number) Equals(f float64, format byte, precision, size int) bool {
	var text, room [32]byte
	printed, _ := ParseNumber(strconv.AppendFloat(text[:0], f, format, precision, size), room[:])
	return bytes.Equal(x.Digits, printed.Digits) && x.Exponent == printed.Exponent
}
