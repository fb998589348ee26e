package avro

import (
	"math"
	"time"

	"kfeed/internal/problem"
)

const (
	uuidSize     = 16
	durationSize = 12
	day          = 24 * time.Hour
)

var timeTypes = map[string]struct {
	kind    kind
	meaning meaning
	unit    time.Duration
}{
	"date":                   {intKind, date, day},
	"time-millis":            {intKind, timeOfDay, time.Millisecond},
	"time-micros":            {longKind, timeOfDay, time.Microsecond},
	"timestamp-millis":       {longKind, instant, time.Millisecond},
	"timestamp-micros":       {longKind, instant, time.Microsecond},
	"timestamp-nanos":        {longKind, instant, time.Nanosecond},
	"local-timestamp-millis": {longKind, localInstant, time.Millisecond},
	"local-timestamp-micros": {longKind, localInstant, time.Microsecond},
	"local-timestamp-nanos":  {longKind, localInstant, time.Nanosecond},
}

// logicalType ignores one that is unknown or on the wrong type, as the
// specification says.
func (p *parser) logicalType(n *node, r ref, s scope) *problem.Error {
	attribute := p.attribute(r, "logicalType")
	if attribute == 0 {
		return nil
	}
	n.logicalName = p.text(attribute)
	switch t, isTime := timeTypes[n.logicalName]; {
	case isTime && n.kind == t.kind:
		n.meaning, n.unit = t.meaning, t.unit
	case n.logicalName == "uuid" && (n.kind == stringKind || n.size == uuidSize):
		n.meaning = uuid
	case n.logicalName == "duration" && n.size == durationSize:
		n.meaning = duration
	case n.logicalName == "big-decimal" && n.kind == bytesKind:
		n.meaning, n.precision = bigDecimal, maxPrecision
	case n.logicalName == "decimal" && (n.kind == bytesKind || n.kind == fixedKind):
		return p.decimal(n, r, s)
	}
	return nil
}

// decimal refuses a bad one, where the specification would ignore it: "12.34"
// would then be written as five characters.
func (p *parser) decimal(n *node, r ref, s scope) (err *problem.Error) {
	n.meaning = decimal
	if n.precision, err = p.needCount(r, "precision", 1, maxPrecision, s); err != nil {
		return err
	}
	if held := max(int(float64(8*n.size-1)*math.Log10(2)), 0); n.kind == fixedKind && n.precision > held {
		return s.bad("a fixed of %d bytes holds %d digits, and the precision is %d", n.size, held, n.precision)
	}
	if p.attribute(r, "scale") != 0 {
		n.scale, err = p.needCount(r, "scale", 0, n.precision, s)
	}
	return err
}
