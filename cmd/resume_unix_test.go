//go:build unix

package cmd

import (
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
)

func TestResumeSkipCompletesTheLoadWithTheStatedDuplicates(t *testing.T) {
	t.Parallel()
	type load struct {
		args       []string
		duplicates bool
	}
	runTogether(t, map[string]load{
		"one partition":      {[]string{"--batch-size", "2KiB", "-p", "1"}, false},
		"several partitions": {smallBatches(), true},
	}, func(t *testing.T, c load) {
		b := startBroker(t)
		answerWith(kerr.InvalidRecord)(b)
		first := newProcess(t, b.addr, c.args...).load(numbered(1, manyLines))
		first.expectExit(6)
		s := first.audit(b)
		if s.ResumeSkip == 0 || (s.ResumeDuplicates > 0) != c.duplicates {
			t.Fatalf("the first run did not stop as planned: %+v", s)
		}
		if suggested := first.says("run again with --skip "+strconv.Itoa(s.ResumeSkip)+"$") > 0; suggested == c.duplicates {
			t.Errorf("--skip is suggested: %t, with %d duplicates", suggested, s.ResumeDuplicates)
		}

		second := newProcess(t, b.addr, "--skip", strconv.Itoa(s.ResumeSkip)).load(numbered(1, manyLines))
		second.expectExit(0)
		distinct := map[int]bool{}
		for _, values := range b.log() {
			for _, value := range values {
				distinct[lineOf(t, value)] = true
			}
		}
		if duplicates := b.stored() - len(distinct); len(distinct) != manyLines || duplicates != s.ResumeDuplicates {
			t.Errorf("the log has %d lines and %d duplicates, want %d and %d", len(distinct), duplicates, manyLines, s.ResumeDuplicates)
		}
		if again := second.summary(); again.Acked != b.stored()-s.Acked || again.ResumeSkip != manyLines {
			t.Errorf("the second run stored %d records, and says %+v", b.stored()-s.Acked, again)
		}
	})
}
