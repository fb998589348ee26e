package extract

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/timestamp"
)

// ParseHeader reads name=value. A bare name has a null value.
func ParseHeader(text string) (Header, error) {
	name, value, hasValue := strings.Cut(text, "=")
	switch {
	case name == "":
		return Header{}, errors.New("the header has no name")
	case !utf8.ValidString(name):
		return Header{}, errors.New("a header's name must be UTF-8")
	case !hasValue:
		return Header{Header: record.Header{Key: []byte(name)}}, nil
	}
	return Header{Header: record.Header{Key: []byte(name), Value: []byte(value)}}, nil
}

// ParseHeaderField reads name=path. A bare path is also the name.
func ParseHeaderField(text string) (Header, error) {
	header, err := ParseHeader(text)
	if err != nil {
		return Header{}, err
	}
	if header.Value == nil {
		header.Value = header.Key
	}
	if len(header.Value) == 0 {
		return Header{}, errors.New("the path is empty")
	}
	return Header{Header: record.Header{Key: header.Key}, Field: string(header.Value)}, nil
}

// ParseTimestamp reads a typed time as Unix milliseconds. Unlike a field's, its
// number needs no format, however small it is.
func ParseTimestamp(text string, times timestamp.Reader) (int64, *problem.Error) {
	if times.Format == (timestamp.Format{}) && timestamp.IsNumber([]byte(text)) {
		times.Format = timestamp.UnixMillis
	}
	return readMillis([]byte(text), times)
}

// ParseTime is ParseTimestamp for a number that must be plainly milliseconds, or have a format.
func ParseTime(text string, times timestamp.Reader) (int64, *problem.Error) {
	return readMillis([]byte(text), times)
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
