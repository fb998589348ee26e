package report

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// appendDecimal is strconv.AppendInt, which would be most of a receipt's cost.
// It finds up to eight digits at once, each in one byte of a word.
func appendDecimal(dst []byte, n int64) []byte {
	if uint64(n) < 10 {
		return append(dst, '0'+byte(n))
	}
	if uint64(n) >= 1e8 {
		return strconv.AppendInt(dst, n, 10)
	}
	// Each step splits every lane in two, dividing by a multiply and a shift.
	fours := uint64(n)/1e4 | uint64(n)%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f_0000007f
	pairs := hundreds | (fours-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f_000f_000f_000f
	digits := tens | (pairs-10*tens)<<8

	leadingZeros := bits.TrailingZeros64(digits|1<<56) / 8
	text := (digits | 0x30303030_30303030) >> (8 * leadingZeros)
	return binary.LittleEndian.AppendUint64(dst, text)[:len(dst)+8-leadingZeros]
}
