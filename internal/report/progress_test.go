package report

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/source"
)

func TestLayout(t *testing.T) {
	const terminal, redirected = true, false
	for name, test := range map[string]struct {
		opts           Options
		stdout, stderr bool
		want           layout
	}{
		"file load":         {Options{Input: source.Stored}, terminal, terminal, layout{abridged: true, progress: true}},
		"--progress":        {Options{Input: source.Stored, NoLiveLine: true}, terminal, terminal, layout{abridged: true}},
		"stderr redirected": {Options{Input: source.Stored}, terminal, redirected, layout{abridged: true}},
		"stdout redirected": {Options{Input: source.Stored}, redirected, terminal, layout{progress: true}},
		"--report text":     {Options{Input: source.Stored, AllReceipts: true}, terminal, terminal, layout{}},
		"--report jsonl":    {Options{Input: source.Stored, Style: JSONL}, terminal, terminal, layout{}},
		"--report-format":   {Options{Input: source.Stored, Template: &Template{}}, terminal, terminal, layout{}},
		"pipe":              {Options{Input: source.Piped}, terminal, terminal, layout{}},
		"pipe, no receipts": {Options{Input: source.Piped, Style: None}, terminal, terminal, layout{progress: true}},
		"typing":            {Options{Input: source.Typed}, redirected, terminal, layout{}},
	} {
		expect(t, name, test.opts.layout(test.stdout, test.stderr), test.want)
	}
}

func TestProgressLine(t *testing.T) {
	half := snapshot{consumed: 300e6, total: 600e6, records: 12_345_678, elapsed: 83 * time.Second}
	expect(t, "80 columns", half.line(79), "[######------]  50%  300 MB/600 MB  12,345,678 records  149k/s  1m23s left")
	expect(t, "40 columns", half.line(39), " 50%  300 MB/600 MB  12,345,678 records")
	expect(t, "no total", snapshot{consumed: 1500, records: 10, elapsed: time.Second}.line(79), "10 records  10/s  1.5 kB")
	expect(t, "nothing read", snapshot{total: 10, elapsed: time.Second}.line(79), "[------------]   0%  0 B/10 B  0 records  0/s")
}

func TestProgressAlwaysFits(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		s := snapshot{
			consumed: rapid.Int64Min(0).Draw(t, "consumed"),
			total:    rapid.Int64Min(-1).Draw(t, "total"),
			records:  rapid.Int64Min(0).Draw(t, "records"),
			elapsed:  time.Duration(rapid.Int64Min(int64(progressDelay)).Draw(t, "elapsed")),
		}
		width := rapid.IntRange(0, 120).Draw(t, "width")
		if line := s.line(width); len(line) > width || (line == "" && width >= 40) {
			t.Fatalf("%q in %d columns", line, width)
		}
	})
}
