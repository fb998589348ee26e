//go:build kafka

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func (to topic) wantVerdict(t *testing.T, exitCode int, phrase, stdin string, args ...string) {
	t.Helper()
	r := runToEnd(t, command(t, binary, append([]string{"verify", to.name, "-b", to.cluster.Bootstrap(), "--exact"}, args...)...), stdin)
	if r.exitCode != exitCode || !strings.Contains(r.stdout, phrase) {
		t.Errorf("exit code %d, want %d and %q:\n%s%s", r.exitCode, exitCode, phrase, r.stdout, excerpt(r.stderr))
	}
}

func TestVerifyComparesTimestampsUnlessTheBrokerSetsThem(t *testing.T) {
	t.Parallel()
	at := func(ago time.Duration) []string {
		return []string{"-K", ":", "--timestamp", time.Now().Add(-ago).Format(time.RFC3339)}
	}
	const input = "a:1\nb:2\na:3\n"
	loaded := at(time.Minute)
	for kind, ofOtherTimes := range map[string]int{"CreateTime": 11, "LogAppendTime": 0} {
		to := newTopic(t, 2, map[string]string{"message.timestamp.type": kind})
		to.load(t, input, append(loaded, "--atomic")...)
		to.wantVerdict(t, 0, "OK", input, loaded...)
		to.wantVerdict(t, ofOtherTimes, "expected", input, at(time.Hour)...)
		to.wantVerdict(t, 11, "out of order  1\n  stdin:1 at partition", "a:3\nb:2\na:1\n", loaded...)
	}
}

func TestVerifyPassesATopicBeforeAndAfterItsCompaction(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1, map[string]string{"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0", "delete.retention.ms": "0"})
	flags := []string{"-K", ":", "-Z"}
	var input strings.Builder
	for i := range 100 {
		fmt.Fprintf(&input, "k%d:%d\n", i%10, i)
	}
	input.WriteString("k0:\n")
	to.load(t, input.String(), flags...)
	to.wantVerdict(t, 0, "OK", input.String(), flags...)

	// Only a later record rolls the segment, and so lets the cleaner at it.
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		to.load(t, "roll:1\n", flags...)
		records, err := to.cluster.ReadTopic(to.name)
		if must(t, err); records[0].Offset > 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("the topic was not compacted")
		}
	}
	input.WriteString("roll:1\n")
	to.wantVerdict(t, 0, "expected      11\nfound         11\n", input.String(), flags...)
	to.wantVerdict(t, 11, "stdin:103, whose key ends in another record", input.String()+"k1:\n", flags...)
	to.wantVerdict(t, 11, "stdin:103", input.String()+"k0:back\n", flags...)
}
