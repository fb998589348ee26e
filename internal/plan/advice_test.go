package plan

import (
	"strings"
	"testing"
	"time"

	"kfeed/internal/commit"
	"kfeed/internal/problem"
)

func TestOnlyAnAtomicRunIsAdvisedToCommitInParts(t *testing.T) {
	for _, setting := range []problem.Setting{problem.TransactionTimeout, problem.TempDir} {
		for policy, want := range map[commit.Policy]bool{{}: true, {EveryRecords: 10}: false, {Every: time.Second}: false} {
			p := Plan{Transactions: &Transactions{Commit: policy}}
			hint := p.Advise(problem.New(problem.Refused, "no").Blaming(setting)).Hint
			if hint == "" || strings.Contains(hint, "commit in parts") != want {
				t.Errorf("%s under %+v: the hint is %q", setting, policy, hint)
			}
		}
	}
}

func TestAdviceLeavesOtherHintsAlone(t *testing.T) {
	if err := problem.New(problem.Refused, "no").WithHint("its own"); (Plan{}).Advise(err) != err {
		t.Error("a problem that blames no setting was changed")
	}
}
