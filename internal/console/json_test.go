package console

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"kfeed/internal/problem"
)

func TestEachKindOfMessageAsJSON(t *testing.T) {
	all := []struct {
		least Verbosity
		line  string
	}{
		{Quiet, `"level":"error","message":"stdin:3: bad","hint":"mend it","source":"-","line":3}`},
		{Normal, `"level":"warning","message":"odd"}`},
		{Normal, `"level":"info","message":"two\nlines"}`},
		{Verbose, `"level":"debug","message":"retry"}`},
		{Quiet, `"level":"info","message":"5 acked","event":"progress","acked":5}`},
		{Normal, `"level":"info","message":"done","event":"totals"}`},
		{Normal, `"level":"info","message":"go on","hint":"go on"}`},
		{Quiet, `"level":"error","message":"then go on","hint":"then go on"}`},
	}
	for _, verbosity := range []Verbosity{Quiet, Normal, Verbose} {
		synctest.Test(t, func(t *testing.T) {
			var got, want strings.Builder
			c := NewJSON(&got, verbosity)
			c.Error(problem.New(problem.Input, "bad").WithHint("mend it").AtLine("-", 3))
			c.Warnf("odd")
			c.Notef("two\nlines")
			c.Debugf("retry")
			c.Progress("5 acked", slog.Int("acked", 5))
			c.Print("done", Event("totals"))
			c.Hintf("go on")
			c.ErrorHint("then go on")
			c.Flush(t.Context())
			for _, m := range all {
				if verbosity >= m.least {
					want.WriteString(`{"time":"2000-01-01T00:00:00.000Z",` + m.line + "\n")
				}
			}
			if got.String() != want.String() {
				t.Errorf("verbosity %d:\n%swant:\n%s", verbosity, &got, &want)
			}
		})
	}
}

func TestJSONKeepsUsersTextAndSendsNoControlsToATerminal(t *testing.T) {
	const name = "a\"\\\n\x1b[2J\x7f\u009b\u202e\U000e0001é.txt"
	line := jsonProblem(slog.LevelError, problem.New(problem.Input, "\xff").AtLine(name, 1))
	var got struct{ Message, Source string }
	if err := json.Unmarshal([]byte(line), &got); err != nil || got.Source != name || got.Message != name+":1: \ufffd" {
		t.Errorf("%s gives %q, %v", line, got, err)
	}
	if text := strings.TrimSuffix(line, "\n"); Escape(text) != text {
		t.Errorf("%q has a control character", text)
	}
}

func TestAFloodOfProgressIsBoundedAndPushesOutNoWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &slowStream{open: make(chan struct{})}
		c := NewJSON(out, Normal)
		c.Notef("first")
		synctest.Wait()
		c.Warnf("early")
		const lines = 2000
		for range lines {
			c.Progress(strings.Repeat("x", 1000))
		}
		close(out.open)
		c.Flush(t.Context())
		var accounted int
		for line := range strings.Lines(out.text.String()) {
			var m struct {
				Event string
				Count int
			}
			if err := json.Unmarshal([]byte(line), &m); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			accounted += map[string]int{"progress": 1, "dropped": m.Count}[m.Event]
		}
		if text := out.text.String(); accounted != lines || len(text) > laneBytes+1000 || !strings.Contains(text, `"early"`) {
			t.Errorf("%d lines are accounted for, in %d bytes: %.400s", accounted, len(text), text)
		}
	})
}
