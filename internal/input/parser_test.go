package input

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// frame returns the records that are not blank, and the error that is not io.EOF.
func frame(t failer, stream io.Reader, options Options) (records []record.Record, _ *problem.Error) {
	r := openStream(t, stream, options)
	for {
		var chunk record.Chunk
		if err := r.Read(&chunk); errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return records, problem.From(err)
		}
		if chunk.Content != options.Format.Content() || chunk.Unterminated && len(chunk.Records) != 1 {
			t.Fatalf("content %d, %d records, unterminated: %v", chunk.Content, len(chunk.Records), chunk.Unterminated)
		}
		records = append(records, slices.DeleteFunc(chunk.Records, func(r record.Record) bool { return r.Fate == record.Blank })...)
	}
}

// describe gives "LINE VALUE" for a record, "LINE! MESSAGE" for a bad one, and
// last the error with its hint.
func describe(records []record.Record, err *problem.Error) (lines []string) {
	for _, r := range records {
		switch {
		case r.Fate.Bad():
			lines = append(lines, fmt.Sprintf("%d! %s", r.Line, r.Err))
		case r.Value == nil:
			lines = append(lines, fmt.Sprintf("%d (null)", r.Line))
		default:
			lines = append(lines, fmt.Sprintf("%d %s", r.Line, r.Value))
		}
	}
	if err != nil {
		lines = append(lines, err.Message+" | "+err.Hint)
	}
	return lines
}

// frameEveryWay checks that it does not matter how the bytes arrive.
func frameEveryWay(t failer, text string, options Options) ([]record.Record, *problem.Error) {
	records, err := frame(t, strings.NewReader(text), options)
	want := describe(records, err)
	for _, stream := range []io.Reader{
		iotest.OneByteReader(strings.NewReader(text)),
		iotest.DataErrReader(io.MultiReader(strings.NewReader(text[:len(text)/2]), strings.NewReader(text[len(text)/2:]))),
	} {
		got := describe(frame(t, stream, options))
		if err != nil && strings.Contains(err.Message, "like a title") {
			// Rows that arrive before the wider one are out before it is known.
			got, want = got[max(0, len(got)-1):], want[len(want)-1:]
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q\nin pieces %q\nat once   %q", text, got, want)
		}
	}
	return records, err
}

// A framingCase's lines are those of describe; "…" stands for any text.
type framingCase struct {
	input   string
	options Options
	want    string
}

func runCases(t *testing.T, format Format, cases map[string]framingCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.options.Format == Auto {
				c.options.Format = format
			}
			got := strings.Join(describe(frameEveryWay(t, c.input, c.options)), "\n")
			pattern := strings.ReplaceAll(regexp.QuoteMeta(c.want), "…", ".*")
			if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(got) {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

const sampleObject = `{"id":1234567,"customer":"Ada Lovelace","city":"London","total":1234.56,"tags":["a","b"],"at":"2024-03-01T12:00:00Z"}`

var samples = []struct {
	name       string
	options    Options
	head, each string
}{
	{"json", Options{Format: JSON}, "[", sampleObject + ",\n"},
	{"indented json", Options{Format: JSON}, "", strings.NewReplacer(`,"`, ",\n  \"", `":`, `": `).Replace(sampleObject) + "\n"},
	{"envelope", Options{Format: Envelope}, "", sampleObject + "\n"},
	{"csv", Options{Format: CSV}, sampleHeader, sampleRow},
	{"quoted csv", Options{Format: CSV}, sampleHeader, strings.Replace(sampleRow, "Ada Lovelace", `"Zoë, ""Z"""`, 1)},
	{"typed csv", Options{Format: CSV, CSV: CSVOptions{Types: []ColumnType{{"id", intCell}, {"total", floatCell}, {"paid", boolCell}}}}, sampleHeader, sampleRow},
	{"framed", Options{Format: Framed}, "", "\x00\x00\x00\x78" + strings.Repeat("x", 120)},
}

const (
	sampleHeader = "id,customer,email,city,total,paid,at,note\n"
	sampleRow    = "1234567,Ada Lovelace,ada.lovelace@example.com,London,1234.56,true,2024-03-01T12:00:00Z,leave it with the neighbour at 9\n"
)

func repeatAfter(head, each string) io.Reader {
	return io.MultiReader(strings.NewReader(head), &endless{text: []byte(strings.Repeat(each, 1000))})
}

func TestParsersDoNotAllocate(t *testing.T) {
	for _, s := range samples {
		r := openStream(t, repeatAfter(s.head, s.each), s.options)
		var chunk record.Chunk
		allocations := testing.AllocsPerRun(100, func() {
			if err := r.Read(&chunk); err != nil || chunk.Records[0].Fate != record.Live {
				t.Fatal(s.name, err, chunk.Records)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations a chunk", s.name, allocations)
		}
	}
}

func TestAnOversizeRecordIsNotHeld(t *testing.T) {
	const size = 32 << 20
	for format, around := range map[Format][2]string{
		JSON: {`["`, `",1]`}, CSV: {"a\n\"", "\"\n1"}, Framed: {"\x02\x00\x00\x00", "\x00\x00\x00\x011"}, Whole: {},
	} {
		stream := io.MultiReader(strings.NewReader(around[0]), io.LimitReader(repeatAfter("", "xxxxxxxx"), size), strings.NewReader(around[1]))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		records, err := frame(t, stream, Options{Format: format})
		runtime.ReadMemStats(&after)
		if err != nil || records[0].Oversize < size || format != Whole && records[1].Fate != record.Live {
			t.Errorf("%s: got %q", format, describe(records, err))
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/2 {
			t.Errorf("%s: allocated %d bytes", format, allocated)
		}
	}
}

func TestAnEndlessRecordEndsTheInput(t *testing.T) {
	for format, head := range map[Format]string{Lines: "", Envelope: "", CSV: "a\n", Whole: ""} {
		records, err := frame(t, repeatAfter(head, "xxxxxxxx"), Options{Format: format})
		if len(records) > 0 || err == nil || !strings.Contains(err.Message, "the record is more than") {
			t.Errorf("%s: got %q", format, describe(records, err))
		}
	}
}

func TestARecordIsReturnedOnceItIsComplete(t *testing.T) {
	for _, c := range []struct {
		format       Format
		text         string
		unterminated bool
	}{
		{JSON, `[{}`, false}, {JSON, `"a"`, false}, {JSON, `1`, true}, {Envelope, "{\"a\n", false},
		{CSV, "a\n1\n", false}, {CSV, "a\n1", true}, {Framed, "\x00\x00\x00\x00", false}, {Whole, "a\n", true},
	} {
		// Any further read fails, unless the record needs the end of the input.
		end := iotest.ErrReader(io.ErrClosedPipe)
		if c.unterminated {
			end = iotest.ErrReader(io.EOF)
		}
		var chunk record.Chunk
		err := openStream(t, io.MultiReader(strings.NewReader(c.text), end), Options{Format: c.format}).Read(&chunk)
		if err != nil || chunk.Unterminated != c.unterminated {
			t.Errorf("%s %q: %v, unterminated: %v", c.format, c.text, err, chunk.Unterminated)
		}
	}
}

// An operation is one record of about 120 bytes.
func BenchmarkParse(b *testing.B) {
	for _, s := range samples {
		b.Run(s.name, func(b *testing.B) {
			r := openStream(b, repeatAfter(s.head, s.each), s.options)
			b.SetBytes(int64(len(s.each)))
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
