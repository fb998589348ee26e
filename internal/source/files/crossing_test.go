package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// A steppedFollower of a real folder reads when it is told to, on a clock of its own.
type steppedFollower struct {
	*lagScene
	cursor source.Cursor
	shard  source.Shard
	// stored is the job's position topic.
	stored *[]source.Part
}

func newSteppedFollower(t *testing.T, root string, shard source.Shard, stored *[]source.Part) *steppedFollower {
	f := &steppedFollower{lagScene: &lagScene{T: t, root: root, now: time.Now()}, shard: shard, stored: stored}
	set := Set{Root: root, Follow: true, InJob: true, Settle: DefaultSettle, Shard: shard}
	var err error
	f.reader, err = set.OpenOn(osFiles{}, source.Environment{Console: console.New(io.Discard, console.Quiet, console.ColorNever), MaxRecordSize: 100})
	f.must(err)
	f.cursor = f.reader.Resume(source.Resumption{LaterParts: func() (others []source.Part, _ error) {
		for _, part := range *stored {
			if part.Shard != shard.Index {
				others = append(others, part)
			}
		}
		return others, nil
	}})
	return f
}

// read scans for as long as it is told, and counts the records.
func (f *steppedFollower) read(long time.Duration) (records int, _ error) {
	for end := f.now.Add(long); f.now.Before(end); f.now = f.now.Add(100 * time.Millisecond) {
		f.reader.ScanBy(f.now)
		for chunk := new(record.Chunk); ; records += len(chunk.Records) {
			if err := f.reader.Next(chunk, f.now); errors.Is(err, ErrIdle) {
				break
			} else if err != nil {
				return records, err
			}
			f.cursor.Advance(chunk, len(chunk.Records))
		}
	}
	return records, nil
}

func (f *steppedFollower) wantRecords(long time.Duration, want int) {
	f.Helper()
	if got, err := f.read(long); got != want || err != nil {
		f.Fatalf("read %d records, want %d: %v", got, want, err)
	}
}

func (f *steppedFollower) commit() {
	for _, part := range f.cursor.Take().Parts {
		part.Shard = f.shard.Index
		*f.stored = append(*f.stored, part)
	}
}

func (f *steppedFollower) ownName() string {
	for n := 0; ; n++ {
		if name := fmt.Sprint(n, ".log"); f.reader.set.owns(name) {
			return name
		}
	}
}

func TestAFileThatGrowsAfterARenameToAnotherShardIsAChange(t *testing.T) {
	for name, meanwhile := range map[string]func(from, to *steppedFollower){
		"the first shard has yet to commit": func(_, to *steppedFollower) { to.wantRecords(time.Second, 0) },
		"the first shard has missed it":     func(from, _ *steppedFollower) { from.wantRecords(time.Second, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			root, stored := t.TempDir(), new([]source.Part)
			from := newSteppedFollower(t, root, source.Shard{Index: 0, Count: 2}, stored)
			to := newSteppedFollower(t, root, source.Shard{Index: 1, Count: 2}, stored)
			from.grow(from.ownName(), 30)
			from.wantRecords(2*crossingPatience, 3)

			to.must(os.Rename(from.path(from.ownName()), to.path(to.ownName())))
			to.grow(to.ownName(), 10)
			to.must(os.Chtimes(to.path(to.ownName()), time.Time{}, time.Now().Add(time.Second))) // past the tick of the first write
			to.now = time.Now()
			meanwhile(from, to)
			from.commit()
			if records, err := to.read(2 * crossingPatience); records > 0 || err == nil || !strings.Contains(err.Error(), "which shard 0 has read up to record 3") {
				t.Errorf("read %d records: %v", records, err)
			}
		})
	}
}

func TestAFileSettlesWhileOthersComeAndGo(t *testing.T) {
	f := newSteppedFollower(t, t.TempDir(), source.Shard{}, new([]source.Part))
	f.must(os.WriteFile(f.path("unended.log"), []byte("no line end"), 0o600))
	const visitors = 10
	records := 0
	for n := range visitors {
		name := filepath.Join(f.root, fmt.Sprint(n, ".log"))
		f.must(os.WriteFile(name, fmt.Appendln(nil, n), 0o600))
		read, err := f.read(time.Second)
		f.must(errors.Join(err, os.Remove(name)))
		records += read
	}
	if records != visitors+1 {
		t.Errorf("read %d records, want %d", records, visitors+1)
	}
}
