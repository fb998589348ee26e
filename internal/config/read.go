package config

import (
	"bytes"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kfeed/internal/problem"
)

const (
	maxSettingsFile = 1 << 20
	maxPasswordFile = 64 << 10
)

// readText returns a file's text with LF line ends. It honours a byte order mark.
func readText(path string, limit int) (string, *problem.Error) {
	f, err := os.Open(path)
	if err != nil {
		return "", usage("%w", err).WithHint("check the path")
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return "", usage("%w", err).WithHint("check the path")
	case len(data) > limit:
		return "", usage("%s is larger than %s", path, formatSize(limit)).WithHint("check that it is the right file")
	case !utf8.Valid(data) || bytes.ContainsRune(data, 0):
		return "", usage("%s is not UTF-8 text", path).WithHint("save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}
