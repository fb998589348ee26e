//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	followedLines, linePause = 1000, 7 * time.Millisecond
	// The CPU time of idling is what a long run takes more than a short one.
	shortIdle, longIdle = 5 * time.Second, 15 * time.Second
)

var (
	followedLine = []byte("user-00001\t" + strings.Repeat("x", 108) + "\n")

	slowestPercent = figure{"p99 from write to receipt, ms", func(s sample) float64 { return s.p99.Seconds() * 1000 }}
	shareOfACore   = figure{"idle, % of a core", func(s sample) float64 { return 100 * s.cpu.Seconds() / s.wall.Seconds() }}
)

// reportFollow shows how soon a followed line is acknowledged, and what waiting for one costs.
func reportFollow(ctx context.Context, work workload, out io.Writer) error {
	to, err := work.realKafka()
	if err != nil {
		return err
	}
	verdicts := table{verdictHeading}
	for _, files := range []int{1, 1000} {
		c, samples := kfeed("kfeed --follow", keyedLines, "--follow"), []sample(nil)
		if files > 1 {
			c = c.onFolder(files)
		}
		for range work.runs {
			s, err := follow(ctx, work, to, c, files)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			samples = append(samples, s)
		}
		for _, g := range []goal{{subject: c, figure: slowestPercent, bound: atMost(100)}, {subject: c, figure: shareOfACore, bound: atMost(1)}} {
			verdicts = append(verdicts, g.judge(map[string][]sample{c.name: samples}))
		}
	}
	fmt.Fprintf(out, "\n### Following, without transactions, into Apache Kafka\n\n%s lines are appended %v apart, to the files in turn. Idling is what a run of %v takes more than one of %v. Medians of %d runs.\n",
		grouped(followedLines), linePause, longIdle, shortIdle, work.runs)
	verdicts.print(out)
	return nil
}

// follow returns the times of idling, and the latency of a run that has lines to send.
func follow(ctx context.Context, work workload, to target, c contender, files int) (sample, error) {
	folder, err := os.MkdirTemp(work.dir, "followed-")
	if err != nil {
		return sample{}, err
	}
	if err := shareOut(bytes.NewReader(bytes.Repeat(followedLine, files)), folder, files, files); err != nil {
		return sample{}, err
	}
	input := folder
	if files == 1 {
		input = partPath(folder, 0)
	}
	run := func(records int, receipts io.Writer, flags ...string) (sample, error) {
		return c.with(func(workload, destination) []string { return append(flags, input) }).deliver(ctx, work, to, records, invocation{stdout: receipts})
	}
	short, shortErr := run(files, nil, "--duration", shortIdle.String())
	long, longErr := run(files, nil, "--duration", longIdle.String())
	if err := errors.Join(shortErr, longErr); err != nil {
		return sample{}, err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	receipts := &receiptClock{backlog: files, caughtUp: make(chan struct{})}
	var written []time.Time
	var writer sync.WaitGroup
	var writeErr error
	writer.Go(func() {
		select {
		case <-ctx.Done():
		case <-receipts.caughtUp:
			if written, writeErr = appendLines(folder, files); writeErr != nil {
				cancel()
			}
		}
	})
	_, err = run(files+followedLines, receipts, "--limit", strconv.Itoa(files+followedLines))
	cancel()
	writer.Wait()
	if err := errors.Join(writeErr, err); err != nil {
		return sample{}, err
	}
	p99, err := receipts.p99(written)
	return sample{wall: long.wall - short.wall, cpu: max(long.cpu-short.cpu, 0), p99: p99}, err
}

func appendLines(folder string, files int) (written []time.Time, _ error) {
	for n := range followedLines {
		time.Sleep(linePause)
		file, err := os.OpenFile(partPath(folder, n%files), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, err
		}
		written = append(written, time.Now())
		_, err = file.Write(followedLine)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	return written, nil
}

// A receiptClock notes when each receipt comes, after those of the lines that were there at first.
type receiptClock struct {
	backlog  int
	caughtUp chan struct{}
	received []time.Time
}

func (c *receiptClock) Write(text []byte) (int, error) {
	for range bytes.Count(text, []byte("\n")) {
		if c.backlog == 0 {
			c.received = append(c.received, time.Now())
		} else if c.backlog--; c.backlog == 0 {
			close(c.caughtUp)
		}
	}
	return len(text), nil
}

func (c *receiptClock) p99(written []time.Time) (time.Duration, error) {
	if len(c.received) != len(written) || len(written) == 0 {
		return 0, fmt.Errorf("%d receipts for %d lines", len(c.received), len(written))
	}
	waits := make([]time.Duration, len(written))
	for i, at := range written {
		waits[i] = c.received[i].Sub(at)
	}
	slices.Sort(waits)
	return waits[len(waits)*99/100], nil
}
