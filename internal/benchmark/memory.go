//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"kfeed/internal/benchmark/discard"
)

const (
	// stall is long enough to read all of the input, if nothing held it back.
	stall          = 5 * time.Second
	manyPartitions = 2000
	hugeLineBytes  = 1e9

	exitBadInput, exitSomeRejected = 3, 10
)

// A strain is a condition under which kfeed's memory might grow.
type strain struct {
	name   string
	broker discard.Options
	flags  []string
	// copies is how often the input is sent. With none, the input is one huge line.
	copies      int
	readerPause time.Duration
	exitCode    int
}

// A memoryRow compares kfeed's peak memory under strains with that under the first.
type memoryRow []strain

var (
	usualBroker = discard.Options{Partitions: partitions}
	wideBroker  = discard.Options{Partitions: manyPartitions}

	memory = memoryRow{
		{name: "the usual input", broker: usualBroker, copies: 1},
		{name: "ten times the input", broker: usualBroker, copies: 10},
		{name: "a stalled broker", broker: discard.Options{Partitions: partitions, Freeze: stall}, copies: 1},
		{name: "a stalled reader of receipts", broker: usualBroker, copies: 1, readerPause: stall},
		{name: "one stalled partition", broker: discard.Options{Partitions: partitions, Outage: stall}, copies: 1},
		{name: "2,000 partitions", broker: wideBroker, copies: 1},
		{name: "2,000 partitions, snappy", broker: wideBroker, copies: 1, flags: []string{"-z", "snappy"}},
		{name: "a 1 GB line, refused", broker: usualBroker, exitCode: exitBadInput},
		{name: "a 1 GB line, passed over", broker: usualBroker, exitCode: exitSomeRejected, flags: []string{"--on-error", "continue"}},
	}
)

func (memoryRow) label() string { return "memory" }

func (r memoryRow) report(ctx context.Context, work workload, runs int, out io.Writer) error {
	samples := make([][]sample, len(r))
	for range runs {
		for i, s := range r {
			measured, err := s.run(ctx, work)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			samples[i] = append(samples[i], measured)
		}
	}

	fmt.Fprintf(out, "\n%s: kfeed between two pipes, with receipts, into the discarding broker (a stall lasts %v)\n", r.label(), stall)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tseconds\tCPU s\tpeak MB\trange\tagainst the first\t")
	peak := func(s sample) float64 { return megabytes(s.residentBytes) }
	first := median(sorted(samples[0], peak))
	for i, s := range r {
		peaks := sorted(samples[i], peak)
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.0f\t%.0f-%.0f\t%.2fx\t\n", s.name,
			median(sorted(samples[i], func(s sample) float64 { return s.wall.Seconds() })),
			median(sorted(samples[i], func(s sample) float64 { return s.cpu.Seconds() })),
			median(peaks), peaks[0], peaks[len(peaks)-1], median(peaks)/first)
	}
	return table.Flush()
}

func (s strain) run(ctx context.Context, work workload) (sample, error) {
	file, err := os.Open(work.input)
	if err != nil {
		return sample{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return sample{}, err
	}
	input, records := repeated(file, info.Size(), s.copies), work.lines*s.copies
	wantReceipts := records
	if s.copies == 0 {
		piece := slices.Repeat([]byte("x"), 1e6)
		input, wantReceipts = repeated(bytes.NewReader(piece), int64(len(piece)), hugeLineBytes/len(piece)), 1
	}
	receipts := &lineCounter{pause: s.readerPause}
	measured, err := kfeed(s.flags...).deliver(ctx, work, discardTarget(s.broker), records,
		invocation{stdin: input, stdout: receipts, exitCode: s.exitCode})
	if err == nil && receipts.lines != wantReceipts {
		err = fmt.Errorf("%d receipts for %d lines", receipts.lines, wantReceipts)
	}
	return measured, err
}

// repeated streams the same bytes several times, so that they need not be stored.
func repeated(source io.ReaderAt, size int64, times int) io.Reader {
	copies := make([]io.Reader, times)
	for i := range copies {
		copies[i] = io.NewSectionReader(source, 0, size)
	}
	return io.MultiReader(copies...)
}

// A lineCounter reads receipts, after a pause at the first.
type lineCounter struct {
	pause  time.Duration
	paused sync.Once
	lines  int
}

func (c *lineCounter) Write(text []byte) (int, error) {
	c.paused.Do(func() { time.Sleep(c.pause) })
	c.lines += bytes.Count(text, []byte("\n"))
	return len(text), nil
}
