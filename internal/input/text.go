package input

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const (
	bomUTF8    = "\xef\xbb\xbf"
	bomUTF16LE = "\xff\xfe"
	bomUTF16BE = "\xfe\xff"
)

// A textReader honours a byte order mark, and passes all other input unchanged.
// Only UTF-16 goes through x/text, whose reader would cut plain input into
// 4 KiB pieces and hold back a first line that is shorter than a mark.
type textReader struct {
	stream  io.Reader
	started bool
}

func (t *textReader) Read(p []byte) (int, error) {
	if t.started {
		return t.stream.Read(p)
	}
	t.started = true
	var n int
	var err error
	for err == nil && mayBecomeBOM(p[:n]) {
		var more int
		more, err = t.stream.Read(p[n:])
		n += more
	}
	switch head := p[:n]; {
	case bytes.HasPrefix(head, []byte(bomUTF8)):
		return copy(p, head[len(bomUTF8):]), err
	case bytes.HasPrefix(head, []byte(bomUTF16LE)), bytes.HasPrefix(head, []byte(bomUTF16BE)):
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		whole := io.MultiReader(bytes.NewReader(bytes.Clone(head)), t.stream)
		t.stream = transform.NewReader(whole, unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder())
		return t.stream.Read(p)
	}
	return n, err
}

func mayBecomeBOM(head []byte) bool {
	for _, bom := range [...]string{bomUTF8, bomUTF16LE, bomUTF16BE} {
		if len(head) < len(bom) && strings.HasPrefix(bom, string(head)) {
			return true
		}
	}
	return false
}

// firstNotUTF8 returns a warning about the chunk's first such record, or nil.
func firstNotUTF8(chunk *record.Chunk) *problem.Error {
	if utf8.Valid(chunk.Buffer) {
		return nil
	}
	for i := range chunk.Records {
		if r := &chunk.Records[i]; !utf8.Valid(r.Raw) {
			return problem.New(problem.Input, "the line is not UTF-8; it and any others like it are sent byte for byte").
				WithHint("if it is text in another encoding, convert it first, as with iconv -f WINDOWS-1252 -t UTF-8").
				At(record.Place(chunk.Source, r.Line))
		}
	}
	return nil
}
