//go:build kafka

package e2e

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestAKilledGeneratorGoesOnAndIsVerified(t *testing.T) {
	t.Parallel()
	const records, kills = 20_000, 3
	to := newTopic(t, 3, nil)
	args := []string{
		"--generate", strconv.Itoa(records), "--distinct-keys", "50", "--resume", to.name,
		"--value-format", "avro", "--value-schema", schemas + "payment.avsc", "--framing", "none",
	}
	job := &crashingJob{to: to, args: args, random: rand.New(rand.NewPCG(records, 0)), rate: records / kills}
	for range kills {
		job.crash(t, nil)
	}
	if sent := len(to.load(t, "", args...)); sent == 0 || sent == records {
		t.Errorf("the last run sent %d of %d records, so the kills proved nothing", sent, records)
	}
	verify := produceCommand(t, to.cluster.Bootstrap(), to.name, append(args, "--exact")...)
	verify.Args[slices.Index(verify.Args, "produce")] = "verify"
	runToEnd(t, verify, "").wantSuccess(t)
}
