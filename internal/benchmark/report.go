//go:build unix

package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

func printRow(out io.Writer, r row, samples [][]sample, lines int) error {
	fmt.Fprintf(out, "\n%s: %s\n", r.name, r.title)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\tseconds\trange\trecords/s\tCPU s\tpeak MB\tsent MB\t%s's speed\t\n", r.contenders[0].name)
	wall := func(s sample) float64 { return s.wall.Seconds() }
	first := median(sorted(samples[0], wall))
	for i, c := range r.contenders {
		walls := sorted(samples[i], wall)
		seconds := median(walls)
		fmt.Fprintf(table, "%s\t%.2f\t%.2f-%.2f\t%.0f\t%.2f\t%.0f\t%.1f\t%.2fx\t\n",
			c.name, seconds, walls[0], walls[len(walls)-1], float64(lines)/seconds,
			median(sorted(samples[i], func(s sample) float64 { return s.cpu.Seconds() })),
			median(sorted(samples[i], func(s sample) float64 { return megabytes(s.residentBytes) })),
			median(sorted(samples[i], func(s sample) float64 { return megabytes(s.sentBytes) })),
			seconds/first)
	}
	return table.Flush()
}

func sorted(samples []sample, figure func(sample) float64) []float64 {
	figures := make([]float64, len(samples))
	for i, s := range samples {
		figures[i] = figure(s)
	}
	slices.Sort(figures)
	return figures
}

func median(sorted []float64) float64 {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }
