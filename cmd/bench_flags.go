package cmd

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kfeed/internal/bench"
	"kfeed/internal/config"
)

const (
	// Without --records, there are as many as fit both of these.
	defaultBenchRecords, defaultBenchBytes = 100_000, 20_000_000
	// maxGeneratedBytes bounds what one trial sends.
	maxGeneratedBytes = 4 << 30
)

// benchFlags are those of produce, of which the command offers some.
type benchFlags struct {
	produceFlags
	// fileFlags act only on the user's own records.
	fileFlags []string

	json       bool
	records    int64
	recordSize byteCount
}

func (f *benchFlags) addFlags(command *cobra.Command) {
	offered := command.Flags()
	offered.SortFlags = false
	f.recordSize = 200
	offered.Int64Var(&f.records, "records", 0, "without a file, generate `N` records (default: 100000, or fewer to make 20 MB)")
	offered.Var(&f.recordSize, "record-size", "generate records of `SIZE`, such as 500 or 4KiB")
	offered.BoolVar(&f.json, "json", false, "print the result as JSON")

	f.set = pflag.NewFlagSet("produce", pflag.ContinueOnError)
	f.set.SortFlags = false
	f.format.addFlags(f.set)
	f.parts.addFlags(f.set)
	f.schemas.addFlags(f.set)
	f.fileFlags = []string{"limit", "value-format"}
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "key" && flag.Name != "header" {
			f.fileFlags = append(f.fileFlags, flag.Name)
		}
	})
	f.target.addFlags(f.set)
	f.route.addFlags(f.set)
	f.set.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"dry-run", "topic-field", "tombstone"}, flag.Name) {
			offered.AddFlag(flag)
		}
	})
	offered.Lookup("partitions").Usage = "give a created topic `N` partitions"
	offered.Lookup("keep").Usage = "a further `PART` of envelopes to keep: partition"

	f.policy.addFlags(f.set)
	f.commits.addFlags(f.set)
	f.results.addFlags(f.set)
	offered.AddFlag(f.set.Lookup("limit"))
	addSettingsFlags(command)
	f.set.AddFlagSet(offered)
	for _, name := range []string{"report", "transactional-id", "transaction-timeout"} {
		offered.Lookup(name).Hidden = true
	}
}

func (f *benchFlags) check(job *draft, stdin io.Reader) error {
	var refusals refusals
	given := f.set.Changed
	if len(job.Paths) == 0 {
		refusals.add(fileType(stdin).IsRegular(), "stdin is a file, and bench does not read stdin",
			"give it as FILE: 'kfeed bench TOPIC FILE'; for generated records, redirect stdin from "+os.DevNull)
		for _, name := range f.fileFlags {
			refusals.add(given(name), "--"+name+" cannot act on generated records", "give a FILE")
		}
		if !given("records") {
			f.records = max(min(defaultBenchRecords, defaultBenchBytes/int64(f.recordSize)), 1)
		}
		refusals.add(f.records < 1, "--records must be at least 1", "leave it out for the default")
		refusals.add(f.records > maxGeneratedBytes/(int64(f.recordSize)+1), "--records and --record-size make more than 4GiB", "lower one, or give a FILE")
	} else {
		for _, name := range []string{"records", "record-size"} {
			refusals.add(given(name), "--"+name+" cannot act: the records come from a file", "leave it out; --limit N takes the file's first N")
		}
	}
	refusals.add(len(job.Paths) > 1, "bench takes one file", "give one that is typical")
	for _, path := range job.Paths {
		refuseReadOnce(&refusals, path)
	}
	refusals.add(job.TopicsVary, "--keep topic cannot act: bench writes to one topic", "leave it out")
	refusals.add(job.Transactions != nil, "bench runs no transactions, and "+job.Config.Describe(config.TransactionalID), "leave it out")
	receipts := job.Config.Origin(config.Report)
	refusals.add(receipts.Source >= config.FromProperty, receipts.Place+" cannot act: bench prints no receipts", "leave it out; --json prints the result as JSON")
	return refusals.err()
}

// checkSettings comes before the job is made, whose warnings would advise on
// settings that bench then refuses.
func (f *benchFlags) checkSettings() error {
	var refusals refusals
	for _, name := range []string{"properties", "config"} {
		refuseReadOnce(&refusals, f.set.Lookup(name).Value.String())
	}
	if len(refusals) > 0 {
		return refusals.err()
	}
	cfg, _ := readSettings(f.set, f.target.sandbox) // newJob reports the errors
	return bench.CheckSafety(cfg)
}

func refuseReadOnce(refusals *refusals, path string) {
	info, err := os.Stat(path)
	refusals.add(path == "-" || err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeCharDevice|os.ModeSocket) != 0,
		"'"+path+"' can be read only once, and each trial reads it again", "save it to a file first")
}

// fileType is irregular for what is no open file.
func fileType(in io.Reader) os.FileMode {
	if file, ok := in.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info.Mode().Type()
		}
	}
	return os.ModeIrregular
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
