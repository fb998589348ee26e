package avro

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// formatTime keeps the number of a time that ISO 8601 cannot spell.
func formatTime(dst []byte, n *node, count int64) []byte {
	const secondsPerDay = int64(day / time.Second)
	// These are the first and the last second of the years 0000 to 9999.
	const firstSecond, lastSecond = -62167219200, 253402300799
	var t time.Time
	switch n.unit {
	case day:
		t = time.Unix(count*secondsPerDay, 0)
	case time.Millisecond:
		t = time.UnixMilli(count)
	case time.Microsecond:
		t = time.UnixMicro(count)
	case time.Nanosecond:
		t = time.Unix(0, count)
	}
	if seconds := t.Unix(); seconds < firstSecond || seconds > lastSecond || n.meaning == timeOfDay && (seconds < 0 || seconds >= secondsPerDay) {
		return strconv.AppendInt(dst, count, 10)
	}
	return append(t.UTC().AppendFormat(append(dst, '"'), n.layout), '"')
}

// formatDecimal spells a big-endian two's complement number with every digit of its scale.
func formatDecimal(dst, unscaled []byte, scale int) []byte {
	digits, negative := strings.CutPrefix(fromTwosComplement(unscaled).String(), "-")
	if negative {
		dst = append(dst, '-')
	}
	if scale == 0 {
		return append(dst, digits...)
	}
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	point := len(digits) - scale
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}

// formatCodePoints spells each byte as the character of that number.
func formatCodePoints(dst, b []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, c := range b {
		switch {
		case c < ' ' || c >= 0x7f && c < 0xa0:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		default:
			dst = utf8.AppendRune(dst, rune(c))
		}
	}
	return append(dst, '"')
}
