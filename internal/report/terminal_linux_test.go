package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"kfeed/internal/console"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// A screen passes for a terminal, by lending a pseudo-terminal's descriptor,
// and keeps what is written to it.
type screen struct {
	transcript
	fd uintptr
}

func (s *screen) Fd() uintptr { return s.fd }

func newScreen(t *testing.T, columns uint16) *screen {
	t.Helper()
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "1")
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pty.Close() })
	if err := unix.IoctlSetWinsize(int(pty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: 24}); err != nil {
		t.Fatal(err)
	}
	return &screen{fd: pty.Fd()}
}

// visible is the text left once erased lines are gone.
func (s *screen) visible() []string {
	rows := strings.Split(s.String(), "\n")
	for i, row := range rows {
		versions := strings.Split(row, "\r\x1b[K")
		rows[i] = versions[len(versions)-1]
	}
	return rows
}

func (s *screen) lastRow() string { return s.visible()[len(s.visible())-1] }

func (s *screen) start(opts Options) *fixture {
	opts.Console = console.New(s, console.Normal, console.ColorAuto)
	return start(opts)
}

func TestAFileLoadOnATerminal(t *testing.T) {
	s := newScreen(t, 80)
	synctest.Test(t, func(t *testing.T) {
		f := s.start(Options{Out: s, Input: source.Stored, Progress: func() (int64, int64) { return 500, 1000 }})
		f.deliver(liveChunk(0, 100))
		time.Sleep(progressDelay - time.Millisecond)
		rows := s.visible()
		expect(t, "last receipt", rows[shownReceipts-1], "orders.txt:20 acked orders[2]@60")
		expect(t, "then", strings.Join(rows[shownReceipts:], "\n"),
			lines("further receipts are hidden; to see all, redirect them or add --report text"))

		time.Sleep(2 * time.Millisecond)
		const bar = "[######------]  50%  500 B/1 kB  100 records  200/s  1s left"
		expect(t, "bar", s.lastRow(), bar)

		c := liveChunk(100, 100)
		for i := range 50 {
			c.Records[2*i].Reject(tooLong(0))
		}
		f.deliver(c)
		synctest.Wait()
		expect(t, "bar, below the failures", s.lastRow(), bar)

		f.finish(t)
		text := strings.Join(s.visible(), "\n")
		expect(t, "bar at the end", strings.Contains(text, "#"), false)
		expect(t, "acked receipts", strings.Count(text, " acked "), shownReceipts)
		expect(t, "failed receipts", strings.Count(text, " failed "), shownFailures)
		expect(t, "notes", strings.Count(text, "hidden"), 1)
	})
}

func TestAShortLoadHidesNothing(t *testing.T) {
	s := newScreen(t, 80)
	synctest.Test(t, func(t *testing.T) {
		f := s.start(Options{Out: s, Input: source.Stored})
		f.deliver(liveChunk(0, shownReceipts))
		f.finish(t)
		var want strings.Builder
		for i := range shownReceipts {
			fmt.Fprintf(&want, "orders.txt:%d acked orders[2]@%d\n", i+1, 41+i)
		}
		expect(t, "screen", s.String(), want.String())
	})
}

func TestABlockedPipeLeavesTheTerminalWorking(t *testing.T) {
	s := newScreen(t, 12)
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		f := s.start(Options{Out: writer, Input: source.Piped})
		f.deliver(liveChunk(0, 5))
		time.Sleep(time.Second)
		expect(t, "counter", s.lastRow(), "5 records")
		f.Add(liveChunk(5, 1))
		f.Settle(outcome(record.Failed, tooLong(0), 5))
		expect(t, "failed", f.Close().Failed, 1)
		synctest.Wait()
		expect(t, "error", s.visible()[0], "error: orders.txt:6:    100 bytes   is too long") // folded at 12 columns
		_ = reader.Close()
	})
}

func TestATemplateEscapesNamesOnlyForATerminal(t *testing.T) {
	s := newScreen(t, 80)
	var file transcript
	for _, out := range []io.Writer{s, &file} {
		f := start(Options{Out: out, Input: source.Piped, Template: mustParse(t, "{{.source}}")})
		c := liveChunk(0, 1)
		c.Source = "a\x1bb"
		f.deliver(c)
		f.finish(t)
	}
	expect(t, "terminal", s.String(), `a\x1bb`+"\n")
	expect(t, "file", file.String(), "a\x1bb\n")
}
