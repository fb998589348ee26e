package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kfeed/internal/problem"
)

func TestSummary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary.json")
	started := time.Date(2024, 3, 1, 13, 0, 0, 0, time.FixedZone("", 3600))
	write := func(totals Totals, run Run) string {
		file, err := CreateSummary(path, []string{"missing.txt"})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "before the run ends", fileText(t, path), "")
		expect(t, "writing", file.Write(totals, run), nil)
		return strings.Join(strings.Fields(fileText(t, path)), "")
	}
	expect(t, "of a run", write(Totals{
		Read: 15, Acked: 1, Sent: 2, Failed: 3, Unknown: 4, Skipped: 5, Bytes: 60, ResumeSkip: 8, ResumeDuplicates: 6,
		Latency:    Latency{1500 * time.Microsecond, 10 * time.Millisecond, 20 * time.Millisecond, 30 * time.Millisecond, time.Second},
		Partitions: []PartitionTotal{{"orders", 2, 3, 0, 7}, {"orders", 3, 2, absent, absent}},
		Errors:     []ErrorCount{{problem.New(problem.Input, "bad").WithHint("mend").AtLine("-", 4), 3}, {problem.New(problem.Refused, "fenced"), 1}},
	}, Run{"march", started, 2500 * time.Millisecond, 7, 9}), `{"read":15,"acked":1,"sent":2,"failed":3,"unknown":4,"skipped":5,"exit_code":7,"retries":9,"bytes":60,`+
		`"latency_ms":{"p50":1.5,"p95":10,"p99":20,"p99_9":30,"max":1000},`+
		`"partitions":[{"topic":"orders","partition":2,"records":3,"first_offset":0,"last_offset":7},`+
		`{"topic":"orders","partition":3,"records":2,"first_offset":null,"last_offset":null}],`+
		`"resume_skip":8,"resume_duplicates":6,"rejected_earlier":0,"job":"march","started":"2024-03-01T12:00:00.000Z","elapsed_ms":2500,`+
		`"errors":[{"message":"stdin:4:bad","count":3,"hint":"mend","source":"-","line":4},{"message":"fenced","count":1}]}`)
	expect(t, "of a failed start", write(Totals{}, Run{Started: started, ExitCode: 4}),
		`{"read":0,"acked":0,"sent":0,"failed":0,"unknown":0,"skipped":0,"exit_code":4,"retries":0,"bytes":0,`+
			`"latency_ms":{"p50":0,"p95":0,"p99":0,"p99_9":0,"max":0},"partitions":[],"resume_skip":0,"resume_duplicates":0,"rejected_earlier":0,`+
			`"job":null,"started":"2024-03-01T12:00:00.000Z","elapsed_ms":0,"errors":[]}`)
}

func TestTheSummarysErrorsAreBoundedAndAllCounted(t *testing.T) {
	const n = 3 * maxCauses
	for _, printEach := range []bool{false, true} {
		f := start(Options{Style: None, EveryFailure: printEach})
		f.Add(rejectedChunk(n, func(line int64) *problem.Error { return tooLong(line).WithCause(fmt.Sprint(line)) }))
		totals := f.finish(t)
		totals.AddErrors(slices.Repeat([]*problem.Error{tooLong(1)}, n))
		var sum int64
		for _, cause := range totals.Errors {
			sum += cause.Count
		}
		expect(t, "entries", len(totals.Errors), 2*(maxCauses+1))
		expect(t, "their counts", sum, 2*n)
	}
}

func TestBadSummaryPathsAreRefusedUpFront(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("orders.txt", []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]problem.Kind{
		"no/such/summary.json": problem.Output, ".": problem.Output, "-": problem.Usage, "./orders.txt": problem.Usage,
	} {
		if _, err := CreateSummary(path, []string{"-", "orders.txt"}); err == nil || problem.From(err).Kind != want {
			t.Errorf("%s: %v", path, err)
		}
	}
	expect(t, "the input", fileText(t, "orders.txt"), "precious")
}

func TestNoPathMeansNoSummary(t *testing.T) {
	file, err := CreateSummary("", nil)
	expect(t, "creating", err, nil)
	expect(t, "writing", file.Write(Totals{}, Run{}), nil)
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
