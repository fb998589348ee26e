package extract

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"kfeed/internal/record"
)

// ParseHeader reads name=value. A bare name has a null value.
func ParseHeader(text string) (record.Header, error) {
	name, value, hasValue := strings.Cut(text, "=")
	switch {
	case name == "":
		return record.Header{}, errors.New("the header has no name")
	case !utf8.ValidString(name):
		return record.Header{}, errors.New("a header's name must be UTF-8")
	case !hasValue:
		return record.Header{Key: []byte(name)}, nil
	}
	return record.Header{Key: []byte(name), Value: []byte(value)}, nil
}

// ParseTimestamp reads Unix milliseconds or RFC 3339, and returns milliseconds.
func ParseTimestamp(text string) (int64, error) {
	// RFC 3339 allows lower case, and a space for the T; Go's layout does not.
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	millis, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		t, err := time.Parse(time.RFC3339, text)
		if err != nil {
			if _, err := time.Parse(time.RFC3339, text+"Z"); err == nil {
				return 0, errors.New("the time has no zone")
			}
			return 0, errors.New("it is neither Unix milliseconds nor an RFC 3339 time")
		}
		millis = t.UnixMilli()
	}
	if millis < 0 {
		return 0, errors.New("a record's time cannot be before 1970")
	}
	return millis, nil
}

// ParseSeparator reads a delimiter or key separator: text with Go's backslash
// escapes, and \0 for NUL.
func ParseSeparator(text string) ([]byte, error) {
	if text == "" {
		return nil, errors.New("it is empty")
	}
	var separator []byte
	for text != "" {
		if text[0] != '\\' {
			separator, text = append(separator, text[0]), text[1:]
			continue
		}
		r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case err == nil && multibyte:
			separator, text = utf8.AppendRune(separator, r), rest
		case err == nil:
			separator, text = append(separator, byte(r)), rest
		case strings.HasPrefix(text, `\0`):
			separator, text = append(separator, 0), text[2:]
		default:
			return nil, errors.New("a backslash starts no known escape")
		}
	}
	return separator, nil
}
