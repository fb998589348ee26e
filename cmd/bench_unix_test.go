//go:build unix

package cmd

import (
	"encoding/json"
	"slices"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/trial"
)

// TestBenchReportsATroubledTrial sends one record a run, so the third request is
// that of the second trial.
func TestBenchReportsATroubledTrial(t *testing.T) {
	t.Parallel()
	type trouble struct {
		apply   func(*broker, *process)
		answers bool // the broker still serves the request
		code    int
		want    []trial.Status
	}
	const ok, notRun = trial.OK, trial.NotRun
	runTogether(t, map[string]trouble{
		"a refusal spares the others": {func(b *broker, _ *process) {
			b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.UnsupportedCompressionType})
		}, true, 6, []trial.Status{ok, trial.Failed, ok, ok, ok}},
		"a signal leaves a record unknown": {func(_ *broker, p *process) {
			p.signal(syscall.SIGTERM)
		}, false, 7, []trial.Status{ok, trial.Failed, notRun, notRun, notRun}},
	}, func(t *testing.T, c trouble) {
		b := startBroker(t)
		p := newProcess(t, b.addr)
		p.cmd.Args = []string{"kfeed", "bench", testTopic, "-b", b.addr, "--profile", "safe", "--records", "1", "--close-timeout", "100ms", "--json"}
		started, seen := make(chan struct{}), 0
		b.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			<-started
			if seen++; seen == 3 {
				c.apply(b, p)
			}
			return nil, nil, seen == 3 && !c.answers
		})
		p.start()
		close(started)
		p.expectExit(c.code)

		var result benchJSON
		must(t, json.Unmarshal([]byte(p.receipts.String()), &result))
		var got []trial.Status
		for _, row := range result.Trials {
			got = append(got, row.Status)
		}
		if !slices.Equal(got, c.want) {
			t.Fatalf("the trials are %v, want %v", got, c.want)
		}
		if bad := result.Trials[1]; bad.Error == "" || bad.RecordRate != nil || result.Best.Compression == bad.Compression {
			t.Errorf("the failed trial is %+v, and the best %+v", bad, result.Best)
		}
		if int(result.Written) != b.stored() {
			t.Errorf("%d records are said to be written, and the topic has %d", result.Written, b.stored())
		}
	})
}
