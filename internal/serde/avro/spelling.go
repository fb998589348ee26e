package avro

// These spell values as a container file's are, for other inputs that have Avro's types.

// AppendBytes spells bytes or a fixed.
func AppendBytes(dst, b []byte) []byte { return formatCodePoints(dst, b) }

// AppendDecimal spells a big-endian two's complement number.
func AppendDecimal(dst, unscaled []byte, scale int) []byte {
	return formatDecimal(dst, unscaled, scale)
}

// AppendDuration spells the twelve bytes of a duration.
func AppendDuration(dst, b []byte) []byte { return formatDuration(dst, b) }

// TimeSpeller returns what spells the counts of a logical type such as date or timestamp-micros.
func TimeSpeller(logicalType string) func(dst []byte, count int64) []byte {
	t := timeTypes[logicalType]
	n := &node{kind: t.kind, meaning: t.meaning, unit: t.unit, layout: t.layout}
	return func(dst []byte, count int64) []byte { return formatTime(dst, n, count) }
}
