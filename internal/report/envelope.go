package report

import (
	"encoding/base64"
	"unicode/utf8"

	"kfeed/internal/record"
)

// AppendMember writes bytes as a member of an envelope: as text where they are text,
// and else in base64.
func AppendMember(dst []byte, name string, value []byte) []byte {
	if !utf8.Valid(value) {
		return AppendBase64Member(dst, name, value)
	}
	dst = append(append(append(dst, '"'), name...), `":`...)
	if value == nil {
		return append(dst, "null"...)
	}
	return appendString(dst, string(value))
}

// AppendBase64Member writes bytes that are not null in base64, whatever they are.
func AppendBase64Member(dst []byte, name string, value []byte) []byte {
	dst = append(append(append(dst, '"'), name...), `_base64":"`...)
	return append(base64.StdEncoding.AppendEncode(dst, value), '"')
}

// AppendHeaders writes an envelope's headers as a list, which keeps their order and
// their repeats.
func AppendHeaders(dst []byte, headers []record.Header, appendMember func(dst []byte, name string, value []byte) []byte) []byte {
	dst = append(dst, `"headers":[`...)
	for i, h := range headers {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendMember(append(dst, '{'), "key", h.Key)
		dst = append(appendMember(append(dst, ','), "value", h.Value), '}')
	}
	return append(dst, ']')
}
