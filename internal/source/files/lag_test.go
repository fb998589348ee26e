package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// A lagScene is a real folder, and a Reader that reads only when it is told to.
type lagScene struct {
	*testing.T
	root   string
	reader *Reader
	now    time.Time
}

func newLagScene(t *testing.T) *lagScene { return &lagScene{T: t, root: t.TempDir(), now: time.Now()} }

func (s *lagScene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *lagScene) path(name string) string { return filepath.Join(s.root, name) }

func (s *lagScene) open(set Set) {
	var err error
	set.Root = s.root
	s.reader, err = set.OpenOn(osFiles{}, source.Environment{Console: console.New(io.Discard, console.Quiet, console.ColorNever), MaxRecordSize: 100, WantsLag: true})
	s.must(err)
}

// grow appends lines of ten bytes.
func (s *lagScene) grow(name string, bytes int) {
	file, err := os.OpenFile(s.path(name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	s.must(err)
	_, err = file.WriteString(strings.Repeat("123456789\n", bytes/10))
	s.must(errors.Join(err, file.Close()))
}

// readAll scans after a while, and reads all that it then may.
func (s *lagScene) readAll(after time.Duration) {
	s.now = s.now.Add(after)
	s.reader.ScanBy(s.now)
	for chunk := new(record.Chunk); ; {
		err := s.reader.Next(chunk, s.now)
		if errors.Is(err, ErrIdle) || errors.Is(err, io.EOF) {
			return
		}
		s.must(err)
	}
}

func (s *lagScene) expectLag(when string, bytes int64) {
	s.Helper()
	if s.reader.lag != nil {
		s.reader.lag.keptUntil = time.Time{}
	}
	if lag := s.reader.Lag(); lag != (source.Lag{Known: true, Amount: bytes}) {
		s.Errorf("%s: the lag is %+v, not %d bytes", when, lag, bytes)
	}
}

func TestTheLagOfALogGrowsWhileNothingIsRead(t *testing.T) {
	s := newLagScene(t)
	s.grow("app.log.2", 7000)
	s.grow("app-other.log", 9000)
	s.grow("app.log", 100)
	s.open(Log("app.log"))
	if lag := s.reader.Lag(); lag.Known {
		t.Errorf("before the first scan, the lag is %+v", lag)
	}
	s.readAll(0)
	s.grow("app-other.log", 9000)
	s.expectLag("beside an old rotation and another log", 0)
	s.grow("app.log", 50)
	s.expectLag("after a write", 50)
	s.must(os.Rename(s.path("app.log"), s.path("app.log.1")))
	s.grow("app.log", 200)
	s.expectLag("after a rotation", 250)
	s.readAll(time.Second)
	s.expectLag("once it is read", 0)
	s.must(os.Truncate(s.path("app.log"), 0))
	s.grow("app.log", 30)
	s.expectLag("after a truncation", 30)
}

func TestTheLagOfAFollowedFolderHasFilesThatAreYetToSettle(t *testing.T) {
	s := newLagScene(t)
	s.open(Set{Follow: true, WholeFiles: true, Settle: time.Minute})
	s.readAll(0)
	s.expectLag("while it is empty", 0)
	s.grow("a.txt", 100)
	s.grow("b.txt.part", 7000)
	s.expectLag("after a file has landed", 100)
	s.readAll(time.Second)
	s.expectLag("while it settles", 100)
	s.readAll(time.Hour)
	s.grow("notes.unknown", 9000)
	s.expectLag("once it is read", 0)
	s.must(os.Rename(s.path("a.txt"), s.path("done.txt")))
	s.expectLag("after it was renamed", 0)
}

func TestTheLagsOfShardsAddUp(t *testing.T) {
	var sum int64
	for index := range 2 {
		s := newLagScene(t)
		s.open(Set{Follow: true, Shard: source.Shard{Index: index, Count: 2}})
		s.readAll(0)
		for _, name := range "abcdefghij" {
			s.grow(string(name)+".txt", 10)
		}
		sum += s.reader.Lag().Amount
	}
	if sum != 100 {
		t.Errorf("the lags add up to %d", sum)
	}
}

func TestTheLagOfAFolderLeavesOutAFileThatVanished(t *testing.T) {
	s := newLagScene(t)
	for _, name := range []string{"a.txt", "b.txt", "c.txt"} {
		s.grow(name, 100)
	}
	s.open(Set{OnChange: Skip})
	s.must(s.reader.Next(new(record.Chunk), s.now))
	s.expectLag("after the first file", 200)
	s.must(os.Remove(s.path("b.txt")))
	s.readAll(0)
	s.expectLag("at the end", 0)
}
