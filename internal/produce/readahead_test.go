package produce

import (
	"testing"
	"time"
)

func TestAClusterThatAnswersLateIsNotTakenForASlowLink(t *testing.T) {
	for _, latency := range []time.Duration{3 * time.Second, 5 * time.Second, 10 * time.Second} {
		b := newBench(t, 1, func(c *Config) { c.BatchSize, c.BatchMaxSize, c.BufferMemory = 16<<10, 1<<20, 32<<20 })
		for ; b.readAhead.acked < 10<<20; b.wait(100 * time.Millisecond) {
			if b.now > 5*time.Minute || b.stopCause != nil {
				t.Fatalf("with answers after %v, only %d bytes are sent in %v", latency, b.readAhead.acked, b.now)
			}
			for b.intake.chunk == nil {
				b.feed(1000, first)
			}
			for len(b.requests) > 0 && b.now >= b.requests[0].sent+latency {
				b.logEnd += 1 << 20
				b.ack()
			}
		}
	}
}
