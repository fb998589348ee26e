package peek

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"kfeed/internal/console"
	"kfeed/internal/consume"
	"kfeed/internal/dev/property"
	"kfeed/internal/extract"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde"
)

// A modelLog has the committed records of each partition, and counts the offsets read.
type modelLog struct {
	bounds  map[int32]consume.Bounds
	records map[int32][]mark
	read    int64
}

func (l *modelLog) scan(spans []consume.Span, visit func(mark)) error {
	for _, span := range spans {
		l.read += span.End - span.From.Offset
		for _, m := range l.records[span.Partition] {
			if span.From.Offset <= m.offset && m.offset < span.End {
				visit(m)
			}
		}
	}
	return nil
}

func (l *modelLog) last(count int) map[mark]bool {
	spans, _ := findLast(l.bounds, count, l.scan) // the model cannot fail
	found := map[mark]bool{}
	_ = l.scan(spans, func(m mark) { found[m] = true })
	return found
}

func TestTheLastRecordsAreThoseThatAWholeReadWouldChoose(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		log := &modelLog{bounds: map[int32]consume.Bounds{}, records: map[int32][]mark{}}
		gap := rapid.SampledFrom([]int64{0, 0, 0, 1, 40, 5000})
		partitions := rapid.Int32Range(1, 5).Draw(t, "partitions")
		for partition := range partitions {
			start, millis := gap.Draw(t, "start"), rapid.Int64Range(0, 300).Draw(t, "first time")
			offset := start + gap.Draw(t, "gap")
			for range rapid.IntRange(0, 150).Draw(t, "records") {
				millis += rapid.Int64Range(-3, 6).Draw(t, "step")
				log.records[partition] = append(log.records[partition], mark{millis, offset, partition})
				offset += 1 + gap.Draw(t, "gap")
			}
			log.bounds[partition] = consume.Bounds{Start: start, End: offset}
		}
		count := rapid.IntRange(1, 400).Draw(t, "count")

		want, left := map[mark]bool{}, maps.Clone(log.records)
		for range count {
			var latest *mark
			for partition := range partitions {
				if marks := left[partition]; len(marks) > 0 && (latest == nil || marks[len(marks)-1].millis >= latest.millis) {
					latest = &marks[len(marks)-1]
				}
			}
			if latest != nil {
				want[*latest], left[latest.partition] = true, left[latest.partition][:len(left[latest.partition])-1]
			}
		}
		if got := log.last(count); !maps.Equal(got, want) {
			t.Fatalf("found %v, want %v", got, want)
		}
	})
}

func TestOnlyTheEndsOfALongTopicAreRead(t *testing.T) {
	const length, aborted = 100_000, 1000
	log := &modelLog{bounds: map[int32]consume.Bounds{0: {End: length + aborted}, 1: {End: length}}, records: map[int32][]mark{}}
	for offset := range int64(length) {
		log.records[0] = append(log.records[0], mark{length + offset, offset, 0})
		log.records[1] = append(log.records[1], mark{offset, offset, 1})
	}
	if found := log.last(10); len(found) != 10 || !found[log.records[0][length-10]] || log.read > widening*aborted {
		t.Errorf("found %v by reading %d offsets", found, log.read)
	}
}

var oddBytes = rapid.Custom(func(t *rapid.T) []byte {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"null", "12345678901234567890", "1.0", `{"a": 1e999}`, `"`, `\u0041`, "\x00\x00\x00\x00\x01", "\xff", "\xed\xa0\x80",
		"\ufffd", "\r\n", "\x1b[2J", "\x7f", "\u009b", "\u202e", "\u2028", "\U000e0041",
	}))
	return append([]byte{}, strings.Join(rapid.SliceOfN(piece, 0, 3).Draw(t, "pieces"), "")...)
})

// likeJQ reads JSON into floats and Unicode strings, and writes it again.
func likeJQ(t *rapid.T, line []byte) []byte {
	var value any
	if err := json.Unmarshal(line, &value); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	line, _ = json.Marshal(value) // it was JSON
	return line
}

func TestARawDumpReplaysExactly(t *testing.T) {
	nullable := rapid.OneOf(rapid.Just([]byte(nil)), oddBytes)
	property.Check(t, func(t *rapid.T) {
		want := record.Record{
			Topic: "t", Partition: rapid.Int32Min(-1).Draw(t, "partition"), Timestamp: rapid.Int64Range(-1, 253402300799999).Draw(t, "time"),
			Key: nullable.Draw(t, "key"), Value: nullable.Draw(t, "value"),
		}
		for range rapid.IntRange(0, 3).Draw(t, "headers") {
			want.Headers = append(want.Headers, record.Header{Key: oddBytes.Draw(t, "name"), Value: nullable.Draw(t, "header")})
		}
		var dump []byte
		printer := Printer{Terminal: rapid.Bool().Draw(t, "terminal"), Write: func(lines []byte) error { dump = slices.Clone(lines); return nil }}
		if printer.Print("t[0]", &want, rapid.Int64Range(-1, 1<<53).Draw(t, "offset")) != nil || printer.Close() != nil {
			t.Fatal("nothing was printed")
		}
		line, rest, _ := bytes.Cut(dump, []byte("\n"))
		if len(rest) > 0 || !utf8.Valid(line) || printer.Terminal && bytes.ContainsFunc(line, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			t.Fatalf("printed %q", dump)
		}
		for _, line := range [][]byte{line, likeJQ(t, line)} {
			chunk := &record.Chunk{Content: record.Envelope, Records: []record.Record{{Raw: line, Value: line}}}
			extract.New(extract.Options{KeepTopic: true, KeepPartition: true, Warn: func(warning *problem.Error) {
				if want.Partition != record.AnyPartition {
					t.Fatalf("%s: %v", line, warning)
				}
			}}).Extract(chunk)
			got := chunk.Records[0]
			if got.Raw = nil; len(got.Headers) == 0 {
				got.Headers = nil
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%s gave %+v, want %+v", line, got, want)
			}
		}
	})
}

func TestWarningsPastTheLimitAreCounted(t *testing.T) {
	var stdout, stderr bytes.Buffer
	printer := Printer{
		Write:   func(lines []byte) error { stdout.Write(lines); return nil },
		Schemas: &Schemas{Catalog: func() (*serde.Catalog, error) { return serde.NewCatalog(t.Context(), nil), nil }},
		Console: console.New(&stderr, console.Normal, console.ColorNever),
	}
	for offset := range int64(maxWarnings + 7) {
		if err := printer.Print("t[0]", &record.Record{Value: []byte{0, 0, 0, 0, 9}, Line: offset}, offset); err != nil {
			t.Fatal(err)
		}
	}
	err := printer.Close()
	printer.Console.Flush(t.Context())
	if said := stderr.String(); err != nil || strings.Count(stdout.String(), "\n") != maxWarnings+7 ||
		strings.Count(said, "the value is shown raw") != maxWarnings || !strings.Contains(said, "warning: 7 more") {
		t.Errorf("got %v, and\n%s%s", err, &stdout, said)
	}
}
