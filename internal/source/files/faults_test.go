package files

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// A landing is a real folder, a job that loads it, and the faults between them.
type landing struct {
	osFiles
	t   *testing.T
	set Set
	now time.Time
	// before may act on the folder, or fail the call, which is "list", "open" or "read".
	before func(call, name string) error

	parts map[int64]source.Part
	sent  []string
}

func newLanding(t *testing.T, namesAndTexts ...string) *landing {
	l := &landing{t: t, set: Set{Root: t.TempDir(), InJob: true}, now: time.Now(), parts: map[int64]source.Part{}}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		l.write(pair[0], pair[1])
	}
	return l
}

func (l *landing) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *landing) write(name, text string) {
	l.must(os.MkdirAll(filepath.Dir(l.set.locate(name)), 0o700))
	l.must(os.WriteFile(l.set.locate(name), []byte(text), 0o600))
}

// at has act come before each such call.
func (l *landing) at(call, name string, act func() error) {
	l.before = func(c, n string) error {
		if c == call && n == l.set.locate(name) {
			return act()
		}
		return nil
	}
}

func (l *landing) fault(call, name string) error {
	if l.before == nil {
		return nil
	}
	if err := l.before(call, name); err != nil {
		return &fs.PathError{Op: call, Path: name, Err: err}
	}
	return nil
}

func (l *landing) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := l.fault("list", name); err != nil {
		return nil, err
	}
	return l.osFiles.ReadDir(name)
}

func (l *landing) Open(name string) (File, error) {
	if err := l.fault("open", name); err != nil {
		return nil, err
	}
	file, err := l.osFiles.Open(name)
	return faultyFile{file, l, name}, err
}

type faultyFile struct {
	File
	landing *landing
	name    string
}

func (f faultyFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.landing.fault("read", f.name); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, offset)
}

// run commits all that it reads, and then has no more faults. It wants an error
// with the text failure, unless that is empty.
func (l *landing) run(failure string) {
	l.t.Helper()
	err := l.read()
	l.before = nil
	if errors.Is(err, io.EOF) != (failure == "") || !strings.Contains(strings.ReplaceAll(err.Error(), l.set.Root+string(filepath.Separator), ""), failure) {
		l.t.Fatalf("got %v, want %q", err, failure)
	}
}

func (l *landing) read() error {
	reader, err := l.set.OpenOn(l, source.Environment{Console: console.New(io.Discard, console.Quiet, console.ColorNever), MaxRecordSize: 100})
	if err != nil {
		return err
	}
	cursor := reader.Resume(source.Resumption{Job: "j", From: source.Position{Parts: slices.Collect(maps.Values(l.parts))}})
	for chunk := new(record.Chunk); ; {
		if err := reader.Next(chunk, l.now); errors.Is(err, ErrIdle) {
			if reader.ScanAt().IsZero() { // a followed set has nothing more for now
				return io.EOF
			}
			l.now = reader.ScanAt()
			continue
		} else if err != nil {
			return err
		}
		for _, r := range chunk.Records {
			l.sent = append(l.sent, string(r.Value))
		}
		cursor.Advance(chunk, len(chunk.Records))
		for _, part := range cursor.Take().Parts {
			if l.parts[part.ID] = part; part.State == nil {
				delete(l.parts, part.ID)
			}
		}
	}
}

func (l *landing) hasSent(want string) {
	l.t.Helper()
	if got := strings.Join(l.sent, " "); got != want {
		l.t.Fatalf("sent %.100q, want %.100q", got, want)
	}
}

func TestWhatCannotBeReadIsNamedAndSentByTheNextRun(t *testing.T) {
	for _, c := range []struct {
		call, name string
		err        syscall.Errno
	}{{"open", "sub/b.log", syscall.EACCES}, {"read", "sub/b.log", syscall.EIO}, {"list", "sub", syscall.EACCES}} {
		t.Run(c.call, func(t *testing.T) {
			l := newLanding(t, "a.log", "a\n", "sub/b.log", "b\n", "z.log", "z\n")
			fail, message := func() error { return c.err }, filepath.FromSlash(c.name)+": "+c.err.Error()
			l.at(c.call, c.name, fail)
			l.run(message)
			l.run("")
			l.hasSent("a b z")

			// Nor is a file that has a position taken for changed or gone, which --on-change would accept.
			l.set.OnChange = Resend
			l.write("sub/b.log", "b\nc\n")
			l.at(c.call, c.name, fail)
			l.run(message)
			l.run("")
			l.hasSent("a b z c")
		})
	}
}

func TestAFileThatVanishesBeforeItsTurnIsNamed(t *testing.T) {
	l := newLanding(t, "a.log", "a\n", "b.log", "b\n", "c.log", "c\n")
	l.at("open", "a.log", func() error { return os.Remove(l.set.locate("b.log")) })
	l.run("b.log vanished before it could be read")
	l.write("b.log", "b\n")
	l.run("")
	l.hasSent("a c b")
}

func TestAFileThatVanishesBeforeItsNewRecordsAreReadIsAChange(t *testing.T) {
	l := newLanding(t, "b.log", "b\n")
	l.run("")
	l.write("a.log", "a\n")
	l.write("b.log", "b\nc\n")
	l.at("open", "a.log", func() error { return os.Remove(l.set.locate("b.log")) })
	l.run(`b.log is gone, and job "j" had read it only up to record 1`)
	l.run("b.log is gone")
	l.write("b.log", "b\nc\n")
	l.run("")
	l.hasSent("b a c")
}

func TestAFileThatVanishesWhileItIsReadIsReadToItsEnd(t *testing.T) {
	const lines = 300_000
	l := newLanding(t, "a.log", strings.Repeat("line\n", lines))
	l.at("read", "a.log", func() error { return os.RemoveAll(l.set.locate("a.log")) })
	l.run("")
	l.run("")
	l.hasSent(strings.TrimSpace(strings.Repeat("line ", lines)))
}

func TestAWholeFileThatChangesWhileItIsReadIsLeftUntilItSettles(t *testing.T) {
	l := newLanding(t, "a.log", "first\nsecond\n")
	l.set.WholeFiles = true
	l.at("read", "a.log", func() error { return os.Truncate(l.set.locate("a.log"), 3) })
	l.run("a.log changed while it was read")
	l.set.Settle = time.Minute
	l.run("")
	l.write("a.log", "a\nb\n")
	l.now = time.Now().Add(time.Hour)
	l.run("")
	l.hasSent("a b")
}

func TestAFinishedFileIsOpenedOnlyUntilItsStampCanBeTrusted(t *testing.T) {
	l := newLanding(t, "a.log", "a\n")
	opens := func() (n int) {
		l.at("open", "a.log", func() error { n++; return nil })
		l.run("")
		return n
	}
	opens()
	if l.now = time.Now().Add(trustedAge); opens() == 0 {
		t.Error("a file that was read when it was new was not opened again")
	}
	if opens() > 0 {
		t.Error("a file that has not changed was opened")
	}
	l.must(os.Chtimes(l.set.locate("a.log"), time.Time{}, time.Unix(1e9, 0)))
	if opens() == 0 {
		t.Error("a file with another time was not opened")
	}
	l.hasSent("a")
}

func TestThePositionOfAFileThatIsGoneIsKeptForAWhile(t *testing.T) {
	l := newLanding(t, "a.log", "a\n")
	l.run("")
	for _, away := range []time.Duration{goneMemory - time.Hour, goneMemory + time.Hour} {
		l.must(os.Remove(l.set.locate("a.log")))
		l.run("")
		l.now = l.now.Add(away)
		l.run("")
		if kept := len(l.parts) > 0; kept != (away < goneMemory) {
			t.Fatalf("after %v, the position is kept: %t", away, kept)
		}
		l.write("a.log", "a\n")
		l.run("")
	}
	l.hasSent("a a")
}
