package files_test

import (
	"errors"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"kfeed/internal/console"
	"kfeed/internal/dev/modelfs"
	"kfeed/internal/record"
	"kfeed/internal/source"
	"kfeed/internal/source/files"
)

var (
	seeds     = flag.Uint64("seeds", 1000, "how many writers to follow")
	firstSeed = flag.Uint64("seed", 0, "the first seed")
)

// TestFollowingAWriter follows files that change between any two system calls, and
// crashes at any point of a chunk. Each line must be committed once.
func TestFollowingAWriter(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		j := newFollower(seed)
		if *seeds == 1 {
			j.log = t.Logf
		}
		if err := j.follow(); err != nil {
			t.Errorf("seed %d, %s, following %q: %v", seed, j.writer.Habit, j.set.Name, err)
		}
	}
}

type follower struct {
	random *rand.Rand
	now    time.Time
	fs     *modelfs.FS
	writer *modelfs.Writer
	set    files.Set
	log    func(string, ...any)

	parts  map[int64]source.Part
	copies []int
}

func newFollower(seed uint64) *follower {
	random := rand.New(rand.NewPCG(seed, 0))
	j := &follower{random: random, now: time.Unix(1e9, 0), parts: map[int64]source.Part{}, copies: make([]int, 1+random.IntN(120)), log: func(string, ...any) {}}
	j.fs = modelfs.New(func() time.Time { return j.now })
	j.writer = modelfs.NewWriter(j.fs, modelfs.Habits[random.IntN(len(modelfs.Habits))], len(j.copies), random)
	j.writer.Started, j.writer.Committed = func() bool { return len(j.parts) > 0 }, func(line int) bool { return j.copies[line] > 0 }
	j.set = j.writer.Set()
	busy := 1 + random.IntN(20)
	j.fs.BeforeCall = func() {
		if random.IntN(busy) == 0 {
			j.write(1)
		}
	}
	return j
}

func (j *follower) write(steps int) {
	for range steps {
		j.now = j.now.Add(time.Duration(j.random.IntN(3000)) * time.Microsecond)
		j.writer.Step()
	}
}

func (j *follower) follow() error {
	for done := false; !done; {
		var err error
		if done, err = j.run(); err != nil {
			return err
		}
		j.write(j.random.IntN(60))
	}
	for line, n := range j.copies {
		if n > 1 || n == 0 && !j.writer.Dropped(line) {
			return errors.New("line " + strconv.Itoa(line) + " has " + strconv.Itoa(n) + " copies")
		}
	}
	return nil
}

// run returns at a crash, or once the writer is done and all has settled.
func (j *follower) run() (done bool, _ error) {
	j.log("a run starts")
	reader, err := j.set.OpenOn(j.fs, source.Environment{Console: console.New(io.Discard, console.Quiet, console.ColorNever), MaxRecordSize: 100})
	if err != nil {
		return false, err
	}
	cursor := reader.Resume(source.Resumption{From: source.Position{Parts: slices.SortedFunc(maps.Values(j.parts), func(a, b source.Part) int { return int(a.ID - b.ID) })}})
	var uncommitted []int
	commit := func() {
		for _, part := range cursor.Take().Parts {
			j.log("commit %d %s", part.ID, part.State)
			if j.parts[part.ID] = part; part.State == nil {
				delete(j.parts, part.ID)
			}
		}
		for _, line := range uncommitted {
			j.copies[line]++
		}
		uncommitted = nil
	}
	var chunk record.Chunk
	for quiet := 0; quiet < 3; {
		switch err := reader.Next(&chunk, j.now); {
		case errors.Is(err, files.ErrIdle):
			quiet = j.idle(reader, quiet)
			continue
		case err != nil:
			return false, err
		}
		n := len(chunk.Records)
		crashes := j.random.IntN(15) == 0
		if crashes {
			n = j.random.IntN(n + 1)
		}
		for _, r := range chunk.Records[:n] {
			line, err := strconv.Atoi(string(r.Value))
			if j.log("%s:%d is %s", chunk.Source, r.Line, r.Value); err != nil {
				return false, err
			}
			uncommitted = append(uncommitted, line)
		}
		if cursor.Advance(&chunk, n); j.random.IntN(3) == 0 {
			commit()
		}
		if crashes {
			return false, nil
		}
	}
	commit()
	return true, nil
}

// idle lets the writer or the clock go on, and counts the polls since the writer was done.
func (j *follower) idle(reader *files.Reader, quiet int) int {
	if j.writer.Done() && reader.ScanAt().IsZero() {
		quiet++
	}
	j.write(j.random.IntN(8))
	if j.random.IntN(3) == 0 && reader.Grew("app.log") {
		return 0
	}
	j.writer.FinishLine()
	if due := reader.ScanAt(); j.writer.Done() && due.After(j.now) {
		j.now = due
	}
	j.now = j.now.Add(time.Duration(j.random.IntN(30)) * time.Millisecond)
	reader.ScanBy(j.now)
	return quiet
}
