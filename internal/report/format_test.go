package report

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"kfeed/internal/console"
	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// oneOfEach prints the receipts of a record of every status.
func oneOfEach(t *testing.T, opts Options) string {
	t.Helper()
	c := liveChunk(0, 7)
	c.Records[0].Key = []byte("key")
	c.Records[1].Key, c.Records[1].Value = []byte{}, nil
	c.Records[3].Fate = record.Blank
	c.Records[4].Reject(problem.New(problem.Input, `no "=" in the line`))
	c.Records[4].Topic = ""
	restamped := outcome(record.Acked, nil, 1)
	restamped.BaseOffset, restamped.AppendTime = 0, 1800000000000
	unrouted := outcome(record.Failed, problem.New(problem.Refused, "no such topic"), 5)
	unrouted.Partition = record.AnyPartition

	f := start(opts)
	f.Add(c)
	f.Settle(outcome(record.Acked, nil, 0))
	f.Settle(restamped)
	f.Settle(outcome(record.Sent, nil, 2))
	f.Settle(unrouted)
	f.Settle(outcome(record.Unknown, problem.New(problem.Unknown, "no answer"), 6))
	f.finish(t)
	return f.stdout.String()
}

func TestTextReceipts(t *testing.T) {
	expect(t, "receipts", oneOfEach(t, Options{}), lines(
		"orders.txt:1 acked orders[2]@41",
		"orders.txt:2 acked orders[2]@0",
		"orders.txt:3 sent orders[2]",
		`orders.txt:5 failed: no "=" in the line`,
		"orders.txt:6 failed orders: no such topic",
		"orders.txt:7 unknown orders[2]: no answer",
	))
	coloured, _, _ := strings.Cut(oneOfEach(t, Options{Color: console.ColorAlways}), "\n")
	expect(t, "in colour", coloured, "orders.txt:1 \x1b[32macked\x1b[0m orders[2]@41")
}

func TestJSONReceipts(t *testing.T) {
	expect(t, "receipts", oneOfEach(t, Options{Style: JSONL, Color: console.ColorAlways}), lines(
		`{"source":"orders.txt","line":1,"status":"acked","topic":"orders","partition":2,"offset":41,"timestamp":1700000000123,"key_size":3,"value_size":5}`,
		`{"source":"orders.txt","line":2,"status":"acked","topic":"orders","partition":2,"offset":0,"timestamp":1800000000000,"key_size":0,"value_size":null}`,
		`{"source":"orders.txt","line":3,"status":"sent","topic":"orders","partition":2,"offset":null,"timestamp":1700000000123,"key_size":null,"value_size":5}`,
		`{"source":"orders.txt","line":5,"status":"failed","topic":null,"partition":null,"offset":null,"timestamp":null,"key_size":null,"value_size":null,"error":"no \"=\" in the line"}`,
		`{"source":"orders.txt","line":6,"status":"failed","topic":"orders","partition":null,"offset":null,"timestamp":1700000000123,"key_size":null,"value_size":5,"error":"no such topic"}`,
		`{"source":"orders.txt","line":7,"status":"unknown","topic":"orders","partition":2,"offset":null,"timestamp":1700000000123,"key_size":null,"value_size":5,"error":"no answer"}`,
	))
}

func TestAnyBytesMakeOneCleanLine(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.StringN(1, 5, -1).Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		receipt := func(style Style) string {
			c := liveChunk(0, 1)
			c.Source, c.Records[0].Topic = name, name
			c.Records[0].Reject(problem.New(problem.Input, "%s", name))
			f := start(Options{Style: style})
			f.Add(c)
			f.finish(t)
			return strings.TrimSuffix(f.stdout.String(), "\n")
		}
		if text := receipt(Text); !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("text receipt %q", text)
		}
		line, want := receipt(JSONL), string([]rune(name))
		var got struct{ Source, Topic, Error string }
		err := json.Unmarshal([]byte(line), &got)
		if err != nil || !utf8.ValidString(line) || strings.Contains(line, "\n") || got.Source != want || got.Topic != want || got.Error != want {
			t.Fatalf("JSON receipt %q: %v", line, err)
		}
	})
}

func mustParse(tb testing.TB, text string) *Template {
	tb.Helper()
	parsed, err := ParseTemplate(text)
	if err != nil {
		tb.Fatal(err)
	}
	return parsed
}

func TestTemplateReceipts(t *testing.T) {
	every := mustParse(t, "{{."+strings.Join(fieldNames, "}}|{{.")+"}}")
	expect(t, "every field", oneOfEach(t, Options{Template: every, Style: None}), lines(
		"orders.txt|1|acked|orders|2|41|1700000000123|3|5|null",
		"orders.txt|2|acked|orders|2|0|1800000000000|0|null|null",
		"orders.txt|3|sent|orders|2|null|1700000000123|null|5|null",
		`orders.txt|5|failed|null|null|null|null|null|null|no "=" in the line`,
		"orders.txt|6|failed|orders|null|null|1700000000123|null|5|no such topic",
		"orders.txt|7|unknown|orders|2|null|1700000000123|null|5|no answer",
	))
	logic := mustParse(t, `{{printf "%5d" .offset}} {{gt .value_size 4}}{{if .error}} {{$.status}}{{end}}`)
	expect(t, "nulls in logic", oneOfEach(t, Options{Template: logic}), lines(
		"   41 true", "    0 false", " null true", " null false failed", " null true failed", " null true unknown",
	))
}

func TestBadTemplatesAreUsageProblems(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "is empty",
		"{{.offset":                          "unclosed action",
		"{{offset}}":                         `function "offset" not defined`,
		"{{.Offset}}":                        "no field .Offset",
		"{{.offset.low}}":                    "no field .offset.low",
		"{{if eq .line 900}}{{.key}}{{end}}": "no field .key",
		"{{if .line}}{{else}}{{print ($.value)}}{{end}}": "no field .value",
		`{{eq .line "1"}}`:                "incompatible types",
		"{{with .error}}{{.line}}{{end}}": "can't evaluate field line",
	} {
		_, err := ParseTemplate(text)
		if err == nil {
			t.Errorf("%q was accepted", text)
			continue
		}
		if p := problem.From(err); p.Kind != problem.Usage || !strings.HasPrefix(p.Message, "--report-format") || !strings.Contains(p.Message, want) {
			t.Errorf("%q: kind %d, %q", text, p.Kind, p.Message)
		}
	}
}

func TestATemplateThatFailsLateKeepsTheEarlierReceipts(t *testing.T) {
	f := start(Options{Template: mustParse(t, "{{.line}}{{if eq .line 3}}{{len .line}}{{end}}")})
	f.deliver(liveChunk(0, 4))
	f.Close()
	unprinted, err := f.WaitForReceipts(t.Context(), t.Context())
	expect(t, "receipts", f.stdout.String(), "1\n2\n")
	expect(t, "unprinted", unprinted, 2)
	expect(t, "kind", problem.From(err).Kind, problem.Output)
}

// ackedPage is a full page from the middle of a large load.
func ackedPage() *page {
	c := liveChunk(2_500_000, record.MaxChunkRecords)
	p := (&pagePool{detailed: true}).copyOf(c)
	o := outcome(record.Acked, nil)
	o.BaseOffset = 400_000
	for i := range p.entries {
		p.settle(i, &o, i)
	}
	return p
}

func TestTextAndJSONDoNotAllocate(t *testing.T) {
	p := ackedPage()
	for _, style := range []Style{Text, JSONL} {
		pr := &printer{out: io.Discard, format: newFormat(&Options{Style: style})}
		expect(t, "allocations for a page", testing.AllocsPerRun(5, func() { pr.print(p) }), 0)
	}
}

func reportPerRecord(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*record.MaxChunkRecords), "ns/record")
}

func BenchmarkFormat(b *testing.B) {
	for name, opts := range map[string]Options{
		"text": {}, "jsonl": {Style: JSONL}, "template": {Template: mustParse(b, "{{.partition}} {{.offset}}")},
	} {
		b.Run(name, func(b *testing.B) {
			p, pr := ackedPage(), &printer{out: io.Discard, format: newFormat(&opts)}
			for b.Loop() {
				pr.print(p)
			}
			reportPerRecord(b)
		})
	}
}

// BenchmarkLedger is the whole way: adding, settling, counting and printing.
func BenchmarkLedger(b *testing.B) {
	for name, style := range map[string]Style{"text": Text, "jsonl": JSONL, "none": None} {
		b.Run(name, func(b *testing.B) {
			f := start(Options{Style: style, Out: io.Discard})
			c := liveChunk(0, record.MaxChunkRecords)
			o := outcome(record.Acked, nil, ordinalsOf(c)...)
			for range b.N {
				if err := f.WaitForRoom(b.Context()); err != nil {
					b.Fatal(err)
				}
				f.Add(c)
				f.Settle(o)
				c.First += record.MaxChunkRecords
				o.BaseOffset += record.MaxChunkRecords
				for i := range o.Ordinals {
					o.Ordinals[i] += record.MaxChunkRecords
					c.Records[i].Line += record.MaxChunkRecords
				}
			}
			f.finish(b)
			reportPerRecord(b)
		})
	}
}
