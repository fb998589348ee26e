//go:build unix

// Benchmark measures kfeed beside other producers, on the same input and
// brokers. The contenders take turns, a run counts only if every record
// arrived, and the results are medians and their ratios, as Markdown.
//
// Run it inside the module, on an idle machine with kcat, java, mvn and python3:
//
//	go run ./internal/dev/benchmark --chart speed.svg
//	go run ./internal/dev/benchmark --rows discard,codecs --lines 500000
//
// Two rows run only when named, measure kfeed alone, and need only Go:
//
//	go run ./internal/dev/benchmark --rows memory,scale
//
// The rows follow and verify also run only when named, and need Kafka.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"kfeed/internal/sandbox"
)

type options struct {
	lines, scaleRecords, runs int
	seed                      uint64
	rows                      []string
	kfeed, chart              string
	earlierCommit             string
}

func main() {
	serveAsLauncher()
	var o options
	pflag.IntVar(&o.lines, "lines", 5_000_000, "lines of input, about 120 bytes each")
	pflag.IntVar(&o.scaleRecords, "scale-records", 300_000, "the smaller of the scale row's two sizes")
	pflag.IntVar(&o.runs, "runs", 3, "measured runs of each contender")
	pflag.Uint64Var(&o.seed, "seed", 1, "seed of the input")
	pflag.StringSliceVar(&o.rows, "rows", speedRowNames(), "rows to measure; there are also memory, scale, follow, verify and all")
	pflag.StringVar(&o.kfeed, "kfeed", "", "measure this binary instead of building one")
	pflag.StringVar(&o.earlierCommit, "earlier-commit", releasedCommit, "the row earlier builds this commit, and measures against it")
	pflag.StringVar(&o.chart, "chart", "", "draw the rows discard and kafka in this SVG file")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func (o *options) check() (err error) {
	if pflag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: choose rows with --rows", pflag.Arg(0))
	}
	if min(o.lines, o.scaleRecords, o.runs) < 1 {
		return errors.New("--lines, --scale-records and --runs must be at least 1")
	}
	if o.rows, err = expandRowNames(o.rows); err != nil {
		return err
	}
	if o.chart != "" && !slices.Contains(o.rows, "discard") && !slices.Contains(o.rows, "kafka") {
		return errors.New("--chart needs the row discard or kafka")
	}
	return nil
}

func run(ctx context.Context, o options, out io.Writer) error {
	if err := o.check(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "kfeed-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	registry, err := sandbox.StartRegistry(0)
	if err != nil {
		return err
	}
	defer registry.Close()
	work := workload{options: o, dir: dir, registry: registry.URL, kafka: &kafkaTarget{}}
	if err := work.prepare(ctx); err != nil {
		return err
	}
	idle, err := work.launch(ctx, invocation{argv: []string{"true"}})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Lines of about 120 bytes into %d partitions, with idempotence and acks=all, on %d cores (%s/%s) shared with the broker.\n"+
		"Speed is records a second. For Apache Kafka, the bytes sent are those in its log.\n"+
		"A peak of %.0f MB or less may be too high: a child starts with the peak of its launcher.\n",
		partitions, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, megabytes(idle.residentBytes))

	defer work.kafka.close()
	if err := reportSpeed(ctx, work, out); err != nil {
		return err
	}
	if slices.Contains(o.rows, followName) {
		if err := reportFollow(ctx, work, out); err != nil {
			return err
		}
	}
	if slices.Contains(o.rows, verifyName) {
		if err := reportVerify(ctx, work, out); err != nil {
			return err
		}
	}
	work.kafka.close() // it would compete with the rows that follow
	if slices.Contains(o.rows, memoryName) {
		if err := reportMemory(ctx, work, out); err != nil {
			return err
		}
	}
	if slices.Contains(o.rows, scaleName) {
		return reportScale(ctx, work, out)
	}
	return nil
}

func reportSpeed(ctx context.Context, work workload, out io.Writer) error {
	var results []result
	for _, r := range races {
		goals := goalsOf(r, work.rows)
		if len(goals) == 0 {
			continue
		}
		measured, err := r.measure(ctx, work, goals)
		if err != nil {
			return fmt.Errorf("%s: %w", r.title, err)
		}
		measured.print(out)
		results = append(results, measured)
	}
	if work.chart == "" {
		return nil
	}
	return os.WriteFile(work.chart, []byte(chart(results)), 0o644) //nolint:gosec // a picture for the docs
}
