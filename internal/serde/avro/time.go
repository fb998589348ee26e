package avro

import (
	"bytes"
	"math"
	"regexp"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
	"kfeed/internal/timestamp"
)

// A clock reads times that are not counts of the schema's own unit.
type clock struct {
	timestamp.Reader
	// unit is that of --time-format, if it names one.
	unit       time.Duration
	hasPattern bool
}

func newClock(reader timestamp.Reader) *clock {
	c := &clock{Reader: reader}
	if reader.Format == (timestamp.Format{}) {
		return c
	}
	if one, err := reader.Time([]byte("1")); err == nil && reader.Format.Zoned() {
		c.unit = time.Duration(one.UnixNano())
	}
	c.hasPattern = c.unit == 0
	return c
}

// readsNumbers reports whether --time-format decides what a number means for a
// type. With a pattern it must: 20241341 is a bad %Y%m%d, not a count of days.
func (c *clock) readsNumbers(n *node) bool {
	return n.meaning != timeOfDay && (c.hasPattern || c.unit != 0 && n.meaning != date)
}

const (
	tooPrecise reason = "is more precise than the type"
	// firstDay and lastDay bound the years 1 to 9999.
	firstDay, lastDay = -719162, 2932896
)

var (
	errTooPrecise = problem.New(problem.Input, "%s", tooPrecise).WithHint("round the time, or use a finer type in the schema")
	errOutOfRange = problem.New(problem.Input, "%s", outOfRange)
	errHasZone    = problem.New(problem.Input, "has a zone, which would be lost").WithHint("leave out the zone, or use a timestamp that is not local in the schema")
	errNotAClock  = problem.New(problem.Input, "is not a time of day").WithHint("write it as 09:30:00 or 09:30:00.250")
)

// time encodes a date or time, whose JSON is raw, from its text.
func (e *encoder) time(dst []byte, n *node, raw, text []byte) ([]byte, *fault) {
	var room [40]byte
	if mark := e.strings.DecimalMark(); mark != 0 && raw[0] == '"' && !e.clock.hasPattern {
		plain, ok := mark.Plain(nil, text)
		if ok && timestamp.IsNumber(plain) {
			text = plain
		} else if timestamp.IsNumber(text) {
			return dst, misfit(n, raw, notANumber)
		}
	}
	x, isNumber := schema.ParseNumber(text, room[:])
	if isNumber && (e.dialect != plainJSON || !e.clock.readsNumbers(n)) {
		count, why := integer(&x, n.kind)
		if why == fits && e.dialect == plainJSON {
			why = plausible(n, count)
		}
		if why == fits && raw[0] == '"' && e.strings == schema.Literal {
			e.loss += respelt
		}
		if why == fits && e.warn != nil && e.strings != schema.Literal && n.meaning != timeOfDay && timestamp.MayBeSerial(text) {
			e.warnOfSerial(n, raw, count)
		}
		return appendLong(dst, count), misfit(n, raw, why)
	}
	count, err := e.clock.count(n, text, isNumber)
	if err != nil {
		return dst, &fault{found: raw, want: n, why: err.Message, hint: err.Hint}
	}
	return appendLong(dst, count), nil
}

func plausible(n *node, count int64) reason {
	switch {
	case n.meaning == date && (count < firstDay || count > lastDay):
		return "as a count of days is outside the years 1 to 9999 (for 20240131, give --time-format %Y%m%d)"
	case n.meaning == timeOfDay && (count < 0 || count >= int64(day/n.unit)):
		return "is not within a day"
	}
	return fits
}

func (c *clock) count(n *node, text []byte, isNumber bool) (int64, *problem.Error) {
	t, err := c.read(n, text, isNumber)
	switch {
	case err != nil:
		return 0, err
	case n.meaning == date:
		return t.Unix() / int64(day/time.Second), nil
	case t.Nanosecond()%int(n.unit) != 0:
		return 0, errTooPrecise
	case n.unit == time.Nanosecond && (t.Before(time.Unix(0, math.MinInt64)) || t.After(time.Unix(0, math.MaxInt64))):
		return 0, errOutOfRange
	}
	return t.Unix()*int64(time.Second/n.unit) + int64(t.Nanosecond())/int64(n.unit), nil
}

// read tries --time-format and then ISO 8601, as one record may have both.
func (c *clock) read(n *node, text []byte, isNumber bool) (time.Time, *problem.Error) {
	iso := timestamp.Reader{Zone: c.Zone, Labelled: c.Labelled}
	switch {
	case n.meaning == timeOfDay:
		return readTimeOfDay(text)
	case isNumber && c.unit != 0:
		return c.Time(text)
	case !c.hasPattern:
		return readAs(n.meaning, iso, text)
	}
	t, err := readAs(n.meaning, c.Reader, text)
	if err != nil && !isNumber {
		if t, isoErr := readAs(n.meaning, iso, text); isoErr == nil {
			return t, nil
		}
	}
	return t, err
}

func readAs(m meaning, reader timestamp.Reader, text []byte) (time.Time, *problem.Error) {
	switch m {
	case date:
		return reader.Date(text)
	case localInstant:
		// Only a time that names its zone can be read without one.
		reader.Zone = nil
		if _, err := reader.Time(text); err == nil {
			return time.Time{}, errHasZone
		}
		reader.Zone = time.UTC
	}
	return reader.Time(text)
}

// pastNanoseconds finds the digits that time.Parse drops.
var pastNanoseconds = regexp.MustCompile(`[.,]\d{9}0*[1-9]`)

// readTimeOfDay returns that time on the first day of 1970.
func readTimeOfDay(text []byte) (time.Time, *problem.Error) {
	upper := string(bytes.ToUpper(text))
	for _, layout := range [...]string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"} {
		if t, err := time.Parse(layout, upper); err == nil {
			if pastNanoseconds.MatchString(upper) {
				return time.Time{}, errTooPrecise
			}
			return t.AddDate(1970, 0, 0), nil
		}
	}
	return time.Time{}, errNotAClock
}
