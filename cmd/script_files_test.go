package cmd

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kgo"
)

// parquetSamples holds files that pyarrow and DuckDB have written.
const parquetSamples = "../internal/input/parquet/testdata"

func nameParquetSamples(env *testscript.Env) error {
	folder, err := filepath.Abs(parquetSamples)
	env.Setenv("PARQUET", folder)
	return err
}

// valuesOf returns what is committed of a topic, by partition and offset.
func valuesOf(ts *testscript.TestScript, topic string) (values []string) {
	for _, r := range committedRecords(ts, topic, kgo.SeedBrokers(strings.Split(ts.Getenv("KFEED_BROKERS"), ",")...)) {
		values = append(values, string(r.Value))
	}
	return values
}

// holds, given [-sorted] TOPIC VALUE..., wants those values in the topic, and no others.
func holds(ts *testscript.TestScript, _ bool, args []string) {
	sorted := args[0] == "-sorted"
	if sorted {
		args = args[1:]
	}
	got := valuesOf(ts, args[0])
	if sorted {
		slices.Sort(got)
	}
	if !slices.Equal(got, args[1:]) {
		ts.Fatalf("%s holds %q, want %q", args[0], got, args[1:])
	}
}

// awaitValues is holds for a run in the background, which may not have sent them all yet.
func awaitValues(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); len(valuesOf(ts, args[0])) < len(args[1:]) && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	holds(ts, false, args)
}

// appendText, given FILE TEXT, adds TEXT, with Go's escapes, to FILE.
func appendText(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.OpenFile(ts.MkAbs(args[0]), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	ts.Check(err)
	_, err = file.WriteString(unescaped(ts, args[1]))
	ts.Check(err)
	ts.Check(file.Close())
}

// age, given TIME FILE..., has the files last modified so long ago.
func age(ts *testscript.TestScript, _ bool, args []string) {
	long, err := time.ParseDuration(args[0])
	ts.Check(err)
	for _, name := range args[1:] {
		ts.Check(os.Chtimes(ts.MkAbs(name), time.Time{}, time.Now().Add(-long)))
	}
}

// gzipFile, given FILE, writes FILE.gz with the same time, and keeps FILE.
func gzipFile(ts *testscript.TestScript, _ bool, args []string) {
	name := ts.MkAbs(args[0])
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(ts.ReadFile(name)))
	ts.Check(err)
	ts.Check(writer.Close())
	info, err := os.Stat(name)
	ts.Check(err)
	ts.Check(os.WriteFile(name+".gz", packed.Bytes(), 0o600))
	ts.Check(os.Chtimes(name+".gz", time.Time{}, info.ModTime()))
}
