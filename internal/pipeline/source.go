package pipeline

import (
	"context"
	"runtime"
	"sync"

	"kfeed/internal/record"
)

// A source returns the next prepared chunk, which is valid until the next call.
type source func() (*record.Chunk, error)

// A stage prepares the records of a chunk. It belongs to one goroutine.
type stage func(*record.Chunk)

// inline reads and prepares in the caller's goroutine, and so never reads ahead.
func inline(read func(*record.Chunk) error, prepare stage) source {
	var chunk record.Chunk
	return func() (*record.Chunk, error) {
		err := read(&chunk)
		if err == nil {
			prepare(&chunk)
		}
		return &chunk, err
	}
}

type task struct {
	chunk record.Chunk
	err   error
	done  chan struct{}
}

// parallel prepares chunks on every core, and returns them in input order. The
// workers take turns to read, so that a chunk is prepared in the cache that it
// was read into. They read ahead by at most two chunks a core.
func parallel(ctx context.Context, read func(*record.Chunk) error, newStage func() stage) source {
	workers := runtime.GOMAXPROCS(0)
	tasks := 2*workers + 1
	free, ordered := make(chan *task, tasks), make(chan *task, tasks)
	for range tasks {
		free <- &task{done: make(chan struct{}, 1)}
	}
	var turn sync.Mutex
	ended := false
	next := func() (t *task) {
		turn.Lock()
		defer turn.Unlock()
		if ended {
			return nil
		}
		select {
		case t = <-free:
			t.err = read(&t.chunk)
			ordered <- t
		case <-ctx.Done():
		}
		if ended = t == nil || t.err != nil; ended {
			close(ordered)
		}
		return t
	}
	for range workers {
		go func() {
			prepare := newStage()
			for t := next(); t != nil; t = next() {
				if t.err == nil {
					prepare(&t.chunk)
				}
				t.done <- struct{}{}
			}
		}()
	}

	var lent *task
	return func() (*record.Chunk, error) {
		if lent != nil {
			free <- lent
		}
		if lent = <-ordered; lent == nil {
			return nil, ctx.Err()
		}
		<-lent.done
		return &lent.chunk, lent.err
	}
}
