//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"
)

// A workload is what all runs share.
type workload struct {
	dir   string // the contenders' home, so that no one's settings reach them
	kfeed string
	input string
	lines int
}

// A sample is what one run cost.
type sample struct {
	wall, cpu     time.Duration
	residentBytes int64
	sentBytes     int64
}

func (r row) label() string { return r.name }

func (r row) report(ctx context.Context, work workload, runs int, out io.Writer) error {
	samples, err := r.measure(ctx, work, runs)
	if err != nil {
		return err
	}
	return printRow(out, r, samples, work.lines)
}

// measure returns each contender's samples, in the row's order.
func (r row) measure(ctx context.Context, work workload, runs int) ([][]sample, error) {
	to, err := r.start()
	if err != nil {
		return nil, err
	}
	defer to.close()

	samples := make([][]sample, len(r.contenders))
	for round := range r.warmUps + runs {
		// Each round starts with the next contender, so none always goes first.
		for turn := range r.contenders {
			i := (round + turn) % len(r.contenders)
			s, err := r.contenders[i].run(ctx, work, to)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.contenders[i].name, err)
			}
			if round >= r.warmUps {
				samples[i] = append(samples[i], s)
			}
		}
	}
	return samples, nil
}

func (c contender) run(ctx context.Context, work workload, to target) (sample, error) {
	input, err := os.Open(work.input)
	if err != nil {
		return sample{}, err
	}
	defer input.Close()
	return c.deliver(ctx, work, to, work.lines, invocation{stdin: input})
}

// deliver runs the contender's command, which must send that many records.
func (c contender) deliver(ctx context.Context, work workload, to target, records int, in invocation) (sample, error) {
	var s sample
	arrived, err := to.receive(func(d destination) (err error) {
		if in.argv, err = c.command(work, d); err == nil {
			s, err = work.launch(ctx, in)
		}
		return err
	})
	if err != nil {
		return sample{}, err
	}
	if arrived.records != int64(records) {
		return sample{}, fmt.Errorf("%d records arrived for %d lines", arrived.records, records)
	}
	s.sentBytes = arrived.bytes
	return s, nil
}
