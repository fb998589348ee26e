package ocf

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
)

const (
	// maxDecimalSize bounds a decimal's bytes and its scale.
	maxDecimalSize = 4096
	uuidSize       = 16
	secondsPerDay  = 24 * 60 * 60
	// ISO 8601 spells the years 0000 to 9999, whose first and last second these are.
	firstSecond, lastSecond = -62167219200, 253402300799
)

// A logical type is at most one of a clock, a decimal and a UUID.
type logical struct {
	clock         *clock
	decimal, uuid bool
	scale         int
}

// A clock spells a count of days, or of parts of a second.
type clock struct {
	kind kind
	// perSecond is 0 for days.
	perSecond int64
	layout    string
	timeOfDay bool
}

var clocks = map[string]*clock{
	"date":                   {intKind, 0, time.DateOnly, false},
	"time-millis":            {intKind, 1e3, "15:04:05.000", true},
	"time-micros":            {longKind, 1e6, "15:04:05.000000", true},
	"timestamp-millis":       {longKind, 1e3, "2006-01-02T15:04:05.000Z07:00", false},
	"timestamp-micros":       {longKind, 1e6, "2006-01-02T15:04:05.000000Z07:00", false},
	"timestamp-nanos":        {longKind, 1e9, "2006-01-02T15:04:05.000000000Z07:00", false},
	"local-timestamp-millis": {longKind, 1e3, "2006-01-02T15:04:05.000", false},
	"local-timestamp-micros": {longKind, 1e6, "2006-01-02T15:04:05.000000", false},
	"local-timestamp-nanos":  {longKind, 1e9, "2006-01-02T15:04:05.000000000", false},
}

// logicalOf ignores a logical type that is unknown or invalid, as the specification asks.
func logicalOf(n *node, schema jsonObject) (logical, error) {
	name, _ := schema["logicalType"].(string)
	if c := clocks[name]; c != nil && c.kind == n.kind {
		return logical{clock: c}, nil
	}
	if name != "decimal" || n.kind != bytesKind && n.kind != fixedKind {
		return logical{uuid: name == "uuid" && n.size == uuidSize}, nil
	}
	precision, _ := count(schema["precision"])
	scale, hasScale := count(schema["scale"])
	switch {
	case precision <= 0 || scale > precision || !hasScale && schema["scale"] != nil:
		return logical{}, nil
	case scale > maxDecimalSize:
		return logical{}, fmt.Errorf("a decimal's scale is more than %d", maxDecimalSize)
	}
	return logical{decimal: true, scale: int(scale)}, nil
}

// append keeps the number of a time that ISO 8601 cannot spell.
func (c *clock) append(dst []byte, ticks int64) []byte {
	seconds, nanoseconds := ticks*secondsPerDay, int64(0)
	if c.perSecond > 0 {
		seconds, nanoseconds = ticks/c.perSecond, ticks%c.perSecond*(1e9/c.perSecond)
	}
	if nanoseconds < 0 {
		seconds, nanoseconds = seconds-1, nanoseconds+1e9
	}
	if seconds < firstSecond || seconds > lastSecond || c.timeOfDay && (seconds < 0 || seconds >= secondsPerDay) {
		return strconv.AppendInt(dst, ticks, 10)
	}
	return append(time.Unix(seconds, nanoseconds).UTC().AppendFormat(append(dst, '"'), c.layout), '"')
}

// appendDecimal spells a big-endian two's complement number with every digit of its scale.
func appendDecimal(dst, unscaled []byte, scale int) []byte {
	var magnitude big.Int
	magnitude.SetBytes(unscaled)
	if len(unscaled) > 0 && unscaled[0] >= 0x80 {
		magnitude.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))), &magnitude)
		dst = append(dst, '-')
	}
	digits := magnitude.String()
	if scale == 0 {
		return append(dst, digits...)
	}
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	point := len(digits) - scale
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}

func appendUUID(dst, b []byte) []byte {
	return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
