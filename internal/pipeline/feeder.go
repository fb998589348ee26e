package pipeline

import (
	"errors"
	"io"
	"syscall"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/intercept"
	"kfeed/internal/job"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/report"
	"kfeed/internal/source"
	"kfeed/internal/stop"
)

// A feeder moves chunks from the stages to the sink. The source is read on other
// goroutines, so the feeder can stop or commit while the input is idle.
type feeder struct {
	next     chunks
	piped    bool
	keyboard io.Reader // nil unless the input is typed
	window   *window
	timeUp   <-chan time.Time // nil without a duration
	admitter *admitter
	// sync takes one record at a time. pacer, group, committer and preview may be nil.
	sync      bool
	pacer     pacer
	group     *job.Group
	committer *committer
	preview   *preview

	sink    sink
	ledger  *report.Ledger
	stopper *stopper
	console *console.Console
}

// A pacer says how many of the records pass next, and when.
type pacer interface {
	Reserve([]record.Record) (count int, due <-chan struct{})
}

func (r *run) newFeeder() *feeder {
	f := &feeder{
		piped: r.reader.Kind() == source.Piped || r.reader.Kind() == source.Typed, window: &window{bounds: r.plan.Window, read: r.leapt()},
		admitter: newAdmitter(&r.plan, r.topics, r.stopper, r.env.Console), sync: r.plan.Sync, group: r.history.group,
		committer: r.committer, preview: r.newPreview(), sink: r.sink, ledger: r.ledger, stopper: r.stopper, console: r.env.Console,
	}
	if r.reader.Kind() == source.Typed {
		f.keyboard = r.env.Stdin
	}
	if !r.plan.InParts {
		f.window.taken = r.history.earlier().Taken
	}
	if long := r.plan.Window.Duration; long > 0 {
		f.timeUp = time.After(long)
	}
	switch {
	case r.timetable != nil:
		f.pacer = r.timetable
	case r.plan.Rate > 0:
		f.pacer = intercept.NewPacer(r.plan.Rate)
	case r.plan.Pace > 0:
		f.pacer = intercept.NewTimeline(r.plan.Pace)
	}
	stages := newStages(&r.plan, r.sink, r.env.Console)
	f.next = stages.prepare(r.stopper.reading, numbering(r.monitoring.counting(skipping(r.leftToSkip(), r.reader.Read))), f.await)
	if f.group != nil {
		f.next = f.group.Gather(f.next, func() { r.stopper.awaitSignal(signalLag) })
	}
	return f
}

// feed returns when reading has ended.
func (f *feeder) feed() {
	defer f.preview.close()
	for f.waitForRoom() {
		chunk, err := f.next()
		// A hangup looks like the end of typing, and the shell may be slow to pass on its signal.
		if console.ReaderGone(f.keyboard) {
			f.stopper.tell(func(m *stop.Machine) { m.Signal(time.Now(), syscall.SIGHUP) })
		}
		unfinished, isUnfinished := errors.AsType[*source.Unfinished](err)
		if f.piped && (isUnfinished || err == nil && chunk.Unterminated) {
			f.stopper.awaitSignal(signalLag)
		}
		switch {
		case f.stopper.reading.Err() != nil:
		case problem.IsEOF(err), isUnfinished && f.window.full():
			f.reachEnd()
		case isUnfinished:
			f.leave(unfinished)
		case err != nil:
			for _, p := range problem.Split(err) {
				f.stopper.fail(p)
			}
		default:
			if last := f.window.take(chunk); f.appendAll(chunk) && last {
				f.reachEnd()
			}
		}
	}
}

func (f *feeder) leave(unfinished *source.Unfinished) {
	switch unfinished.Severity {
	case source.Failure:
		f.stopper.fail(unfinished.Problem)
		return
	case source.Warning:
		f.console.Warning(unfinished.Problem)
	case source.Note:
		f.console.Notef("%s", unfinished.Problem.Message)
	}
	f.reachEnd()
}

func (f *feeder) reachEnd() {
	if err := f.window.checkExpected(); err != nil {
		f.stopper.fail(err)
		if f.committer != nil {
			f.committer.machine.Doom()
		}
	}
	f.stopper.tell((*stop.Machine).InputEnded)
	if f.committer == nil || !f.committer.policy.AllOrNothing() {
		return
	}
	// A dead upstream looks like the end of the input, until its signal gets here.
	if f.sink.Hurry(); f.piped {
		f.stopper.awaitSignal(signalLag)
	} else {
		f.stopper.awaitSignal(0)
	}
}

// appendAll appends a chunk a piece at a time, and reports whether it got to the end.
func (f *feeder) appendAll(chunk *record.Chunk) bool {
	if len(chunk.Records) == 0 && chunk.Part != nil {
		f.noteAppended(chunk, chunk, 0, 0)
	}
	for from, total := 0, len(chunk.Records); from < total; {
		piece, ok := f.awaitPiece(chunk.Slice(from, total))
		if !ok {
			return false
		}
		read, done := f.admitter.admit(&piece)
		piece = piece.Slice(0, read)
		from += read
		// From here on, a record counts as read.
		f.ledger.Add(&piece)
		f.preview.show(&piece)
		if f.sink.Append(&piece); f.sync {
			f.sink.Flush()
		}
		f.noteAppended(chunk, &piece, from, done)
	}
	return true
}

// noteAppended tells the committer of a piece, which ends at record end of its chunk.
func (f *feeder) noteAppended(chunk, piece *record.Chunk, end, done int) {
	c := f.committer
	if c == nil {
		return
	}
	// What follows decides whether a last line was whole, and a source record or a file complete.
	stopped := done < len(piece.Records)
	c.appended(piece, done, chunk.Unterminated && chunk.LastSource ||
		f.group != nil && (stopped || f.group.Continues(chunk, end)) ||
		c.policy.EveryPart && (stopped || end < len(chunk.Records) || !chunk.EndsPart))
	c.commitIfDue()
}

// awaitPiece returns the start of rest that may be appended next, once it may.
func (f *feeder) awaitPiece(rest record.Chunk) (_ record.Chunk, ok bool) {
	n := len(rest.Records)
	if f.sync {
		n = 1
	}
	if rest = rest.Slice(0, n); f.committer != nil {
		rest = rest.Slice(0, f.committer.machine.Room(&rest, f.committer.producer.ReadAhead()))
	}
	if rest = rest.Slice(0, f.ledger.Fits(&rest)); f.pacer != nil {
		var due <-chan struct{}
		if n, due = f.pacer.Reserve(rest.Records); !f.await(due) {
			return rest, false
		}
		rest = rest.Slice(0, n)
	}
	return rest, f.waitForRoom()
}

// waitForRoom pauses while the ledger is full, and reports whether to read on.
func (f *feeder) waitForRoom() bool {
	for f.ledger.Full() {
		if f.sink.Hurry(); !f.await(f.ledger.Released()) {
			break
		}
	}
	return f.stopper.reading.Err() == nil
}

// await is the feeder's only wait for anything but the cluster. It commits whenever
// that is due, and returns false as soon as reading has ended.
func (f *feeder) await(ready <-chan struct{}) bool {
	for {
		var commitDue <-chan time.Time
		timeUp := f.timeUp
		if f.committer != nil {
			if f.committer.machine.Unfinished() {
				timeUp = nil
			}
			if deadline, set := f.committer.machine.Deadline(); set {
				commitDue = time.After(time.Until(deadline))
			}
		}
		select {
		case <-ready:
			return true
		case <-f.stopper.reading.Done():
			return false
		case <-timeUp:
			f.reachEnd()
			return false
		case <-commitDue:
			f.committer.commitIfDue()
		}
	}
}
