package pipeline

import (
	"context"
	"runtime"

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

// parallel prepares chunks on every core, and returns them in input order. It
// reads ahead by at most two chunks a core.
func parallel(ctx context.Context, read func(*record.Chunk) error, newStage func() stage) source {
	workers := runtime.GOMAXPROCS(0)
	tasks := 2*workers + 1
	free, work, ordered := make(chan *task, tasks), make(chan *task, tasks), make(chan *task, tasks)
	for range tasks {
		free <- &task{done: make(chan struct{}, 1)}
	}
	for range workers {
		go func() {
			prepare := newStage()
			for t := range work {
				if t.err == nil {
					prepare(&t.chunk)
				}
				t.done <- struct{}{}
			}
		}()
	}
	go func() {
		defer close(work)
		defer close(ordered)
		for err := error(nil); err == nil; {
			select {
			case t := <-free:
				err = read(&t.chunk)
				t.err = err
				work <- t
				ordered <- t
			case <-ctx.Done():
				return
			}
		}
	}()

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
