package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

func TestReceiptsWaitForTheDecisionInBoundedMemory(t *testing.T) {
	const chunks, size, budget = 100, 1000, 1 << 20
	for _, status := range []record.Status{record.Acked, record.Failed, record.Unknown} {
		t.Run(status.String(), func(t *testing.T) {
			folder := t.TempDir()
			t.Setenv("TMPDIR", folder)
			path := filepath.Join(folder, "dead.jsonl")
			letters, err := OpenDeadLetters(path, nil, false)
			expect(t, "error", err, nil)
			defer letters.Close()
			f := start(Options{Transactional: true, Budget: budget, DeadLetters: letters})
			for i := range chunks {
				f.deliver(liveChunk(record.Ordinal(i*size), size))
				expect(t, "ready", f.Prepare(t.Context()), true)
				if held := f.used.Load(); held > budget/4 {
					t.Fatalf("the ledger holds %d bytes", held)
				}
			}
			expect(t, "receipts before the decision", f.stdout.String(), "")

			f.Decide(status, problem.New(problem.Aborted, "no commit"))
			totals := f.finish(t)
			counts := map[record.Status]int64{record.Acked: totals.Acked, record.Failed: totals.Failed, record.Unknown: totals.Unknown}
			expect(t, "total", counts[status], chunks*size)
			expect(t, "partitions are listed", len(totals.Partitions) > 0, status == record.Acked)
			lines := strings.Split(strings.TrimSuffix(f.stdout.String(), "\n"), "\n")
			expect(t, "receipts", len(lines), chunks*size)
			for i, line := range lines {
				if !strings.HasPrefix(line, place{"orders.txt", int64(i + 1)}.String()+" "+status.String()) || strings.Contains(line, "@") != (status == record.Acked) {
					t.Fatalf("receipt %d is %q", i+1, line)
				}
			}
			expect(t, "dead letters", int64(strings.Count(fileText(t, path), `"value":"value"`)), chunks*size-totals.Acked)
			left, _ := os.ReadDir(folder)
			expect(t, "files", len(left), 1)
		})
	}
}

func TestReceiptsThatCannotBeKeptForbidTheCommit(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	var told error
	f := start(Options{Transactional: true, Budget: 1, OnWriteError: func(err error) { told = err }})
	f.deliver(liveChunk(0, 10))
	expect(t, "ready", f.Prepare(t.Context()), false)
	expect(t, "kind", problem.From(told).Kind, problem.Output)
	f.Decide(record.Failed, problem.New(problem.Aborted, "no commit"))
	expect(t, "failed", f.Close().Failed, 10)
}
