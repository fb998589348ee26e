package pipeline

import (
	"context"
	"sync"

	"kfeed/internal/record"
)

// chunks returns the next prepared chunk, which is valid until the next call.
type chunks = func() (*record.Chunk, error)

// A stage prepares the records of a chunk. It belongs to one goroutine.
type stage func(*record.Chunk)

// A slot holds one chunk on its way from a worker to the feeder.
type slot struct {
	chunk       record.Chunk
	err         error
	free, ready chan struct{}
}

// startWorkers prepares chunks on other goroutines, and returns them in input
// order. The workers take turns to read, so that a chunk is prepared in the cache
// that it was read into. They read ahead by one chunk less than there are slots.
// await waits for a chunk, and says false once ctx has ended.
func startWorkers(ctx context.Context, workers, slots int, in read, newStage func() stage, await func(<-chan struct{}) bool) chunks {
	ring := make([]slot, slots)
	for i := range ring {
		ring[i].free, ring[i].ready = make(chan struct{}, 1), make(chan struct{}, 1)
		ring[i].free <- struct{}{}
	}
	var turn sync.Mutex
	filled, ended := 0, false
	fill := func() *slot {
		turn.Lock()
		defer turn.Unlock()
		if ended {
			return nil
		}
		s := &ring[filled%slots]
		select {
		case <-s.free:
		case <-ctx.Done():
			return nil
		}
		s.err = in(&s.chunk)
		filled, ended = filled+1, s.err != nil
		return s
	}
	for range workers {
		go func() {
			prepare := newStage()
			for s := fill(); s != nil; s = fill() {
				if s.err == nil {
					prepare(&s.chunk)
				}
				s.ready <- struct{}{}
			}
		}()
	}

	taken := 0
	return func() (*record.Chunk, error) {
		if taken > 0 {
			ring[(taken-1)%slots].free <- struct{}{}
		}
		s := &ring[taken%slots]
		if taken++; !await(s.ready) {
			return nil, ctx.Err()
		}
		return &s.chunk, s.err
	}
}
