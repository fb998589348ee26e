package pipeline

import (
	"errors"
	"io"
	"time"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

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
			r.reachEnd()
			return
		case err != nil && r.leavesCutRecord(err):
			return
		case err != nil:
			r.fail(problem.From(err))
			return
		case r.mayBeHalfWritten(chunk) && !r.takesLastLine(chunk.Source, chunk.Records[0].Line):
			return
		}
		last := r.cutAtLimit(chunk)
		r.countRead(chunk)
		if whole := r.submitAll(chunk); last {
			if whole {
				r.reachEnd()
			}
			return
		}
	}
}

// mayBeHalfWritten reports whether chunk is a last line that a job could not take
// back if more of it came.
func (r *run) mayBeHalfWritten(chunk *record.Chunk) bool {
	if r.tracker == nil || !chunk.Unterminated || !chunk.LastSource || chunk.Content == record.Binary {
		return false
	}
	line := &chunk.Records[0]
	isNew := r.read.Load() >= r.resumeFrom.Records && (r.Window.Limit == 0 || r.taken < r.Window.Limit)
	// A line that is too long already gains nothing by waiting.
	hopeless := line.Oversize > 0 && r.Transactions.LastLine == Growing
	return isNew && line.Fate != record.Blank && !hopeless
}

func (r *run) newSource() source {
	read := skipping(r.Window.Skip, r.reader.Read)
	if r.tracker != nil {
		read = r.tracker.Replaying(read)
	}
	r.partitionsEarly = r.earlyPartitioner() != nil
	var next source
	if r.Sync {
		next = inline(read, r.newStage())
	} else {
		next = parallel(r.reading, read, r.newStage)
	}
	next = inParts(next, r.newSerializingStage())
	if r.origins != nil {
		r.origins.next = next
		return r.origins.read
	}
	return next
}

// submitAll submits a chunk in the pieces that --sync, --rate and --commit-every
// call for, and reports whether it got to the end.
func (r *run) submitAll(chunk *record.Chunk) bool {
	for from, total := 0, len(chunk.Records); from < total; {
		to := total
		if r.Sync {
			to = from + 1
		}
		if r.committer != nil {
			to = from + r.committer.room(chunk.Records[from:to])
		}
		rest := chunk.Slice(from, to)
		to = from + r.ledger.Fits(&rest)
		if r.Pacer != nil {
			to = from + r.Pacer.Wait(r.reading, chunk.Records[from:to])
		}
		// What follows decides whether a last line was whole, and an origin complete.
		unfinished := chunk.Unterminated && chunk.LastSource || r.origins != nil && r.origins.continues(chunk, to)
		if piece := chunk.Slice(from, to); !r.waitForRoom() || !r.submit(&piece, unfinished) {
			return false
		}
		from = to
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
