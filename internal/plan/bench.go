package plan

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"

	"kfeed/internal/config"
	"kfeed/internal/problem"
	"kfeed/internal/source"
	events "kfeed/internal/source/generated"
)

const (
	// Without --records, there are as many as fit both of these.
	defaultBenchRecords, defaultBenchBytes = 100_000, 20_000_000
	// maxGeneratedBytes bounds what one trial sends.
	maxGeneratedBytes = 4 << 30
)

// A Trials is the plan that bench runs under each of several settings.
type Trials struct {
	Plan Plan
	// Path is the file that it reads. Without one, it generates records of RecordSize.
	Path       string
	RecordSize int64
}

// CheckBench comes before the settings are read, which would use up a pipe.
func (f *Flags) CheckBench(args []string) error {
	if len(args) == 0 && !f.topic.given() {
		return problem.New(problem.Usage, "no topic was given").WithHint("run it as 'kfeed bench TOPIC [FILE]'")
	}
	var d draft
	d.refuseReadOnce(f.properties.text(), f.configFile.text())
	return d.err()
}

// BuildTrials is Build for bench, which is told what kind of file stdin is.
func (f *Flags) BuildTrials(cfg *config.Config, args []string, stdin fs.FileMode) (Trials, error) {
	d := f.draft(cfg, args)
	d.refuseIf(len(d.paths) == 0 && stdin.IsRegular(), "stdin is a file, and bench does not read stdin",
		"give it as FILE: 'kfeed bench TOPIC FILE'; for generated records, redirect stdin from "+os.DevNull)
	d.refuseIf(len(d.paths) > 1, "bench takes one file", "give one that is typical")
	d.refuseReadOnce(d.paths...)
	d.refuseIf(d.plan.TopicsVary, "--keep topic cannot act: bench writes to one topic", "leave it out")
	d.refuseIf(d.plan.Transactions != nil, "bench runs no transactions, and "+cfg.Describe(config.TransactionalID), "leave it out")
	receipts := cfg.Origin(config.Report)
	d.refuseIf(receipts.Source >= config.FromProperty, receipts.Place+" cannot act: bench prints no receipts", "leave it out; --json prints the result as JSON")
	return Trials{d.plan, cmp.Or(d.paths...), int64(f.recordSize.value)}, d.err()
}

// WithSettings returns the plan under another profile's settings. The sandbox's
// addresses and a typed password are in no setting, and are kept.
func (p Plan) WithSettings(settings *config.Config) Plan {
	p.Config = settings.WithServersOf(p.Config)
	p.Partition.Strategy, p.Partition.StickyBytes = settings.Partitioner, settings.BatchSize
	return p
}

func (d *draft) refuseReadOnce(paths ...string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		d.refuseIf(path == "-" || err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeCharDevice|os.ModeSocket) != 0,
			"'"+path+"' can be read only once, and each trial reads it again", "save it to a file first")
	}
}

func (f *Flags) generated(d *draft) source.Source {
	count, size := f.records.value, int64(f.recordSize.value)
	if !f.records.given() {
		count = max(min(defaultBenchRecords, defaultBenchBytes/size), 1)
	}
	d.refuseIf(count > maxGeneratedBytes/(size+1), "--records and --record-size make more than 4GiB", "lower one, or give a FILE")
	return events.New(count, size)
}

// A byteCount is the value of --record-size.
type byteCount int64

func (b *byteCount) String() string { return strconv.FormatInt(int64(*b), 10) }
func (b *byteCount) Type() string   { return "size" }

func (b *byteCount) Set(text string) error {
	const most = 64 << 20
	n, ok := config.ParseSize(text)
	if !ok || n < 1 || n > most {
		return errors.New("give a size such as 500 or 4KiB, from 1 to 64MiB")
	}
	*b = byteCount(n)
	return nil
}
