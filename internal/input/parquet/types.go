package parquet

import (
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"kfeed/internal/problem"
	"kfeed/internal/serde/avro"
)

const maxPrecision = 1000

// A leafType is what a column's values mean.
type leafType struct {
	spell speller
	// avro is the type that takes what spell writes.
	avro avroType
	// width is the size of each value, or 0 if they differ.
	width int
}

// An avroType is a primitive or logical type of Avro.
type avroType struct {
	name, logical    string
	precision, scale int32
}

var (
	avroNull     = avroType{name: "null"}
	avroInt      = avroType{name: "int"}
	avroLong     = avroType{name: "long"}
	avroString   = avroType{name: "string"}
	avroBytes    = avroType{name: "bytes"}
	avroDuration = avroType{name: "fixed", logical: "duration"}
)

func (t avroType) String() string {
	switch {
	case t.precision > 0:
		return fmt.Sprintf("decimal(%d,%d)", t.precision, t.scale)
	case t.logical != "":
		return t.logical
	}
	return t.name
}

var physicalTypes = map[format.Type]leafType{
	format.Boolean:           {spellBoolean, avroType{name: "boolean"}, 1},
	format.Int32:             {spellSigned, avroInt, 4},
	format.Int64:             {spellSigned, avroLong, 8},
	format.Int96:             {spellInt96, avroType{name: "long", logical: "local-timestamp-micros"}, 12},
	format.Float:             {spellFloat, avroType{name: "float"}, 4},
	format.Double:            {spellDouble, avroType{name: "double"}, 8},
	format.ByteArray:         {spellBytes, avroBytes, 0},
	format.FixedLenByteArray: {spellBytes, avroBytes, 0},
}

// leafTypeOf goes by the physical type where the logical one is unknown or does not fit it.
func leafTypeOf(e *format.SchemaElement) (leafType, *problem.Error) {
	t, known := physicalTypes[e.Type.V]
	isFixed, isArray := e.Type.V == format.FixedLenByteArray, e.Type.V == format.ByteArray
	isInt32, isInt64 := e.Type.V == format.Int32, e.Type.V == format.Int64
	if isFixed {
		t.width = int(e.TypeLength.V)
	}
	if !known || isFixed && t.width <= 0 {
		return t, damaged("its type is unknown, or has no size")
	}
	means := func(fits bool, spell speller, as avroType) {
		if fits {
			t.spell, t.avro = spell, as
		}
	}
	meansTime := func(fits bool, logical string) {
		means(fits, spellCount(avro.TimeSpeller(logical)), avroType{name: t.avro.name, logical: logical})
	}
	switch logical := logicalTypeOf(e).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		means(isArray || isFixed, spellString, avroString)
	case *format.NullType:
		means(true, spellNull, avroNull)
	case *format.UUIDType:
		means(isFixed && t.width == 16, spellUUID, avroType{name: "string", logical: "uuid"})
	case *format.Float16Type:
		means(isFixed && t.width == 2, spellFloat16, avroType{name: "float"})
	case *format.IntType:
		means(!logical.IsSigned && isInt32 && logical.BitWidth == 32, spellUnsigned, avroLong)
		means(!logical.IsSigned && isInt64, spellUnsigned, avroType{"bytes", "decimal", 20, 0})
	case *format.DecimalType:
		if logical.Scale < 0 || logical.Precision < max(logical.Scale, 1) || logical.Precision > maxPrecision {
			return t, unsupported("a decimal of precision %d and scale %d", logical.Precision, logical.Scale)
		}
		as := avroType{"bytes", "decimal", logical.Precision, logical.Scale}
		means(isInt32 || isInt64, spellIntegerDecimal(int(logical.Scale)), as)
		means(isArray || isFixed, spellBinaryDecimal(int(logical.Scale)), as)
	case *format.DateType:
		meansTime(isInt32, "date")
	case *format.TimeType:
		unit := unitName(logical.Unit)
		meansTime(isInt32 && unit == "millis" || isInt64 && unit == "micros", "time-"+unit)
		means(isInt64 && unit == "nanos", spellCount(appendNanosOfDay), avroString) // Avro has no such type
	case *format.TimestampType:
		unit := unitName(logical.Unit)
		meansTime(isInt64 && unit != "" && logical.IsAdjustedToUTC, "timestamp-"+unit)
		meansTime(isInt64 && unit != "" && !logical.IsAdjustedToUTC, "local-timestamp-"+unit)
	case nil:
		means(isFixed && t.width == 12 && e.ConvertedType.V == deprecated.Interval, spellInterval, avroDuration)
	}
	return t, nil
}

func unitName(unit format.TimeUnit) string {
	if unit.Value == nil {
		return ""
	}
	return map[time.Duration]string{time.Millisecond: "millis", time.Microsecond: "micros", time.Nanosecond: "nanos"}[unit.Value.Duration()]
}

// logicalTypeOf translates the converted types of older writers.
func logicalTypeOf(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch e.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint32:
		return &format.IntType{BitWidth: 32}
	case deprecated.Uint64:
		return &format.IntType{BitWidth: 64}
	}
	return nil
}
