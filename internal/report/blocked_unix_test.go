//go:build unix

package report

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

func TestABlockedDeadLetterFileHoldsBackOnlyTheCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dead.fifo")
	expect(t, "mkfifo", syscall.Mkfifo(path, 0o600), nil)
	letters, err := OpenDeadLetters(path, nil, false)
	expect(t, "opening", err, nil)
	f := start(Options{Style: None, Transactional: true, DeadLetters: letters})
	f.deliver(liveChunk(0, 2))
	expect(t, "ready with no dead letter", f.Prepare(t.Context()), true)

	c := liveChunk(2, 1)
	c.Records[0].Reject(tooLong(0))
	f.Add(c)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, "ready", f.Prepare(cancelled), false)
	f.Decide(record.Failed, problem.New(problem.Aborted, "no commit"))

	reader, err := os.Open(path)
	expect(t, "opening the other end", err, nil)
	defer reader.Close()
	expect(t, "failed", f.Close().Failed, 3)
	text, err := io.ReadAll(reader)
	expect(t, "reading", err, nil)
	expect(t, "dead letters", strings.Count(string(text), "\n"), 3)
}
