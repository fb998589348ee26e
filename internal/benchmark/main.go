//go:build unix

// Benchmark measures kfeed beside other producers, on the same input and
// brokers. The contenders take turns, a run counts only if every record
// arrived, and the results are medians and their ratios.
//
// Run it inside the module, on an idle machine that has kcat, java and mvn:
//
//	go run ./internal/benchmark
//	go run ./internal/benchmark --rows discard --lines 500000 --runs 3
//
// The memory row measures kfeed alone, and needs only Go:
//
//	go run ./internal/benchmark --rows memory
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/pflag"
)

type options struct {
	lines int
	runs  int
	seed  uint64
	rows  []string
	kfeed string
}

func main() {
	serveAsLauncher()
	var o options
	pflag.IntVar(&o.lines, "lines", 5_000_000, "lines of input, about 120 bytes each")
	pflag.IntVar(&o.runs, "runs", 5, "measured runs of each contender")
	pflag.Uint64Var(&o.seed, "seed", 1, "seed of the input")
	pflag.StringSliceVar(&o.rows, "rows", rowNames(), "rows to measure")
	pflag.StringVar(&o.kfeed, "kfeed", "", "measure this binary instead of building one")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out io.Writer) error {
	if pflag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: choose rows with --rows", pflag.Arg(0))
	}
	if o.lines < 1 || o.runs < 1 {
		return errors.New("--lines and --runs must be at least 1")
	}
	chosen, err := rowsNamed(o.rows)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "kfeed-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	work := workload{dir: dir, kfeed: o.kfeed, input: filepath.Join(dir, "input.txt"), lines: o.lines}
	if work.kfeed == "" {
		work.kfeed = filepath.Join(dir, "kfeed")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", work.kfeed, "kfeed").CombinedOutput(); err != nil {
			return fmt.Errorf("building kfeed: %w\n%s", err, output)
		}
	}
	size, err := writeInput(work.input, o.lines, o.seed)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d lines (%.0f MB) into %d partitions, with idempotence and acks=all.\nMedians of %d runs on %d cores (%s/%s), shared with the broker.\n",
		o.lines, megabytes(size), partitions, o.runs, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)

	for _, r := range chosen {
		if err := r.report(ctx, work, o.runs, out); err != nil {
			return fmt.Errorf("%s: %w", r.label(), err)
		}
	}
	idle, err := work.launch(ctx, invocation{argv: []string{"true"}})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nA peak of %.0f MB or less may be too high: a child starts with the peak of its launcher.\n", megabytes(idle.residentBytes))
	return nil
}
