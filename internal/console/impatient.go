package console

import (
	"io"
	"time"
)

// patience is how long a run that is stopping waits for a stderr that takes nothing.
const patience = time.Second

// GiveUpWhenBlocked drops all further messages once stopping is closed and one
// cannot be written, so that a stuck reader of stderr cannot outlast a signal.
func (c *Console) GiveUpWhenBlocked(stopping <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writer.stopping = stopping
}

// An impatientWriter drops its errors: there is nowhere left to report them.
type impatientWriter struct {
	out      io.Writer
	stopping <-chan struct{}
	gaveUp   bool
}

func (w *impatientWriter) write(text string) {
	if w.gaveUp {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.WriteString(w.out, text)
	}()
	select {
	case <-done:
		return
	case <-w.stopping:
	}
	select {
	case <-done:
	case <-time.After(patience):
		w.gaveUp = true
	}
}
