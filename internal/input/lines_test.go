package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const blank = "(blank)"

func tooLarge(size, limit int) string {
	return fmt.Sprintf("the record is %d bytes, more than the limit (%d)", size, limit)
}

type failer interface{ Fatalf(string, ...any) }

func openStream(t failer, stream io.Reader, options Options) *Reader {
	r, err := Open(nil, stream, options)
	if err != nil {
		t.Fatalf("Open: %v", err)
	}
	return r
}

// drain describes every record, and checks the numbering on the way.
func drain(t failer, r *Reader) (got []string, err error) {
	var chunk record.Chunk
	lines := map[string]int64{}
	for {
		if err := r.Read(&chunk); err != nil {
			return got, err
		}
		if n := len(chunk.Records); n == 0 || n > record.MaxChunkRecords {
			t.Fatalf("a chunk of %d records, after %d", n, len(got))
		}
		for _, rec := range chunk.Records {
			if lines[chunk.Source]++; rec.Line != lines[chunk.Source] {
				t.Fatalf("line %d is numbered %d", lines[chunk.Source], rec.Line)
			}
			if (rec.Raw == nil) != (rec.Fate == record.Unparsed) || (rec.Value == nil) != (rec.Raw == nil) {
				t.Fatalf("only a rejected record has no bytes: %+v", rec)
			}
			switch rec.Fate {
			case record.Blank:
				got = append(got, blank)
			case record.Unparsed:
				got = append(got, rec.Err.Message)
			default:
				got = append(got, string(rec.Value))
			}
		}
	}
}

func expect(t failer, r *Reader, want []string) {
	if got, err := drain(t, r); !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
		t.Fatalf("got %.60q, %v\nwant %.60q", got, err, want)
	}
}

func TestFraming(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	for name, c := range map[string]struct {
		input   string
		options Options
		want    []string
	}{
		"nothing":           {"", Options{}, nil},
		"line ends":         {"a\r\n\nb\rc\n\r\nd", Options{}, []string{"a", blank, "b\rc", blank, "d"}},
		"a last CR is data": {"a\r", Options{}, []string{"a\r"}},
		"kept empty lines":  {"\n\r\na\n", Options{KeepEmpty: true}, []string{"", "", "a"}},
		"spaces are a line": {" \n", Options{}, []string{" "}},
		"but not JSON":      {" \t\r\n {}\n", Options{Format: JSONLines}, []string{blank, " {}"}},
		"several bytes":     {"a::1<>b::2::3<>", Options{Delimiter: []byte("<>")}, []string{"a::1", "b::2::3"}},
		"a named LF":        {"a\r\n", Options{Delimiter: []byte("\n")}, []string{"a\r"}},
		"UTF-8 BOM":         {bomUTF8 + "a\n" + bomUTF8, Options{}, []string{"a", bomUTF8}},
		"only a BOM":        {bomUTF8, Options{}, nil},
		"half a BOM":        {"\xef\xbb", Options{}, []string{"\xef\xbb"}},
		"UTF-16LE":          {"\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde", Options{}, []string{"é", "😀"}},
		"UTF-16BE":          {"\xfe\xff\x01\x0a\x00\n", Options{}, []string{"Ċ"}},
		"long line":         {long + "\nend\n", Options{}, []string{long, "end"}},
		"at the limit":      {"abc\r\nabcd\r\nabc", Options{MaxRecordSize: 3}, []string{"abc", tooLarge(4, 3), "abc"}},
		"far past it":       {"a\n" + long + "\r\nb\n" + long, Options{MaxRecordSize: 9}, []string{"a", tooLarge(200_000, 9), "b", tooLarge(200_000, 9)}},
		"many short lines":  {strings.Repeat("a\n", 70_000), Options{}, slices.Repeat([]string{"a"}, 70_000)},
		"no input":          {"unread\n", Options{NoInput: true}, []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, openStream(t, strings.NewReader(c.input), c.options), c.want)
			expect(t, openStream(t, iotest.OneByteReader(strings.NewReader(c.input)), c.options), c.want)
			expect(t, openStream(t, iotest.DataErrReader(strings.NewReader(c.input)), c.options), c.want)
		})
	}
}

func TestFramingAgreesWithSplitHoweverInputArrives(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.StringMatching(`[ab\r\n]{1,12}`)).Draw(t, "reads")
		delimiter := rapid.SampledFrom([]string{"", "a", "aa", "aba", "\r\n"}).Draw(t, "delimiter")
		limit := rapid.IntRange(1, 12).Draw(t, "limit")
		checkLines(t, pieces, delimiter, limit)
	})
}

// checkLines compares us with strings.Split, for input that arrives in pieces.
func checkLines(t failer, pieces []string, delimiter string, limit int) {
	text, separator := strings.Join(pieces, ""), delimiter
	if delimiter == "" {
		text, separator = strings.ReplaceAll(text, "\r\n", "\n"), "\n"
	}
	want := strings.Split(text, separator)
	if last := len(want) - 1; want[last] == "" {
		want = want[:last]
	}
	for i, line := range want {
		if len(line) > limit {
			want[i] = tooLarge(len(line), limit)
		}
	}
	var reads []io.Reader
	for _, piece := range pieces {
		reads = append(reads, strings.NewReader(piece))
	}
	options := Options{Delimiter: []byte(delimiter), KeepEmpty: true, MaxRecordSize: limit}
	expect(t, openStream(t, io.MultiReader(reads...), options), want)
}

func FuzzLines(f *testing.F) {
	f.Add("a\r\n\nlong line\r", "\nb", "", uint8(3))
	f.Add("1ab", "aba2ab", "aba", uint8(0))
	f.Add("\xff\xfea\x00", "\n\x00\x3d\xd8", "\x00", uint8(9))
	f.Fuzz(func(t *testing.T, first, second, delimiter string, size uint8) {
		limit := int(size) + 1
		// A first byte of its own keeps the text from being a byte-order mark or compressed.
		checkLines(t, []string{"x" + first, second}, delimiter, limit)
		_, _ = frame(t, strings.NewReader(first+second), Options{Format: Lines, Delimiter: []byte(delimiter), MaxRecordSize: limit})
	})
}

func TestALineIsReturnedWithoutAnotherRead(t *testing.T) {
	for _, first := range []string{"\n", "a\n", "\xef\n", "a\nhalf", "\xff\xfea\x00\n\x00"} {
		stream := strings.NewReader("later\n")
		var chunk record.Chunk
		err := openStream(t, io.MultiReader(strings.NewReader(first), stream), Options{}).Read(&chunk)
		if err != nil || len(chunk.Records) != 1 || stream.Len() != len("later\n") {
			t.Errorf("%q: %d records, %v, with %d later bytes unread", first, len(chunk.Records), err, stream.Len())
		}
	}
}

func TestAFailedReadDropsOnlyTheHalfReadLine(t *testing.T) {
	stream := io.MultiReader(strings.NewReader("a\nhal"), iotest.ErrReader(io.ErrUnexpectedEOF))
	got, err := drain(t, openStream(t, stream, Options{}))
	if !slices.Equal(got, []string{"a"}) || problem.From(err).Kind != problem.Input {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestChunksAreIndependentAndReset(t *testing.T) {
	stream := io.MultiReader(strings.NewReader("one\ntw"), strings.NewReader("o\nth"), strings.NewReader("ree\n"))
	r := openStream(t, stream, Options{Topic: "t"})
	var first, second record.Chunk
	if err := errors.Join(r.Read(&first), r.Read(&second)); err != nil {
		t.Fatal(err)
	}
	clear(first.Buffer[:cap(first.Buffer)])
	first.Records[0] = record.Record{Key: []byte("k"), Headers: []record.Header{{}}, Err: &problem.Error{}, Fate: record.Skipped}
	if err := r.Read(&first); err != nil {
		t.Fatal(err)
	}
	three := []byte("three")
	want := record.Record{Value: three, Raw: three, Topic: "t", Line: 3, Timestamp: record.NoTimestamp, Partition: record.AnyPartition}
	if !reflect.DeepEqual(first.Records[0], want) || string(second.Records[0].Value) != "two" {
		t.Errorf("got %+v after %q", first.Records[0], second.Records[0].Value)
	}
}

func TestOneWarningForTheFirstLineThatIsNotUTF8(t *testing.T) {
	var warnings []string
	options := Options{Warn: func(p *problem.Error) { warnings = append(warnings, p.Message) }}
	stream := iotest.OneByteReader(strings.NewReader("é\n\xe9\n\xe8\n"))
	expect(t, openStream(t, stream, options), []string{"é", "\xe9", "\xe8"})
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], "stdin:2: ") {
		t.Errorf("warnings: %q", warnings)
	}
}

// endless repeats its text.
type endless struct {
	text []byte
	at   int
}

func (e *endless) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		copied := copy(p[n:], e.text[e.at:])
		n, e.at = n+copied, (e.at+copied)%len(e.text)
	}
	return n, nil
}

func endlessLines(size int) io.Reader {
	return &endless{text: bytes.Repeat([]byte(strings.Repeat("x", size-1)+"\n"), 1+100_000/size)}
}

func TestAnOversizeLineIsNotHeld(t *testing.T) {
	const size = 64 << 20
	stream := io.LimitReader(&endless{text: make([]byte, 1<<16)}, size)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	expect(t, openStream(t, stream, Options{}), []string{tooLarge(size, defaultMaxRecordSize)})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/4 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	for _, size := range []int{2, 120, 300_000} {
		r := openStream(t, endlessLines(size), Options{Warn: func(*problem.Error) {}})
		var chunk record.Chunk
		allocations := testing.AllocsPerRun(100, func() {
			if err := r.Read(&chunk); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("lines of %d bytes: %v allocations a chunk", size, allocations)
		}
	}
}

// An operation is one line.
func BenchmarkRead(b *testing.B) {
	for _, size := range []int{8, 120, 10_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r := openStream(b, endlessLines(size), Options{Warn: func(*problem.Error) {}})
			b.SetBytes(int64(size))
			b.ReportAllocs()
			var chunk record.Chunk
			for n := 0; n < b.N; n += len(chunk.Records) {
				if err := r.Read(&chunk); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
