//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"kfeed/internal/benchmark/discard"
)

func TestMain(m *testing.M) {
	serveAsLauncher()
	m.Run()
}

func TestInputIsSeededKeyedJSON(t *testing.T) {
	const lines = 1000
	generate := func(seed uint64) []byte {
		path := filepath.Join(t.TempDir(), "input")
		size, err := writeInput(path, lines, seed)
		if err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(path)
		if err != nil || int64(len(data)) != size {
			t.Fatalf("read %d of %d bytes: %v", len(data), size, err)
		}
		return data
	}
	input := generate(1)
	if !bytes.Equal(input, generate(1)) || bytes.Equal(input, generate(2)) {
		t.Error("the seed does not decide the input")
	}
	if n, each := bytes.Count(input, []byte("\n")), len(input)/lines; n != lines || each < 115 || each > 125 {
		t.Errorf("%d lines of %d bytes", n, each)
	}
	for line := range bytes.Lines(input) {
		if _, value, _ := bytes.Cut(line, []byte("\t")); !json.Valid(value) {
			t.Fatalf("not a key and JSON: %q", line)
		}
	}
}

func TestAContenderThatLosesRecordsHasNoResult(t *testing.T) {
	idle := contender{"idle", func(workload, destination) ([]string, error) { return []string{"true"}, nil }}
	r := row{start: discarding(discard.Options{Partitions: 1}), contenders: []contender{idle}}
	_, err := r.measure(t.Context(), workload{dir: t.TempDir(), input: os.DevNull, lines: 10}, 1)
	if want := "idle: 0 records arrived for 10 lines"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAnUnexpectedExitCodeHasNoResult(t *testing.T) {
	_, err := workload{dir: t.TempDir()}.launch(t.Context(), invocation{argv: []string{"false"}})
	if err == nil || !strings.HasPrefix(err.Error(), "exit code 1, want 0") {
		t.Errorf("got %v", err)
	}
}

func TestAChildIsNotChargedForThisProgramsMemory(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 128<<20)
	s, err := workload{dir: t.TempDir()}.launch(t.Context(), invocation{argv: []string{"true"}})
	if err != nil || s.residentBytes <= 0 || s.residentBytes >= int64(len(ballast)) {
		t.Errorf("a peak of %d bytes: %v", s.residentBytes, err)
	}
	runtime.KeepAlive(ballast)
}

func TestARowShowsMediansAndTheirRatio(t *testing.T) {
	taking := func(seconds ...time.Duration) (samples []sample) {
		for _, s := range seconds {
			samples = append(samples, sample{wall: s * time.Second, cpu: s * time.Second / 2, residentBytes: 30e6, sentBytes: 5e6})
		}
		return samples
	}
	var out strings.Builder
	r := row{contenders: []contender{{name: "a"}, {name: "b"}}}
	if err := printRow(&out, r, [][]sample{taking(9, 1, 2), taking(6, 4, 20, 3)}, 100); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	want := []string{"b", "5.00", "3.00-20.00", "20", "2.50", "30", "5.0", "2.50x"}
	if got := strings.Fields(lines[len(lines)-1]); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
