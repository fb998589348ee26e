package input

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func compressed(t *testing.T, c compression, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if c == zstandard {
		w, _ = zstd.NewWriter(&out)
	}
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

func readFile(t *testing.T, name, data string, options Options) (*Reader, []string, error) {
	writeFiles(t, map[string]string{name: data})
	r, err := Open([]string{name}, nil, options)
	if err != nil {
		return nil, nil, err
	}
	got, err := drain(t, r)
	return r, got, err
}

func TestCompressedFiles(t *testing.T) {
	for c, name := range map[compression]string{gzipped: "a.JSON.GZ", zstandard: "a.json.zst"} {
		first := compressed(t, c, bomUTF8+"[1,\n")
		data := first + compressed(t, c, "{ }]")
		r, got, err := readFile(t, name, data, Options{})
		if !errors.Is(err, io.EOF) || strings.Join(got, " ") != "1 {}" || r.Consumed() != int64(len(data)) {
			t.Fatalf("%s: got %q, %v", name, got, err)
		}
		if _, got, _ := readFile(t, name, data, Options{Format: Whole}); len(got) != 1 || got[0] != data {
			t.Errorf("%s as a whole: got %q", name, got)
		}
		for size := range len(first) {
			if _, _, err := readFile(t, name, first[:size], Options{Format: Lines}); !strings.Contains(err.Error(), "ends in the middle") {
				t.Errorf("%s cut to %d bytes: %v", name, size, err)
			}
		}
		if _, _, err := readFile(t, name, "this is plain text", Options{}); !strings.Contains(err.Error(), "is not in the") {
			t.Errorf("%s, not compressed: %v", name, err)
		}
		if _, err := frameEveryWay(t, data, Options{Format: CSV}); err == nil || !strings.Contains(err.Hint, " -dc") {
			t.Errorf("%s on stdin: %v", name, err)
		}
	}
}

func TestAHugeZstdWindowIsRefused(t *testing.T) {
	const oneGiB = (30 - 10) << 3
	frame := magicZstd + string([]byte{0, oneGiB, 1, 0, 0})
	if _, _, err := readFile(t, "a.zst", frame, Options{}); !strings.Contains(err.Error(), "window of more than 128 MiB") {
		t.Error(err)
	}
}
