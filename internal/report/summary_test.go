package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kfeed/internal/problem"
)

func TestSummary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary.json")
	write := func(totals Totals, exitCode int, retries int64) string {
		file, err := CreateSummary(path, []string{"missing.txt"})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "before the run ends", fileText(t, path), "")
		expect(t, "writing", file.Write(totals, exitCode, retries), nil)
		return strings.Join(strings.Fields(fileText(t, path)), "")
	}
	expect(t, "of a run", write(Totals{
		Read: 15, Acked: 1, Sent: 2, Failed: 3, Unknown: 4, Skipped: 5, Bytes: 60, ResumeSkip: 8, ResumeDuplicates: 6,
		Latency:    Latency{1500 * time.Microsecond, 20 * time.Millisecond, time.Second},
		Partitions: []PartitionTotal{{"orders", 2, 3}},
	}, 7, 9), `{"read":15,"acked":1,"sent":2,"failed":3,"unknown":4,"skipped":5,"exit_code":7,"retries":9,"bytes":60,`+
		`"latency_ms":{"p50":1.5,"p99":20,"max":1000},"partitions":[{"topic":"orders","partition":2,"records":3}],`+
		`"resume_skip":8,"resume_duplicates":6,"rejected_earlier":0}`)
	expect(t, "of a failed start", write(Totals{}, 4, 0),
		`{"read":0,"acked":0,"sent":0,"failed":0,"unknown":0,"skipped":0,"exit_code":4,"retries":0,"bytes":0,`+
			`"latency_ms":{"p50":0,"p99":0,"max":0},"partitions":[],"resume_skip":0,"resume_duplicates":0,"rejected_earlier":0}`)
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
	expect(t, "writing", file.Write(Totals{}, 0, 0), nil)
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
