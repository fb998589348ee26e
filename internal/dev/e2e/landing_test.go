//go:build kafka

package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
)

func TestALandingFolder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		shards        int
		renamesFreely bool
		onChange      string
	}{
		"one process": {1, true, "stop"},
		"four shards": {4, false, "stop"},
		// A name that falls to another shard is a change.
		"renames across four shards": {4, true, "skip"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := &landingFolder{root: t.TempDir(), archive: t.TempDir(), renamesFreely: c.renamesFreely, random: rand.New(rand.NewPCG(3, 0)), done: map[fileEvent]int{}}
			folder.job = newFollowedJob(t, c.shards, folder.root, "--settle", "500ms", "--on-change", c.onChange)
			followALandingFolder(t, folder, folder.job)
		})
	}
}

func followALandingFolder(t *testing.T, folder *landingFolder, job *followedJob) {
	job.writer.start(t, folder.step)
	job.startAll()
	for round := range followKills {
		job.nextQuota()
		shard := job.random.IntN(len(job.runs))
		if round == 0 || job.random.IntN(4) > 0 {
			job.awaitCommit(shard)
		}
		if round%10 == 4 { // although the folder never stands still
			job.awaitLines(slices.Repeat(tally{1}, int(job.writer.written.Load())))
		}
		if job.kill(shard); round%5 == 2 {
			job.awaitQuota() // with the run down
		}
		job.start(shard)
	}
	job.awaitQuota()
	job.await("each kind of event", folder.hasSeenEveryEvent.Load)
	job.writer.stop()
	written := int(job.writer.written.Load())
	job.finish(slices.Repeat(tally{1}, written))
	t.Logf("%d lines and %d kills; files: %v", written, followKills, folder.done)
}

type fileEvent string

const (
	landed     fileEvent = "landed"
	grew       fileEvent = "grew"
	renamed    fileEvent = "renamed"
	compressed fileEvent = "compressed"
	archived   fileEvent = "archived"
)

var fileEvents = []fileEvent{landed, grew, renamed, compressed, archived}

// A landingFolder is changed at random, in the ways that lose no line.
type landingFolder struct {
	job           *followedJob
	root, archive string
	// renamesFreely gives a file any new name, and not one that extends the old.
	renamesFreely bool
	random        *rand.Rand

	files             []*landedFile
	named             int
	done              map[fileEvent]int
	hasSeenEveryEvent atomic.Bool
}

type landedFile struct {
	path                string
	lastLine            int
	isRenamed, isPacked bool
	// grewSinceRename says that lastLine was written under the present name.
	grewSinceRename bool
}

// step writes the lines to a new file or an old one, and may do more to another.
func (l *landingFolder) step(first, count int) error {
	const busyFiles = 30
	var err error
	if f := l.pick(busyFiles); f != nil && !f.isPacked && l.random.IntN(8) > 0 {
		err = l.grow(f, first, count)
	} else {
		err = l.land(first, count)
	}
	if err != nil {
		return err
	}
	l.hasSeenEveryEvent.Store(len(l.done) == len(fileEvents))
	switch l.random.IntN(20) {
	case 0:
		return l.rename(l.pick(busyFiles))
	case 1:
		return l.compress(l.pick(busyFiles))
	case 2, 3, 4, 5:
		return l.moveToArchive(l.pick(len(l.files)))
	}
	return nil
}

// pick returns one of the newest files, or nil if there are none.
func (l *landingFolder) pick(newest int) *landedFile {
	if len(l.files) == 0 {
		return nil
	}
	return l.files[len(l.files)-1-l.random.IntN(min(newest, len(l.files)))]
}

// newPath sorts anywhere among the others.
func (l *landingFolder) newPath() (string, error) {
	l.named++
	folder := filepath.Join(l.root, fmt.Sprint("day", l.random.IntN(3)))
	return filepath.Join(folder, fmt.Sprintf("%04x-%d.log", l.random.IntN(1<<16), l.named)), os.MkdirAll(folder, 0o700)
}

// land writes a file in place, or under a temporary name first.
func (l *landingFolder) land(first, count int) error {
	path, err := l.newPath()
	if err != nil {
		return err
	}
	l.files = append(l.files, &landedFile{path: path, lastLine: first + count - 1})
	l.done[landed]++
	if l.random.IntN(2) == 0 {
		return os.WriteFile(path, loggedLines(first, count), 0o600)
	}
	return errors.Join(os.WriteFile(path+".tmp", loggedLines(first, count), 0o600), os.Rename(path+".tmp", path))
}

func (l *landingFolder) grow(f *landedFile, first, count int) error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	f.lastLine, f.grewSinceRename = first+count-1, f.isRenamed
	l.done[grew]++
	_, err = file.Write(loggedLines(first, count))
	return errors.Join(err, file.Close())
}

func (l *landingFolder) rename(f *landedFile) (err error) {
	if f.isRenamed || f.isPacked {
		return nil
	}
	from := f.path
	if f.path, f.isRenamed = from+".1", true; l.renamesFreely {
		f.path, err = l.newPath()
	}
	l.done[renamed]++
	return errors.Join(err, os.Rename(from, f.path))
}

// compress waits until the job knows a freely renamed file by its new name, since
// it would otherwise have neither the name nor the inode to go by.
func (l *landingFolder) compress(f *landedFile) error {
	isKnown := !f.isRenamed || !l.renamesFreely || f.grewSinceRename && l.job.isCommitted(f.lastLine)
	if f.isPacked || !isKnown {
		return nil
	}
	if output, err := exec.Command("gzip", f.path).CombinedOutput(); err != nil {
		return fmt.Errorf("gzip: %w\n%s", err, output)
	}
	f.path, f.isPacked = f.path+".gz", true
	l.done[compressed]++
	return nil
}

func (l *landingFolder) moveToArchive(f *landedFile) error {
	if !l.job.isCommitted(f.lastLine) {
		return nil
	}
	l.files = slices.DeleteFunc(l.files, func(other *landedFile) bool { return other == f })
	l.done[archived]++
	return os.Rename(f.path, filepath.Join(l.archive, filepath.Base(f.path)))
}
