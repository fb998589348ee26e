package protobuf

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A numeral is digits × 10^exponent. The digits neither start nor end with 0.
type numeral struct {
	negative bool
	digits   []byte
	exponent int64
}

// parseNumeral reads a number exactly, and keeps its digits in room if they fit.
func parseNumeral(text, room []byte) (d numeral, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		d.negative, text = text[0] == '-', text[1:]
	}
	digits, point := room[:0], false
	for i, c := range text {
		if c|0x20 == 'e' {
			power, err := strconv.ParseInt(string(text[i+1:]), 10, 32)
			if err != nil {
				return numeral{}, false
			}
			d.exponent += power
			break
		}
		switch {
		case c == '.' && !point:
			point = true
		case c-'0' > 9:
			return numeral{}, false
		case point:
			d.exponent--
			fallthrough
		default:
			digits = append(digits, c)
		}
	}
	significant := bytes.TrimRight(digits, "0")
	d.exponent += int64(len(digits) - len(significant))
	if d.digits = bytes.TrimLeft(significant, "0"); len(d.digits) == 0 {
		d.exponent = 0
	}
	return d, len(digits) > 0
}

// An integerRange runs from -below to above.
type integerRange struct{ below, above uint64 }

func rangeOf(kind protoreflect.Kind) integerRange {
	switch kind {
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return integerRange{0, math.MaxUint32}
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return integerRange{0, math.MaxUint64}
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return integerRange{1 << 31, math.MaxInt32}
	default:
		return integerRange{1 << 63, math.MaxInt64}
	}
}

func (r integerRange) describe(kind protoreflect.Kind) string {
	return fmt.Sprintf("a whole number from %d to %d (%s)", int64(-r.below), r.above, kind)
}

// parse returns a whole number within the range, in two's complement.
func (r integerRange) parse(text []byte) (n uint64, ok bool) {
	var room [32]byte
	d, ok := parseNumeral(text, room[:])
	if !ok || d.exponent < 0 {
		return 0, false
	}
	for i := range int64(len(d.digits)) + d.exponent {
		var digit, carry uint64
		if i < int64(len(d.digits)) {
			digit = uint64(d.digits[i] - '0')
		}
		high, low := bits.Mul64(n, 10)
		if n, carry = bits.Add64(low, digit, 0); high|carry != 0 {
			return 0, false
		}
	}
	if d.negative {
		return -n, n <= r.below
	}
	return n, n <= r.above
}

// A fit is how well a float holds what was written.
type fit uint8

const (
	exact fit = iota
	rounded
	notANumber
)

// parseFloat calls a float exact if printing it gives back every digit written:
// 0.1 is, and 16777217 in 32 bits is not.
func parseFloat(text []byte, size int) (float64, fit) {
	switch string(text) {
	case "NaN":
		return math.Float64frombits(0x7ff8 << 48), exact // Java's, which Go's is not
	case "Infinity":
		return math.Inf(1), exact
	case "-Infinity":
		return math.Inf(-1), exact
	}
	var writtenRoom, printedRoom, heldRoom [32]byte
	written, ok := parseNumeral(text, writtenRoom[:])
	if !ok {
		return 0, notANumber
	}
	n, err := strconv.ParseFloat(string(text), size)
	if err != nil {
		return n, rounded
	}
	for _, precision := range [...]int{-1, len(written.digits) - 1} {
		held, _ := parseNumeral(strconv.AppendFloat(printedRoom[:0], n, 'e', precision, size), heldRoom[:])
		if held.exponent == written.exponent && bytes.Equal(held.digits, written.digits) {
			return n, exact
		}
	}
	return n, rounded
}
