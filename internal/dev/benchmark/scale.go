//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"sync"
)

const scaleFactor = 10

var scaledFormats = []*format{keyedLines, jsonLines, jsonArray, csvRows, tsvRows, envelopes, framed, avroContainer, parquetRows, gzippedJSON}

// reportScale shows how time and memory grow with the input, in each format.
func reportScale(ctx context.Context, work workload, out io.Writer) error {
	sizes := [2]int{work.scaleRecords, work.scaleRecords * scaleFactor}
	lines := table{{"Format", "Time, s", "CPU, s", "Peak MB"}}
	for _, f := range scaledFormats {
		var samples [len(sizes)][]sample
		for range work.runs {
			for i, records := range sizes {
				s, err := stream(ctx, work, f, records)
				if err != nil {
					return fmt.Errorf("%s: %w", f.name, err)
				}
				samples[i] = append(samples[i], s)
			}
		}
		growth := func(of figure, digits int) string {
			small, large := of.median(samples[0]), of.median(samples[1])
			return fmt.Sprintf("%.*f to %.*f (%.2fx)", digits, small, digits, large, large/small)
		}
		lines = append(lines, []string{f.name, growth(wallTime, 2), growth(cpuTime, 2), growth(peakMemory, 0)})
	}
	fmt.Fprintf(out, "\n### From %s to %s records\n\nkfeed into the discarding broker; medians of %d runs. The input is generated into a pipe (gzip and Parquet: a file), so the time includes waiting for it. The CPU time is kfeed's alone.\n",
		grouped(sizes[0]), grouped(sizes[1]), work.runs)
	lines.print(out)
	return nil
}

func stream(ctx context.Context, work workload, f *format, records int) (sample, error) {
	to := discardTarget(usualBroker)
	if f.needsFile {
		file, err := work.open(f, records)
		if err != nil {
			return sample{}, err
		}
		defer file.Close()
		return withoutReceipts(f.name, f, file.Name()).deliver(ctx, work, to, records, invocation{})
	}
	input, generated := io.Pipe()
	var generator sync.WaitGroup
	generator.Go(func() { generated.CloseWithError(work.generate(generated, f, records)) })
	defer generator.Wait()
	defer input.Close()
	return withoutReceipts(f.name, f).deliver(ctx, work, to, records, invocation{stdin: input})
}
