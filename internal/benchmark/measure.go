//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// runLimit ends a contender that hangs.
const runLimit = 10 * time.Minute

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
	var s sample
	arrived, err := to.receive(func(d destination) error {
		argv, err := c.command(work, d)
		if err == nil {
			s, err = work.timeCommand(ctx, argv)
		}
		return err
	})
	if err != nil {
		return sample{}, err
	}
	if arrived.records != int64(work.lines) {
		return sample{}, fmt.Errorf("%d records arrived for %d lines", arrived.records, work.lines)
	}
	s.sentBytes = arrived.bytes
	return s, nil
}

func (w workload) timeCommand(ctx context.Context, argv []string) (sample, error) {
	input, err := os.Open(w.input)
	if err != nil {
		return sample{}, err
	}
	defer input.Close()
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stderr = input, &stderr
	cmd.Env = []string{"HOME=" + w.dir, "PATH=" + os.Getenv("PATH")}
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%w\n%s", err, &stderr)
	}
	return sample{
		wall:          time.Since(began),
		cpu:           cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(),
		residentBytes: peakResident(cmd.ProcessState),
	}, nil
}

func peakResident(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // narrower on 32-bit systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// residentFloor is the peak memory charged to a child that does nothing. Linux
// counts the memory that it shared with its parent until exec.
func residentFloor(ctx context.Context) (int64, error) {
	cmd := exec.CommandContext(ctx, "true")
	if err := cmd.Run(); err != nil {
		return 0, err
	}
	return peakResident(cmd.ProcessState), nil
}
