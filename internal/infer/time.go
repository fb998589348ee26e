package infer

import (
	"bytes"
	"math/bits"
	"time"

	"kfeed/internal/avsc"
	"kfeed/internal/serde/avro"
	"kfeed/internal/serde/schema"
	"kfeed/internal/timestamp"
)

// timeTypes are in the order of preference.
var timeTypes = [...]*avsc.Type{
	avsc.Logical("int", "date"),
	avsc.Logical("long", "timestamp-millis"), avsc.Logical("long", "timestamp-micros"), avsc.Logical("long", "timestamp-nanos"),
	avsc.Logical("long", "local-timestamp-millis"), avsc.Logical("long", "local-timestamp-micros"), avsc.Logical("long", "local-timestamp-nanos"),
}

// A timeSet has a bit for each of timeTypes.
type timeSet uint8

const (
	dates timeSet = 1 << iota
	millis
	micros
	nanos
	localMillis
	localMicros
	localNanos

	allTimes   timeSet = 1<<len(timeTypes) - 1
	timestamps         = allTimes &^ dates
)

func (s timeSet) first() *avsc.Type { return timeTypes[bits.TrailingZeros8(uint8(s))] }

// An isoTime is how a date or time is written.
type isoTime struct {
	hasClock, hasOffset bool
	// places counts the digits of a second's fraction.
	places int
}

// parseISO is stricter than the encoder, which also takes what may be a version or a
// code, such as 2024.1.5. Whether the time is on the calendar is left to the encoder.
func parseISO(text []byte) (t isoTime, ok bool) {
	// take passes over the first of the layouts that fits, in which 9 is any digit.
	take := func(layouts ...string) bool {
		for _, layout := range layouts {
			i := 0
			for i < min(len(layout), len(text)) && (text[i] == layout[i] || layout[i] == '9' && text[i]-'0' <= 9) {
				i++
			}
			if i == len(layout) {
				text = text[i:]
				return true
			}
		}
		return false
	}
	if !take("9999-99-99", "9999/99/99") {
		return t, false
	}
	if t.hasClock = take("T99:99", " 99:99"); t.hasClock {
		if take(":99") && take(".") {
			for take("9") {
				t.places++
			}
		}
		t.hasOffset = bytes.ContainsAny(text, "123456789")
		if take("+99", "-99", " +99", " -99") {
			take(":99", "99")
		} else {
			take("Z", " UTC")
		}
	}
	return t, len(text) == 0
}

// A clock asks the encoder itself which types take a time, so that the two cannot disagree.
type clock struct {
	reader   timestamp.Reader
	encoders [len(timeTypes)]schema.Encoder
	encoded  []byte
}

func newClock(options schema.Options) clock {
	c := clock{reader: options.Times}
	options.Warn = nil // its trials are no records
	for i, t := range timeTypes {
		codec, _ := avro.Compile(schema.Source{Text: t.String()}, options) // the types are constants
		c.encoders[i] = codec.NewEncoder()
	}
	return c
}

// holding returns those of the candidates that hold a string.
func (c *clock) holding(candidates timeSet, quoted []byte, strings schema.Strings) timeSet {
	for i, encoder := range c.encoders {
		if bit := timeSet(1) << i; candidates&bit != 0 {
			encoded, err := encoder.Append(c.encoded[:0], quoted, strings)
			if c.encoded = encoded; err != nil {
				candidates &^= bit
			}
		}
	}
	return candidates
}

// spelling returns the types that text may be of.
func (c *clock) spelling(text []byte) (_ timeSet, hasOffset bool) {
	if c.fitsPattern(text) {
		if c.reader.Format.HasClock() {
			return timestamps, false
		}
		return allTimes, false
	}
	written, ok := parseISO(text)
	switch {
	case !ok:
		return 0, false
	case !written.hasClock:
		return allTimes, false
	}
	types := timestamps
	if written.places > 3 {
		types &^= millis | localMillis
	}
	if written.places > 6 {
		types &^= micros | localMicros
	}
	return types, written.hasOffset
}

func (c *clock) fitsPattern(text []byte) bool {
	// A pattern reads the number 202411 as a date too.
	if !c.reader.Format.IsPattern() || timestamp.IsNumber(text) && len(text) < len("20240131") {
		return false
	}
	_, err := timestamp.Reader{Format: c.reader.Format, Zone: time.UTC}.Time(text)
	return err == nil
}
