package pipeline

import (
	"errors"
	"io"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A signal to a whole pipeline ends the writer of our input too, and that end can
// get here first. A last record without its terminator waits signalLag to see.
// The exit code waits only exitLag, since every short run pays for it.
const (
	signalLag = 25 * time.Millisecond
	exitLag   = 3 * time.Millisecond
)

// awaitSignal returns at the deadline, or when the run is interrupted.
func (r *run) awaitSignal(deadline time.Time) {
	select {
	case <-r.interrupted.Done():
	case <-time.After(time.Until(deadline)):
	}
}

// feed moves chunks from the input to the producer until reading ends.
func (r *run) feed() {
	defer r.stopReading()
	next := r.newSource()
	_, onlyFiles := r.reader.Size()
	for r.waitForRoom() {
		chunk, err := next()
		if err == nil && chunk.Unterminated && !onlyFiles {
			r.awaitSignal(time.Now().Add(signalLag))
		}
		switch {
		case r.reading.Err() != nil:
			return
		case errors.Is(err, io.EOF):
			if !onlyFiles {
				r.endedAt = time.Now()
			}
			r.exhausted.Store(true)
			return
		case err != nil:
			r.fail(problem.From(err))
			return
		}
		last := r.cutAtLimit(chunk)
		if whole := r.submitAll(chunk); last {
			r.exhausted.Store(whole)
			return
		}
	}
}

func (r *run) newSource() source {
	read := skipping(r.Window.Skip, r.reader.Read)
	if r.Sync {
		return inline(read, r.newStage())
	}
	return parallel(r.reading, read, r.newStage)
}

// submitAll submits a chunk in the pieces that --sync and --rate call for, and
// reports whether it got to the end.
func (r *run) submitAll(chunk *record.Chunk) bool {
	for from := 0; from < len(chunk.Records); {
		piece := chunk.Slice(from, len(chunk.Records))
		if r.Sync {
			piece = piece.Slice(0, 1)
		}
		if r.Pacer != nil {
			piece = piece.Slice(0, r.Pacer.Wait(r.reading, piece.Records))
		}
		if !r.waitForRoom() || !r.submit(&piece) {
			return false
		}
		from += len(piece.Records)
	}
	return true
}

// waitForRoom pauses while the ledger is full, and reports whether to read on.
func (r *run) waitForRoom() bool {
	if r.ledger.Full() {
		r.sink.Hurry()
		_ = r.ledger.WaitForRoom(r.reading) // its error is the one tested below
	}
	return r.reading.Err() == nil
}
