package cmd

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"kfeed/internal/bench"
	"kfeed/internal/config"
	"kfeed/internal/console"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/source/stream"
)

// badLines gives lines that are not JSON, until none are left.
type badLines struct{ bytesLeft int }

func (b *badLines) Read(into []byte) (int, error) {
	if b.bytesLeft <= 0 {
		return 0, io.EOF
	}
	n := copy(into, strings.Repeat("x", 999)+"\n")
	b.bytesLeft -= n
	return n, nil
}

func TestBenchStopsReadingAtABadRecord(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	input := &badLines{bytesLeft: 1 << 30}
	ended := make(chan struct{})
	a := &app{stdin: io.MultiReader(input, closeOnRead(ended)), console: console.New(io.Discard, console.Quiet, console.ColorNever)}
	command, _, _ := a.newRootCommand().Find([]string{"bench"})
	if err := command.ParseFlags([]string{"--sandbox", "--format", "jsonl"}); err != nil {
		t.Fatal(err)
	}
	series, err := a.newSeries(command, []string{"t", "bad.jsonl"})
	if err != nil {
		t.Fatal(err)
	}
	stop, err := a.aimAtSandbox(&series.Job)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	series.Job.Source = stream.Files{Input: series.Job.Source.(stream.Files).Input} // unlike a file, it shows how far it was read

	if outcome := series.Run(); !slices.Equal(outcome.Kinds, []problem.Kind{problem.Input}) || outcome.Signal != 0 {
		t.Errorf("the outcome is %+v", outcome)
	}
	select {
	case <-ended:
		t.Error("the whole input was read")
	default:
	}
}

type closeOnRead chan struct{}

func (c closeOnRead) Read([]byte) (int, error) {
	close(c)
	return 0, io.EOF
}

func TestBenchPageFitsItsWordsToTheRecords(t *testing.T) {
	cfg := &config.Config{}
	cfg.Acks, cfg.Idempotence = produce.AcksAll, true
	short := &bench.Trial{Config: cfg, Status: bench.OK, Elapsed: time.Millisecond}
	short.Totals.Acked = 1
	outcome := bench.Outcome{Records: 1, Trials: []*bench.Trial{short, {Config: cfg, Status: bench.Failed}}}
	for generated, remedy := range map[bool]string{true: "raise --records", false: "send more records"} {
		text := (&app{stdout: io.Discard}).benchPage(outcome, generated).text.String()
		for _, want := range []string{remedy, "0 of 1 record delivered"} {
			if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
				t.Errorf("%q is missing from\n%s", want, text)
			}
		}
	}
}
