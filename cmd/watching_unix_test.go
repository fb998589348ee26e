//go:build unix

package cmd

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// metricsAddress waits for the note of a run with --metrics 0.
func (p *process) metricsAddress() string {
	p.t.Helper()
	const note = `serving metrics at http://(127\.0\.0\.1:\d+)/metrics`
	p.awaitMessage(note)
	return regexp.MustCompile(note).FindStringSubmatch(p.stderr.String())[1]
}

// awaitMetrics returns the first page on which a line matches pattern.
func (p *process) awaitMetrics(pattern string) (page string) {
	p.t.Helper()
	url, line := "http://"+p.metricsAddress()+"/metrics", regexp.MustCompile("(?m)^"+pattern+"$")
	await(p.t, "the metrics to match "+pattern, func() bool {
		answer, err := http.Get(url)
		must(p.t, err)
		defer answer.Body.Close()
		text, err := io.ReadAll(answer.Body)
		must(p.t, err)
		page = string(text)
		return line.MatchString(page)
	})
	return page
}

func TestTheMetricsHoldNoSecretRecordOrName(t *testing.T) {
	t.Parallel()
	b := startBroker(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "private-user", "private-password"))
	p := newProcess(t, b.addr, "--metrics", "0", "--sasl", "plain", "--tls=false", "--username", "private-user", "--client-id", "private-client",
		"-K", ":", "-H", "private-name=private-header", "--on-error", "continue", "private-file.txt", "-")
	p.cmd.Env = append(p.cmd.Env, "KFEED_PASSWORD=private-password")
	must(t, os.WriteFile(p.path("private-file.txt"), []byte("private-key:private-value\nprivate line without a key\n"), 0o600))
	page := p.start().awaitMetrics(`kfeed_records_total\{status="acked"\} 1`)
	if !strings.Contains(page, "\n"+`kfeed_records_total{status="failed"} 1`+"\n") {
		t.Errorf("the bad record is not counted:\n%s", page)
	}
	for _, text := range []string{"private", testTopic, b.addr} {
		if strings.Contains(page, text) {
			t.Errorf("%q is on the page:\n%s", text, page)
		}
	}
	onlyNumbers := regexp.MustCompile(`^(# .*|kfeed_\w+(\{status="(acked|sent|failed|unknown|skipped|planned)"\}|\{le="([\d.]+|\+Inf)"\})? [\d.]+)\n$`)
	for line := range strings.Lines(page) {
		if !onlyNumbers.MatchString(line) {
			t.Errorf("%q has more than a fixed label and a number", line)
		}
	}
	p.stdin.Close()
	p.expectExit(10)
}

func TestATakenMetricsPortFencesNobody(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	first := b.newJob("--metrics", "0").start()
	first.write(numbered(1, 2))
	first.awaitMetrics(`kfeed_records_total\{status="acked"\} 2`)

	second := b.newJob("--metrics", first.metricsAddress()).load(numbered(1, 9))
	second.expectExit(2)
	second.expectMessage(`^error: cannot serve metrics on 127\.0\.0\.1:\d+: the port is taken$`)

	first.write(numbered(3, 4))
	first.awaitMetrics(`kfeed_records_total\{status="acked"\} 4`)
	first.stdin.Close()
	first.expectExit(0)
	b.expectCommitted(numbered(1, 4))
}

func TestAStallShowsInTheMetricsAndTheProgress(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	silent := b.goSilent(1)
	p := newProcess(t, b.addr, "--metrics", "0", "--progress", "100ms", "--close-timeout", "100ms").load(numbered(1, 5))
	awaitClosed(t, "a request", silent)
	for _, line := range []string{`kfeed_pending_records 5`, `kfeed_buffer_used_bytes [1-9]\d+`, `kfeed_last_ack_timestamp_seconds 0`, `kfeed_source_lag_bytes 0`} {
		p.awaitMetrics(line)
	}
	p.awaitMessage(`^progress: 5 pending; 0/s; all read$`)
	p.signal(syscall.SIGTERM)
	p.expectExit(7)
}

func TestAFollowedLogsLagGrowsDuringAStall(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	silent := b.goSilent(1)
	p := newProcess(t, b.addr, "app.log", "--follow", "--metrics", "0", "--progress", "100ms", "--close-timeout", "100ms",
		"-X", "buffer.memory=1048576", "-X", "max.request.size=100000", "--compression", "none")
	must(t, os.WriteFile(p.path("app.log"), nil, 0o600))
	p.start().awaitMetrics(`kfeed_source_lag_bytes 0`)
	log, err := os.OpenFile(p.path("app.log"), os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	defer log.Close()
	write := func(megabytes int) {
		_, err := log.WriteString(strings.Repeat(strings.Repeat("x", 999)+"\n", 1000*megabytes))
		must(t, err)
	}
	write(20)
	awaitClosed(t, "a request", silent)
	p.awaitMetrics(`kfeed_source_lag_bytes 1\d{7}`)
	write(10)
	p.awaitMetrics(`kfeed_source_lag_bytes 2\d{7}`)
	p.awaitMessage(`^progress: [\d,]+ pending; 0/s; 2[\d.]+ MB left`)
	p.signal(syscall.SIGTERM)
	p.expectExit(7)
}

func TestEveryLineOfATroubledRunIsJSON(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.inMidLoad(b.door.dropConnections)
	p := newProcess(t, b.addr, smallBatches("--log-format", "json", "-v", "--color", "always", "--progress", "100ms", "--metrics", "0")...).start()
	p.write(numbered(1, manyLines))
	p.awaitMetrics(`kfeed_retries_total [1-9]\d*`)
	p.awaitMessage(`"event":"progress"`)
	p.signal(syscall.SIGTERM)
	p.expectExit(143)
	for line := range strings.Lines(p.stderr.String()) {
		var m struct {
			Time           time.Time
			Level, Message string
		}
		if err := json.Unmarshal([]byte(line), &m); err != nil || m.Time.IsZero() || m.Level == "" || m.Message == "" || strings.Contains(m.Message, "\x1b") {
			t.Errorf("%q: %v", line, err)
		}
	}
	for _, part := range []string{`"level":"debug"`, `"event":"totals"`, `"hint":"to go on`} {
		p.expectMessage(part)
	}
}
