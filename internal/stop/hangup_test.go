package stop

import (
	"syscall"
	"testing"
	"time"
)

func TestAHangupIsNeverTheSecondSignal(t *testing.T) {
	for _, first := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		m, now := New(Policy{}, false, time.Minute), time.Unix(1, 0)
		m.Signal(now, first)
		if m.Signal(now.Add(time.Second), syscall.SIGHUP); m.State().Stage != Interrupted {
			t.Errorf("after %v and a hangup, the stage is %d", first, m.State().Stage)
		}
		if m.Signal(now.Add(2*time.Second), syscall.SIGTERM); m.State().Stage != Abandoning {
			t.Errorf("after a further SIGTERM, the stage is %d", m.State().Stage)
		}
	}
}
