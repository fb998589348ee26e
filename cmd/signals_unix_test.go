//go:build unix

package cmd

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A stop is a way to tell a run to end, and its exit code if all else is well.
type stop struct {
	apply func(*process)
	code  int
}

var stops = map[string]stop{
	"SIGINT":        {func(p *process) { p.signal(syscall.SIGINT) }, 130},
	"SIGTERM":       {func(p *process) { p.signal(syscall.SIGTERM) }, 143},
	"closed stdout": {func(p *process) { p.stdout.Close() }, 141},
}

// pastAPipe is a number of receipts that no pipe holds.
const pastAPipe = 10_000

func TestASlowPipeIsSentLineByLine(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := newProcess(t, b.addr).start()
	for line := 1; line <= 3; line++ {
		p.write(numbered(line, line))
		p.awaitReceipts(line)
	}
	p.stdin.Close()
	p.expectExit(0)
	if s := p.audit(b); s.Acked != 3 {
		t.Errorf("%d records are acked", s.Acked)
	}
}

func TestAStopWhileStdinIsIdle(t *testing.T) {
	t.Parallel()
	runTogether(t, stops, func(t *testing.T, stop stop) {
		b := startBroker(t)
		p := newProcess(t, b.addr).start()
		p.write(numbered(1, 2) + "3")
		p.awaitReceipts(2)
		stop.apply(p)
		p.expectExit(stop.code)
		p.expectMessage(`^2 acked in `)
		p.audit(b)
	})
}

func TestAStopInMidLoadDeliversAllThatWasRead(t *testing.T) {
	t.Parallel()
	runTogether(t, stops, func(t *testing.T, stop stop) {
		b := startBroker(t)
		reached, stopped := make(chan struct{}), make(chan struct{})
		b.inMidLoad(func() {
			close(reached)
			select {
			case <-stopped:
			case <-t.Context().Done():
			}
		})
		p := newProcess(t, b.addr, smallBatches("--buffer-memory", "128KiB")...).load(numbered(1, 10*manyLines))
		awaitClosed(t, "the middle of the load", reached)
		stop.apply(p)
		p.awaitMessage(`stopping`)
		close(stopped)
		p.expectExit(stop.code)
		audit := p.audit
		if stop.code == 141 {
			audit = p.auditCutShort
		}
		if s := audit(b); s.Acked != s.Read || s.Read == 10*manyLines {
			t.Errorf("want a part of the input, all of it acked: %+v", s)
		}
	})
}

func TestAStopWhileStdoutIsBlocked(t *testing.T) {
	t.Parallel()
	runTogether(t, stops, func(t *testing.T, stop stop) {
		runTogether(t, map[string]bool{"alone": false, "with stderr": true}, func(t *testing.T, withStderr bool) {
			b := startBroker(t)
			p := newProcess(t, b.addr)
			if withStderr {
				p.cmd.Stderr = p.cmd.Stdout
			}
			p.startUnread().write(numbered(1, manyLines))
			b.awaitStored(pastAPipe)
			stop.apply(p)
			p.expectExit(stop.code)
			if !withStderr {
				p.readStdout()
				p.reading.Wait()
				p.expectMessage(`^[\d,]+ acked in `)
			}
			if s := p.auditCutShort(b); s.Acked != s.Read {
				t.Errorf("not all that was read is acked: %+v", s)
			}
		})
	})
}

func TestASignalWhileOnlyReceiptsAreLeftToWrite(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := newProcess(t, b.addr).startUnread()
	_, err := p.stdin.WriteString(numbered(1, pastAPipe))
	must(t, err)
	p.stdin.Close()
	b.awaitStored(pastAPipe)
	p.signal(syscall.SIGTERM)
	p.expectExit(143)
	p.auditCutShort(b)
}

func TestAStopWhileTheClusterIsDownEndsAtTheCloseTimeout(t *testing.T) {
	t.Parallel()
	runTogether(t, stops, func(t *testing.T, stop stop) {
		b := startBroker(t)
		p := newProcess(t, b.addr, "--close-timeout", "500ms").start()
		p.write(numbered(1, 2))
		p.awaitReceipts(2)
		b.goDown()
		p.write(numbered(3, 5))
		p.awaitMessage(`^warning: orders\[\d\]: .*connection refused.*; \d+s left$`)
		stop.apply(p)
		// A request may have left before the process saw its connection close.
		p.expectExit(9, 7)
		p.expectMessage(`^error: .*--close-timeout \(500ms\)`)
		audit := p.audit
		if stop.code == 141 {
			audit = p.auditCutShort
		}
		if s := audit(b); s.Acked != 2 || s.Read != 5 {
			t.Errorf("want 2 of 5 acked: %+v", s)
		}
	})
}

func TestAClosedStdoutEndsAStallAfterTheInputHasEnded(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	silent := b.goSilent(1)
	p := newProcess(t, b.addr, "--close-timeout", "500ms").load(numbered(1, 2))
	awaitClosed(t, "a request", silent)
	p.stdout.Close()
	p.expectExit(7)
	p.expectMessage(`^error: .*--close-timeout \(500ms\)`)
	p.auditCutShort(b)
}

func TestASignalEndsTheWaitForACluster(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	asked := b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Err: kerr.LeaderNotAvailable, Count: -1})
	p := newProcess(t, b.addr, "--connect-timeout", "10m").load(numbered(1, 2))
	await(t, "a request for metadata", func() bool { return asked.Hits() > 0 })
	p.signal(syscall.SIGINT)
	p.expectExit(130)
	if s := p.audit(b); s.Read > 0 {
		t.Errorf("records were read: %+v", s)
	}
}

func TestASecondSignalSettlesAtOnce(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	silent := b.goSilent(2)
	// These lines are read at once, and most of them must wait for their turn.
	p := newProcess(t, b.addr, smallBatches("--close-timeout", "10m", "--max-in-flight", "1")...).load(numbered(1, 3000))
	awaitClosed(t, "the middle of the load", silent)
	p.signal(syscall.SIGINT)
	p.awaitMessage(`interrupt again`)
	p.signal(syscall.SIGTERM)
	p.expectExit(7)
	p.expectMessage(`^error: .*second signal`)
	if s := p.audit(b); s.Acked == 0 || s.Unknown == 0 || s.Failed == 0 {
		t.Errorf("want what was attempted unknown, and the rest failed: %+v", s)
	}
}

// Ctrl-C also ends the program upstream, so the end of input races the signal.
func TestAHalfReadLineIsDroppedWhenTheWholePipelineIsInterrupted(t *testing.T) {
	t.Parallel()
	for range 20 {
		b := startBroker(t)
		p := newProcess(t, b.addr).start()
		source, typed := pipe(t)
		upstream := exec.CommandContext(t.Context(), "cat")
		upstream.Stdin, upstream.Stdout = source, p.stdin
		upstream.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.cmd.Process.Pid}
		must(t, upstream.Start())
		p.stdin.Close()
		_, err := typed.WriteString(numbered(1, 2) + "3")
		must(t, err)
		p.awaitReceipts(2)

		must(t, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT))
		p.expectExit(130)
		typed.Close()
		_ = upstream.Wait() // it was interrupted
		if s := p.audit(b); s.Read != 2 {
			t.Fatalf("want only the two whole lines read: %+v", s)
		}
	}
}

func TestReceiptsWrittenBeforeAKillAreTrue(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.goSilent(4 * midLoad) // receipts come a chunk of input at a time
	p := newProcess(t, b.addr, smallBatches()...).load(numbered(1, manyLines))
	p.awaitReceipts(100)
	p.signal(syscall.SIGKILL)
	p.wait()
	if statuses := p.auditReceipts(placesIn(b)); statuses["acked"] < 100 {
		t.Errorf("the receipts say %v", statuses)
	}
}

func TestAHangupActsAsSIGTERM(t *testing.T) {
	t.Parallel()
	catchHangups(t)
	b := startBroker(t)
	p := newProcess(t, b.addr).start()
	p.write(numbered(1, manyLines))
	p.awaitReceipts(1)
	p.signal(syscall.SIGHUP)
	p.expectExit(129)
	if s := p.audit(b); s.Acked != s.Read {
		t.Errorf("not all that was read is acked: %+v", s)
	}
}

func TestAnIgnoredHangupStaysIgnored(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := newProcess(t, b.addr)
	p.cmd.Path, p.cmd.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' HUP; exec "$@"`, "sh", p.cmd.Path}, p.cmd.Args[1:]...)
	p.start().write(numbered(1, 1))
	p.awaitReceipts(1)
	p.signal(syscall.SIGHUP)
	p.write(numbered(2, 2))
	p.awaitReceipts(2)
	p.stdin.Close()
	p.expectExit(0)
}

func TestASignalEndsTheCheckOfManyFiles(t *testing.T) {
	t.Parallel()
	p := newProcess(t, "")
	// Each check inflates a long run of blanks in search of the first record, so
	// all of them take far longer than a test waits.
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(append(bytes.Repeat([]byte(" "), 16<<20), "{}"...))
	must(t, errors.Join(err, packer.Close()))
	must(t, os.WriteFile(p.path("a.json.gz"), packed.Bytes(), 0o600))
	p.cmd.Args = append([]string{"kfeed", "produce", testTopic, "--sandbox", "--summary", "summary.json"}, slices.Repeat([]string{"a.json.gz"}, 20_000)...)
	p.start().awaitMessage(`^sandbox: `)
	p.signal(syscall.SIGTERM)
	p.expectExit(143)
	if s := p.summary(); s.Read != 0 || s.ExitCode != 143 {
		t.Errorf("the summary is %+v", s)
	}
}
