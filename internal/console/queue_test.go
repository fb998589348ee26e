package console

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"kfeed/internal/problem"
)

// A slowStream takes nothing until open is closed, and then pauses at each write.
type slowStream struct {
	open  chan struct{}
	pause time.Duration
	text  strings.Builder
}

func (s *slowStream) Write(p []byte) (int, error) {
	<-s.open
	time.Sleep(s.pause)
	return s.text.Write(p)
}

const floodLines = 100_000

func flood(c *Console) {
	c.Notef("first")
	synctest.Wait()
	c.Error(problem.New(problem.Input, "early"))
	for i := range floodLines {
		c.Debugf("retry %d of a great many, each with a line to itself", i)
	}
	c.Error(problem.New(problem.Input, "late"))
	c.Notef("closing line")
}

func hurried() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func TestABlockedStreamLosesOnlyOldChatterAndIsToldHowMuch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &slowStream{open: make(chan struct{})}
		c := New(out, Verbose, ColorNever)
		flood(c)
		close(out.open)
		c.Flush(t.Context())
		text := out.text.String()
		start := fmt.Sprintf("first\nwarning: standard error was read too slowly; messages dropped: %d\nerror: early\n", floodLines-strings.Count(text, "retry"))
		if !strings.HasPrefix(text, start) || !strings.HasSuffix(text, "error: late\nclosing line\n") || len(text) > laneBytes+len(start)+100 {
			t.Errorf("%d bytes: %.200q ... %q", len(text), text, text[len(text)-100:])
		}
	})
}

func TestAFlushGivesUpOnlyAfterASignal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &slowStream{open: make(chan struct{})}
		defer close(out.open)
		c := New(out, Normal, ColorNever)
		c.Notef("stuck")
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()
		first, second := c.Flush(ctx), c.Flush(ctx)
		if first || second || time.Since(start) != time.Hour+flushGrace {
			t.Errorf("two flushes took %v", time.Since(start))
		}
	})
}

func TestASlowStreamGetsTheLastWordsAfterASignal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &slowStream{open: make(chan struct{}), pause: 10 * time.Millisecond}
		close(out.open)
		c := New(out, Verbose, ColorNever)
		flood(c)
		if !c.Flush(hurried()) || !strings.HasSuffix(out.text.String(), "error: late\nclosing line\n") {
			t.Error("the last messages were not written")
		}
	})
}
