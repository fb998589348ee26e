package report

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// diskPageBytes divides the size of a file whose write was cut by a kill.
	diskPageBytes = 4 << 10
	// appendPause lets another run finish an entry that it is writing just now.
	appendPause = 100 * time.Millisecond
)

// mendEnd removes the half entry that a killed run left at the end of the file,
// and returns its size. Any other last line stays, and may lack its newline.
func mendEnd(path string) (removed int64, endsLine bool) {
	file, err := os.Open(path)
	if err != nil {
		info, err := os.Stat(path)
		return 0, err == nil && info.Size() == 0
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, false
	}
	start, err := lastLineStart(file, size)
	if err != nil || start == size {
		return 0, err == nil
	}
	if !isHalfEntry(io.NewSectionReader(file, start, size-start), size) {
		return 0, false
	}
	time.Sleep(appendPause)
	if now, err := file.Seek(0, io.SeekEnd); err != nil || now != size || os.Truncate(path, start) != nil {
		return 0, false
	}
	return size - start, true
}

func lastLineStart(file io.ReaderAt, size int64) (int64, error) {
	block := make([]byte, diskPageBytes)
	for end := size; end > 0; end -= diskPageBytes {
		start := max(0, end-diskPageBytes)
		if _, err := file.ReadAt(block[:end-start], start); err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(block[:end-start], '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
	}
	return 0, nil
}

// isHalfEntry reports whether line starts as kfeed starts an entry, and is sound
// JSON until it breaks off.
func isHalfEntry(line *io.SectionReader, fileSize int64) bool {
	const opening = deadLetterStart + `,"source":"`
	first, last := make([]byte, min(int64(len(opening)), line.Size())), make([]byte, 1)
	if _, err := line.ReadAt(first, 0); err != nil || !strings.HasPrefix(opening, string(first)) {
		return false
	}
	// An entry that lost a quote in an editor breaks off too, but at its closing brace.
	if _, err := line.ReadAt(last, line.Size()-1); err != nil || last[0] == '}' && fileSize%diskPageBytes != 0 {
		return false
	}
	return errors.Is(jsontext.NewDecoder(line).SkipValue(), io.ErrUnexpectedEOF)
}
