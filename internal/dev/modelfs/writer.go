package modelfs

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"kfeed/internal/source/files"
)

// A Habit is how a Writer treats its files.
type Habit string

// The habits. The first four are logrotate's.
const (
	Create        Habit = "create"
	Compress      Habit = "compress"
	DelayCompress Habit = "delaycompress"
	CopyTruncate  Habit = "copytruncate"
	Landing       Habit = "landing"
)

// Habits lists them all.
var Habits = []Habit{Create, Compress, DelayCompress, CopyTruncate, Landing}

const logName = "app.log"

// A Writer writes lines that are the numbers from 0, each once.
type Writer struct {
	Habit Habit
	// Started says that the reader's job has begun, so that a rotation is no longer
	// an older one. Committed says that a line is, so that its file may be archived.
	Started   func() bool
	Committed func(line int) bool

	fs     *FS
	random *rand.Rand
	lines  int
	next   int
	// chore is what is left of a rotation or another change, a step at a time.
	chore []func()
	// out is the file that takes lines, and half is the rest of one that is begun.
	out  *inode
	half []byte
	// dropped marks the lines that copytruncate has lost.
	dropped   map[int]bool
	rotations int
	// landed are the lines of each file in a landing folder.
	landed map[string][]int
}

// NewWriter returns a writer of so many lines.
func NewWriter(fs *FS, habit Habit, lines int, random *rand.Rand) *Writer {
	return &Writer{Habit: habit, fs: fs, random: random, lines: lines, dropped: map[int]bool{}, landed: map[string][]int{}}
}

// Set returns one of the sources that should read every line.
func (w *Writer) Set() (set files.Set) {
	switch choice := w.random.IntN(3); {
	case w.Habit == Landing:
		set = files.Set{Selection: files.Folder, Root: Root}
	case choice == 0:
		set = files.Set{Selection: files.Pattern, Root: Root, Name: "*.log"}
	default:
		set = files.Log(Root + "/" + logName)
	}
	set.Follow, set.InJob, set.Settle = true, true, files.DefaultSettle
	return set
}

// Done reports whether no step is left.
func (w *Writer) Done() bool { return w.next == w.lines && len(w.chore) == 0 && w.half == nil }

// Dropped reports whether a line was in no file for good, so that it may be missed.
func (w *Writer) Dropped(line int) bool { return w.dropped[line] }

// Step makes one change, as one system call would. Half a line is completed by the next.
func (w *Writer) Step() {
	switch {
	case w.half != nil:
		w.FinishLine()
	case len(w.chore) > 0 && (w.next == w.lines || w.random.IntN(4) > 0):
		step := w.chore[0]
		w.chore = w.chore[1:]
		step()
	case w.next == w.lines:
	case w.Habit == Landing:
		w.stepInFolder()
	case w.out == nil:
		w.out = w.fs.create(logName)
	case len(w.chore) == 0 && w.random.IntN(12) == 0 && w.Started() && w.mayRotate():
		w.rotate()
	default:
		w.writeLine()
	}
}

// FinishLine completes half a line, which a writer never leaves for as long as --settle.
func (w *Writer) FinishLine() {
	if w.half != nil {
		w.fs.write(w.out, w.half)
		w.half = nil
	}
}

func (w *Writer) writeLine() {
	line := append(strconv.AppendInt(nil, int64(w.next), 10), '\n')
	if w.next++; w.random.IntN(5) == 0 {
		line, w.half = line[:1], line[1:]
	}
	w.fs.write(w.out, line)
}

func (w *Writer) then(steps ...func()) { w.chore = append(w.chore, steps...) }

func rotation(n int) string { return fmt.Sprintf("%s.%d", logName, n) }

// mayRotate is logrotate's notifempty. An empty copy says nothing of the lines that
// came between it and the truncation, so a reader rightly takes them for a change.
func (w *Writer) mayRotate() bool { return w.Habit != CopyTruncate || len(w.out.data) > 0 }

func (w *Writer) rotate() {
	if w.Habit == DelayCompress && w.rotations > 0 {
		w.compress(rotation(1))
	}
	for n := w.rotations; n > 0; n-- {
		w.then(func() {
			if w.fs.names[rotation(n)] != nil {
				w.fs.rename(rotation(n), rotation(n+1))
			} else {
				w.fs.rename(rotation(n)+".gz", rotation(n+1)+".gz")
			}
		})
	}
	if w.rotations++; w.Habit == CopyTruncate {
		w.copyAndTruncate()
		return
	}
	w.then(
		func() { w.fs.rename(logName, rotation(1)) },
		func() { w.fs.create(logName) },
		func() { w.out = w.fs.names[logName] }, // until now, lines went to the renamed file
	)
	if w.Habit == Compress {
		w.compress(rotation(1))
	}
}

func (w *Writer) copyAndTruncate() {
	var copied *inode
	var firstDropped int
	w.then(
		func() { copied = w.fs.create(rotation(1)) },
		func() { w.fs.write(copied, w.out.data[:w.random.IntN(len(w.out.data)+1)]) },
		func() { w.fs.write(copied, w.out.data[len(copied.data):]); firstDropped = w.next },
		func() {
			for line := firstDropped; line < w.next; line++ {
				w.dropped[line] = true
			}
			w.out.data = nil
			w.fs.write(w.out, nil)
		},
	)
}

func (w *Writer) compress(name string) {
	var packed *inode
	var data bytes.Buffer
	w.then(
		func() {
			zip, _ := gzip.NewWriterLevel(&data, gzip.HuffmanOnly)
			_, _ = zip.Write(w.fs.names[name].data)
			_ = zip.Close()
			packed = w.fs.create(name + ".gz")
			w.fs.write(packed, data.Next(data.Len()/2))
		},
		func() { w.fs.write(packed, data.Bytes()); packed.Modified = w.fs.names[name].Modified },
		func() { w.fs.remove(name) },
	)
}

// stepInFolder lands a file or grows the last, or else renames, compresses or archives one.
func (w *Writer) stepInFolder() {
	names := slices.Sorted(maps.Keys(w.landed))
	fresh := fmt.Sprintf("f%d.txt", w.random.IntN(1_000_000))
	current := slices.IndexFunc(names, func(name string) bool { return w.fs.names[name] == w.out })
	switch choice := w.random.IntN(10); {
	case len(w.chore) > 0:
	case current < 0 || choice == 0:
		w.out, w.landed[fresh] = w.fs.create(fresh), nil
	case choice < 7:
		w.landed[names[current]] = append(w.landed[names[current]], w.next)
		w.writeLine()
	default:
		w.change(names[w.random.IntN(len(names))], fresh, choice)
	}
}

func (w *Writer) change(name, fresh string, choice int) {
	lines, packed := w.landed[name], strings.HasSuffix(name, ".gz")
	// A rename that is followed by compression leaves nothing but the content to know
	// a file by, so a file undergoes only one of them unseen.
	switch isNew := strings.HasPrefix(name, "f"); {
	case choice == 7 && !packed:
		w.fs.rename(name, "r"+fresh)
		w.landed["r"+fresh] = lines
	case w.fs.names[name] == w.out:
		return
	case choice == 8 && !packed && isNew:
		w.compress(name)
		w.landed[name+".gz"] = lines
	case choice == 9 && !slices.ContainsFunc(lines, func(line int) bool { return !w.Committed(line) }):
		w.fs.remove(name)
	default:
		return
	}
	delete(w.landed, name)
}
