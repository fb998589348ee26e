//go:build kafka

package e2e

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"kfeed/internal/dev/kafkatest"
)

var slowMegabytes = flag.Int("slow-megabytes", 4, "how much to send to a slow cluster; 40 outlasts every default timeout")

// TestASlowClusterOnlyPausesTheInput uses the default settings. Its runs spend
// their time waiting, so they all go at once.
func TestASlowClusterOnlyPausesTheInput(t *testing.T) {
	t.Parallel()
	const quota, link, lineBytes = 100_000, 250_000, 500
	cluster := kafkatest.New(t, kafkatest.Options{Proxied: true})
	cluster.Broker(1).Proxy.LimitRate(link)
	records := *slowMegabytes * 1_000_000 / lineBytes
	input := writeFile(t, "input", numberedLines(records))
	padding := "pad=" + strings.Repeat("x", lineBytes-20)
	limit := 4*time.Duration(records*lineBytes/quota)*time.Second + patience

	var runs sync.WaitGroup
	defer runs.Wait()
	for slowness, brokers := range map[string]string{"quota": cluster.Bootstrap(), "link": cluster.ProxiedBootstrap()} {
		for _, mode := range []string{"--acks=all", "--acks=1", "--resume"} {
			runs.Go(func() {
				t.Run(slowness+" "+mode, func(t *testing.T) {
					to := missingTopicOn(t, cluster).create(t, 12, nil)
					args := []string{input, "-K", ":", "-H", padding, "--client-id", to.name, mode}
					if mode == "--resume" {
						args = append(args, to.name)
					}
					if slowness == "quota" {
						must(t, cluster.LimitProducer(to.name, quota))
					}
					began := time.Now()
					ended := runToEnd(t, commandWithin(t, limit, binary, produceArgs(brokers, to.name, args)...), "")
					took := time.Since(began)
					ended.wantSuccess(t)
					to.wantEachOnce(t, records)
					t.Logf("%v: %s", took.Round(time.Second), excerpt(ended.stderr))
					if mode == "--resume" {
						// The first burst under a quota is one transaction.
						rate := map[string]int{"quota": quota, "link": link}[slowness]
						wantACommitFor(t, ended, 8*rate, records*lineBytes-20*quota)
					}
				})
			})
		}
	}
}

// wantACommitFor checks that a run has committed at least once for every so many
// bytes, which on a slow cluster stand for seconds.
func wantACommitFor(t *testing.T, ended result, every, bytes int) {
	t.Helper()
	commits := 0
	for line := range strings.Lines(ended.stderr) {
		if _, err := fmt.Sscanf(line, "%d transactions committed", &commits); err == nil {
			break
		}
	}
	if commits < bytes/every {
		t.Errorf("%d commits for %d bytes:\n%s", commits, bytes, excerpt(ended.stderr))
	}
}

func TestWithAcksZeroNothingIsOverTheTopicsLimit(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1, map[string]string{"max.message.bytes": "10000"})
	to.load(t, numberedLines(3000), "-K", ":", "-H", "pad="+strings.Repeat("x", 40), "--acks", "0")
	to.wantEachOnce(t, 3000)
	to.produce(t, strings.Repeat("x", 20_000), "--acks", "0").wantFailure(t, 6, "max.message.bytes (10000)")

	compacted := newTopic(t, 1, map[string]string{"cleanup.policy": "compact"})
	compacted.produce(t, "no key\n", "--acks", "0").wantFailure(t, 6, "compacted")
}
