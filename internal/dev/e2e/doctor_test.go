//go:build kafka

package e2e

import (
	"strings"
	"testing"
)

func TestDoctorReadsARealTopicAndLeavesItAlone(t *testing.T) {
	t.Parallel()
	doctor := func(to topic, exitCode int, phrases ...string) {
		t.Helper()
		cmd := command(t, binary, "doctor", to.name, "-b", broker.Bootstrap(), "-z", "lz4", "--connect-timeout", "30s")
		output, err := cmd.CombinedOutput()
		t.Logf("%s", output)
		if got := cmd.ProcessState.ExitCode(); got != exitCode {
			t.Errorf("exit code %d, want %d: %v", got, exitCode, err)
		}
		for _, phrase := range phrases {
			if !strings.Contains(strings.Join(strings.Fields(string(output)), " "), phrase) {
				t.Errorf("the report lacks %q", phrase)
			}
		}
	}
	to := newTopic(t, 3, map[string]string{
		"cleanup.policy": "compact", "compression.type": "gzip", "max.message.bytes": "5000", "message.timestamp.type": "LogAppendTime",
	})
	doctor(to, 0, "✓ tcp", "✓ kafka", "✓ topic", "✓ write", "✓ idempotence", "✓ partitions", "replication.factor is 1",
		"max.message.bytes of 5000", "use -z gzip", "! timestamps", "! keys")
	if n := to.count(t); n != 0 {
		t.Errorf("doctor wrote %d records", n)
	}

	// Doctor only warns of this, as the broker takes the write.
	strict := newTopic(t, 1, map[string]string{"min.insync.replicas": "2"})
	doctor(strict, 0, "min.insync.replicas=2 is above replication.factor=1")
	strict.load(t, "v\n", "--acks", "all")

	typo := topic{broker, to.name + "x"}
	doctor(typo, 6, "✗ topic", "did you mean", "- write not checked")
	if _, err := broker.Leaders(typo.name); err == nil {
		t.Error("doctor created the missing topic")
	}
}
