package stop

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

var start = time.Unix(1, 0)

func TestASignalsEchoIsNotASecondSignal(t *testing.T) {
	m := New(Policy{}, false, time.Hour)
	m.Signal(start, syscall.SIGTERM)
	if m.Signal(start.Add(signalEcho), syscall.SIGTERM); m.State().Stage != Interrupted {
		t.Errorf("after an echo, the stage is %d", m.State().Stage)
	}
	if m.Signal(start.Add(signalEcho+1), syscall.SIGINT); m.State().Stage != Abandoning {
		t.Errorf("after a second signal, the stage is %d", m.State().Stage)
	}
	if signal := m.Verdict(nil, false).Signal; signal != syscall.SIGTERM {
		t.Errorf("the verdict blames %v, and not the first signal", signal)
	}
}

func TestAHangupOutranksTheClosedTerminal(t *testing.T) {
	m := New(Policy{}, false, time.Hour)
	m.OutputClosed(start)
	m.Signal(start.Add(time.Second), syscall.SIGHUP)
	if signal := m.Verdict(nil, false).Signal; signal != syscall.SIGHUP || m.State().Stage != Interrupted {
		t.Errorf("got %v at stage %d", signal, m.State().Stage)
	}
}

func TestARunThatEndsEarlyForNoCauseIsNoSuccess(t *testing.T) {
	m := New(Policy{}, true, time.Hour)
	m.InputEnded()
	m.TransactionEnded(record.Failed)
	if kinds := m.Verdict(nil, false).Kinds; !slices.Equal(kinds, []problem.Kind{problem.Internal}) {
		t.Errorf("the verdict has %v", kinds)
	}
}

func TestGivingUpAfterTheCommitIsNoFailure(t *testing.T) {
	for status, want := range map[record.Status][]problem.Kind{record.Acked: nil, record.Failed: {problem.Expired}} {
		m := New(Policy{}, true, time.Second)
		m.InputEnded()
		m.Signal(start, syscall.SIGTERM)
		m.Tick(m.CloseDeadline())
		m.SenderHalted(m.State().AbandonCause)
		m.TransactionEnded(status)
		if kinds := m.Verdict(nil, true).Kinds; !slices.Equal(kinds, want) {
			t.Errorf("a transaction that is %s gives %v, want %v", status, kinds, want)
		}
	}
}
