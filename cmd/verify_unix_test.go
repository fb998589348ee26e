//go:build unix

package cmd

import (
	"os"
	"sync"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestASignalEndsAVerificationWithNoVerdictAndNoFiles(t *testing.T) {
	t.Parallel()
	for signal, exitCode := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, testTopic))
		must(t, err)
		t.Cleanup(cluster.Close)
		address := cluster.ListenAddrs()[0]
		newProcess(t, address).load("a\n").expectExit(0)

		fetching := make(chan struct{})
		noteFetch := sync.OnceFunc(func() { close(fetching) })
		cluster.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			noteFetch()
			return nil, nil, true // it is never answered
		})
		p, temp := newProcess(t, address), t.TempDir()
		p.cmd.Args, p.cmd.Env = []string{"kfeed", "verify", testTopic, "-b", address}, append(p.cmd.Env, "TMPDIR="+temp)
		p.load("a\n")
		awaitClosed(t, "a fetch", fetching)
		p.signal(signal)
		p.expectExit(exitCode)
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 || p.receipts.String() != "" {
			t.Errorf("%v left %v (%v), and printed %q", signal, left, err, &p.receipts)
		}
	}
}
