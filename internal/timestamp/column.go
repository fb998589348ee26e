package timestamp

import (
	"bytes"
	"strings"
	"time"

	"kfeed/internal/problem"
)

// CutColumn splits COLUMN=FORMAT. An equals sign after a directive belongs to a pattern.
func CutColumn(text string) (column, format string, found bool) {
	literal, _, _ := strings.Cut(text, "%")
	at := strings.LastIndexByte(literal, '=')
	if at < 1 {
		return "", text, false
	}
	return text[:at], text[at+1:], true
}

// labels reports whether text starts as a pattern such as dt=%F does.
func (f Format) labels(text []byte) bool {
	if f.pattern == "" {
		return false
	}
	label, _, found := CutColumn(f.pattern)
	return found && bytes.HasPrefix(text, []byte(label+"="))
}

// AppendISO respells a time in ISO 8601, which it may be in already. It stays a date if
// its format has no time of day, and has an offset if it names one or the Reader has a Zone.
func (r Reader) AppendISO(dst, text []byte) ([]byte, *problem.Error) {
	text = bytes.TrimSpace(text)
	isNumber := IsNumber(text)
	if r.Format.unit != 0 && isNumber {
		t, err := readUnix(text, r.Format.unit)
		return t.AppendFormat(dst, time.RFC3339Nano), err
	}
	w, err := r.written(text)
	isDate := !r.Format.hasClock && !w.zoned && w.clock.Equal(w.clock.Truncate(24*time.Hour))
	if r.Format.unit != 0 && err != nil {
		return dst, errNotANumber
	}
	if err != nil {
		var isoErr *problem.Error
		if w, isoErr = readISO(text); isoErr != nil || isNumber {
			return dst, err
		}
		isDate = len(text) <= len(time.DateOnly)
	}
	switch {
	case isDate:
		return w.clock.AppendFormat(dst, time.DateOnly), nil
	case w.zoned:
		return appendInstant(dst, w.clock.Add(-time.Duration(w.offset)*time.Second).In(time.FixedZone("", w.offset))), nil
	case r.Zone == nil:
		return w.clock.AppendFormat(dst, "2006-01-02T15:04:05.999999999"), nil
	}
	t, err := place(w.clock, r.Zone)
	return appendInstant(dst, t.In(r.Zone)), err
}

// appendInstant turns to UTC for an offset with seconds, which RFC 3339 cannot write.
func appendInstant(dst []byte, t time.Time) []byte {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC()
	}
	return t.AppendFormat(dst, time.RFC3339Nano)
}

// MisreadsISO reports whether the format takes ISO 8601 for another time, as %Y-%d-%m does.
func (f Format) MisreadsISO() bool {
	for _, sample := range []string{"2024-03-04", "2024-03-04T05:06:07", "2024-03-04T05:06:07Z"} {
		iso, _ := readISO([]byte(sample))
		if w, err := (Reader{Format: f}).written([]byte(sample)); err == nil && !w.clock.Equal(iso.clock) {
			return true
		}
	}
	return false
}
