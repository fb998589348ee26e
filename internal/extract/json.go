package extract

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/problem"
)

// A jsonChecker accepts what RFC 8259 does, nested up to jsontext's limit of
// 10,000 levels.
type jsonChecker struct {
	decoder jsontext.Decoder
	// The decoder reads a bytes.Buffer in place, where it would copy from any
	// other reader.
	input bytes.Buffer
}

// check returns why text is not one JSON value, or nil. The text starts at
// offset in its line.
func (c *jsonChecker) check(text []byte, offset int) *problem.Error {
	c.input = *bytes.NewBuffer(text)
	// Strict UTF-8 would also refuse an escaped lone surrogate, which the RFC
	// allows and JavaScript writes, so the bytes are checked apart.
	c.decoder.Reset(&c.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := c.decoder.ReadValue(); err != nil {
		return syntaxProblem(err, offset)
	}
	if rest := bytes.TrimLeft(text[c.decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return notJSON("more follows the value, at byte %d", offset+len(text)-len(rest)+1)
	}
	if !utf8.Valid(text) {
		return notJSON("it is not UTF-8").WithHint("convert the file first, as with iconv -f WINDOWS-1252 -t UTF-8")
	}
	return nil
}

func syntaxProblem(err error, offset int) *problem.Error {
	if errors.Is(err, io.EOF) {
		return notJSON("the value is empty").WithHint("mend the line, or add -Z to send an empty value as null")
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return notJSON("the line ends inside the value").
			WithHint("each value must be on one line; jq -c . rewrites a file that way")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return notJSON("%w, at byte %d", syntax.Err, int64(offset)+syntax.ByteOffset+1)
	}
	return notJSON("%w", err)
}

func notJSON(format string, args ...any) *problem.Error {
	return problem.New(problem.Input, "not JSON: "+format, args...).
		WithHint("mend the line, or add --format lines to send lines unchecked")
}
