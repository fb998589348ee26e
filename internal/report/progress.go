package report

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"kfeed/internal/console"
)

const (
	// progressDelay spares a short run the flicker of a bar.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 125 * time.Millisecond

	// The bar has one width, or it would jitter with the numbers beside it.
	barCells = 12
	// LongestEstimate bounds the time left. A longer one says more about a stall than about the end.
	LongestEstimate = 100 * time.Hour
)

// progress keeps the console's status line up to date.
type progress struct {
	quit, done chan struct{}
}

func startProgress(c *console.Console, input func() (consumed, total int64), records *atomic.Int64) *progress {
	p := &progress{quit: make(chan struct{}), done: make(chan struct{})}
	start := time.Now()
	go func() {
		defer close(p.done)
		defer c.SetStatus("")
		for pause := progressDelay; ; pause = progressInterval {
			select {
			case <-p.quit:
				return
			case <-time.After(pause):
			}
			now := snapshot{records: records.Load(), elapsed: time.Since(start)}
			if input != nil {
				now.consumed, now.total = input()
			}
			// A line that fills the last column wraps on some terminals.
			c.SetStatus(now.line(c.Width() - 1))
		}
	}()
	return p
}

// stop takes the line off the screen, ahead of any later message.
func (p *progress) stop() {
	close(p.quit)
	<-p.done
}

type snapshot struct {
	consumed, total, records int64
	elapsed                  time.Duration
}

// line draws s in at most width columns, all of them ASCII. What does not fit
// is left out: first the bar, then the figures from the last.
func (s snapshot) line(width int) string {
	records, speed := Counted(s.records, "record"), Rate(s.records, s.elapsed)+"/s"
	if s.total <= 0 {
		if s.consumed <= 0 {
			return fitted(width, records, speed)
		}
		return fitted(width, records, speed, ByteSize(s.consumed))
	}

	share := min(float64(s.consumed)/float64(s.total), 1) // a file can grow
	parts := []string{fmt.Sprintf("%3d%%", int(share*100)), ByteSize(s.consumed) + "/" + ByteSize(s.total), records, speed}
	if left := s.elapsed.Seconds() * (1 - share) / share; share < 1 && left < LongestEstimate.Seconds() {
		parts = append(parts, (time.Duration(math.Ceil(left))*time.Second).String()+" left")
	}
	text := fitted(width, parts...)
	filled := int(share * barCells)
	bar := "[" + strings.Repeat("#", filled) + strings.Repeat("-", barCells-filled) + "] "
	if len(bar)+len(text) > width {
		return text
	}
	return bar + text
}

func fitted(width int, parts ...string) string {
	for ; len(parts) > 0; parts = parts[:len(parts)-1] {
		if line := strings.Join(parts, "  "); len(line) <= width {
			return line
		}
	}
	return ""
}
