package cmd

import (
	"io"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sys/unix"
)

// onTerminal makes a new terminal the process's own, and its stdout and stderr.
// What is written to keyboard is typed, and what is read from it is the screen.
func (p *process) onTerminal() (keyboard, terminal *os.File) {
	p.t.Helper()
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	must(p.t, err)
	must(p.t, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	must(p.t, err)
	keyboard = os.NewFile(uintptr(master), "keyboard")
	terminal, err = os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	must(p.t, err)
	p.t.Cleanup(func() { keyboard.Close(); terminal.Close() })
	p.cmd.Stdout, p.cmd.Stderr, p.childEnds = terminal, terminal, append(p.childEnds, terminal)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	p.cmd.Env = append(p.cmd.Env, "TERM=xterm", "NO_COLOR=1")
	return keyboard, terminal
}

func (p *process) watch(screen *os.File) {
	p.reading.Go(func() { _, _ = io.Copy(&p.stderr, screen) }) // it ends with an error, when the process does
}

func TestAStoppedTerminalDelaysNoDeliveryOrSignal(t *testing.T) {
	t.Parallel()
	runTogether(t, map[string][]string{"the first receipts": nil, "every receipt": {"--report", "text"}}, func(t *testing.T, args []string) {
		b := startBroker(t)
		b.inMidLoad(b.door.dropConnections)
		p := newProcess(t, b.addr)
		p.cmd.Args = append([]string{"kfeed", "produce", testTopic, "-b", b.addr, "--summary", "summary.json", "-v"}, smallBatches(args...)...)
		keyboard, terminal := p.onTerminal()
		_, err := keyboard.WriteString("\x13") // Ctrl-S
		must(t, err)
		await(t, "the terminal to stop", func() bool {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(terminal.Fd()), Events: unix.POLLOUT}}, 0)
			return n == 0 && err == nil
		})
		p.load(numbered(1, manyLines))
		b.awaitStored(manyLines)
		p.signal(syscall.SIGTERM)
		p.expectExit(143)
		if s := p.auditCutShort(b); s.Acked != manyLines {
			t.Errorf("not all is acked: %+v", s)
		}
	})
}

func TestATerminalThatHangsUpStopsTheRunInGoodOrder(t *testing.T) {
	t.Parallel()
	catchHangups(t)
	b := startBroker(t)
	p := newProcess(t, b.addr)
	keyboard, _ := p.onTerminal()
	p.start().write(numbered(1, manyLines))
	b.awaitStored(pastAPipe)
	keyboard.Close()
	p.expectExit(129, 141) // the failed write may end the run before the signal comes
	if s := p.auditCutShort(b); s.Acked != s.Read {
		t.Errorf("not all that was read is acked: %+v", s)
	}
}

// The shell passes SIGHUP on when it gets round to it. Here it never does.
func TestAHangupEndsTypingBeforeItsSignalComes(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	p := newProcess(t, b.addr)
	receipts := p.cmd.Stdout
	keyboard, terminal := p.onTerminal()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr.Setctty = terminal, receipts, &p.stderr, false
	p.start()
	_, err := keyboard.WriteString("whole\nhalf")
	must(t, err)
	p.awaitReceipts(1)
	keyboard.Close()
	p.expectExit(129)
	if p.says("^error") > 0 {
		t.Error("the hangup was taken for an error")
	}
}

func TestATemplateSendsNoEscapesToATerminal(t *testing.T) {
	t.Parallel()
	const name = "a\x1b[2J\u009b.txt"
	p := newProcess(t, "")
	p.cmd.Args = []string{"kfeed", "produce", testTopic, name, "--sandbox", "--report-format", "<{{.source}}>"}
	must(t, os.WriteFile(p.path(name), []byte("x\n"), 0o600))
	screen, _ := p.onTerminal()
	p.start().watch(screen)
	p.expectExit(0)
	p.expectMessage(`<a\\x1b\[2J\\u009b\.txt>`)
}

func TestPeekSendsNoEscapesToATerminal(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.beginWith("é\x1b\x7f\u009b\u202e")(kgo.TryCommit)
	p := b.peek()
	screen, _ := p.onTerminal()
	p.startUnread().watch(screen)
	p.expectExit(0)
	p.expectMessage(`"value":"é\\u001b\\u007f\\u009b\\u202e"`)
}
