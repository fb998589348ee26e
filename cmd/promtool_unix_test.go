//go:build kafka && unix

package cmd

import (
	"os/exec"
	"strings"
	"testing"
)

// The build tag is for promtool, which go test alone must not need.
func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	t.Parallel()
	check := func(page string) ([]byte, error) {
		promtool := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
		promtool.Stdin = strings.NewReader(page)
		return promtool.CombinedOutput()
	}
	runTogether(t, map[string][]string{"plain": nil, "job": {"--resume", "job"}, "no acks": {"--acks", "0"}}, func(t *testing.T, args []string) {
		p := newProcess(t, startBroker(t).addr, append(args, "--metrics", "0", "--rate", "20")...).load(numbered(1, 10_000))
		page := p.awaitMetrics(`kfeed_records_total\{status="(acked|sent)"\} [1-9]\d*`)
		if out, err := check(page); err != nil || len(out) > 0 || !strings.Contains(page, "\nkfeed_source_lag_bytes ") {
			t.Errorf("%v: %s\n%s", err, out, page)
		}
		if _, err := check(strings.ReplaceAll(page, "kfeed_retries_total", "kfeed_retries")); err == nil {
			t.Error("promtool also accepts a counter that is misnamed")
		}
	})
}
