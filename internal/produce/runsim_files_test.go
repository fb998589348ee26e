package produce

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/dev/modelfs"
	"kfeed/internal/record"
	"kfeed/internal/source"
	"kfeed/internal/source/files"
)

// A modelFolder is the input of a job that follows files, while a writer lands, renames,
// compresses, rotates and truncates them. Each line is its index in the job's lines.
type modelFolder struct {
	job    *simulatedJob
	fs     *modelfs.FS
	writer *modelfs.Writer
	set    files.Set
	// now stands still while a run waits for the cluster. The writer would too, and a
	// line or a copy that it left half made for as long as --settle would count as whole.
	now time.Time
}

func (j *simulatedJob) newFolder() *modelFolder {
	f := &modelFolder{job: j, now: time.Unix(1e9, 0)}
	f.fs = modelfs.New(func() time.Time { return f.now })
	f.writer = modelfs.NewWriter(f.fs, oneOf(j.random, modelfs.Habits...), len(j.lines), j.random)
	f.writer.Started = func() bool { return len(j.storedPosition().Parts) > 0 }
	f.writer.Committed = func(line int) bool { return j.copies()[line] > 0 }
	f.set = f.writer.Set()
	calm := 1 + j.random.IntN(20)
	f.fs.BeforeCall = func() {
		if j.random.IntN(calm) == 0 {
			f.write(1)
		}
	}
	return f
}

func (f *modelFolder) write(steps int) {
	for range steps {
		f.now = f.now.Add(f.job.world.pause(3 * time.Millisecond))
		f.writer.Step()
	}
}

// open returns the real reader for one run. Its input ends, as by --duration, once the
// writer is done and all has settled.
func (f *modelFolder) open(p *process, from source.Position) (func(*record.Chunk) error, source.Cursor) {
	s := f.job.world
	f.write(s.random.IntN(60)) // while no run looked
	reader, err := f.set.OpenOn(f.fs, source.Environment{Console: console.New(io.Discard, console.Quiet, console.ColorNever), MaxRecordSize: 100})
	if err != nil {
		panic(err) // the model's folder can always be listed
	}
	return func(chunk *record.Chunk) error {
		for quiet := 0; quiet < 3; {
			if err := reader.Next(chunk, f.now); !errors.Is(err, files.ErrIdle) {
				return cmp.Or(err, f.fill(chunk))
			}
			if f.writer.Done() && reader.ScanAt().IsZero() {
				quiet++
			}
			if f.write(s.random.IntN(8)); s.random.IntN(3) == 0 && reader.Grew("app.log") {
				quiet = 0
			} else if !p.await(s.now + f.poll(reader)) {
				return context.Canceled
			}
		}
		return io.EOF
	}, reader.Resume(source.Resumption{From: from})
}

// poll moves the clock on to the next scan, and returns how far.
func (f *modelFolder) poll(reader *files.Reader) time.Duration {
	f.writer.FinishLine()
	wait := f.job.world.pause(30 * time.Millisecond)
	if due := reader.ScanAt(); f.writer.Done() && due.After(f.now) {
		wait += due.Sub(f.now)
	}
	f.now = f.now.Add(wait)
	reader.ScanBy(f.now)
	return wait
}

// fill stands in for the stages, which make a record of each line.
func (f *modelFolder) fill(chunk *record.Chunk) error {
	for i, r := range chunk.Records {
		index, err := strconv.Atoi(string(r.Value))
		if err != nil {
			return err
		}
		f.job.world.Trace("%s:%d is line %d", chunk.Source, r.Line, index)
		chunk.Records[i] = f.job.recordOf(index)
	}
	return nil
}

// latestParts compacts the position topic's records.
func latestParts(stored []payload) []source.Part {
	parts := map[int64]source.Part{}
	for _, each := range stored {
		for _, part := range each.position.Parts {
			if parts[part.ID] = part; part.State == nil {
				delete(parts, part.ID)
			}
		}
	}
	return slices.SortedFunc(maps.Values(parts), func(a, b source.Part) int { return cmp.Compare(a.ID, b.ID) })
}

// checkCommitted holds at any moment, in whatever order the files were read: no line is
// in the topics twice, and the positions count those that are. It returns how many.
func (f *modelFolder) checkCommitted() (committed int) {
	j := f.job
	for i, n := range j.copies() {
		if committed += n; n > 1 {
			j.world.violate("line %d has %d copies", i, n)
		}
	}
	var sent, rejected int
	for _, part := range j.storedPosition().Parts {
		sent, rejected = sent+int(part.Sent), rejected+int(part.Rejected)
	}
	if sent != committed || rejected > len(j.deadLetters) {
		j.world.violate("the positions count %d lines and %d rejected, and there are %d and %d dead letters", sent, rejected, committed, len(j.deadLetters))
	}
	return committed
}
