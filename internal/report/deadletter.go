package report

import (
	"bytes"
	"os"
	"time"

	"kfeed/internal/problem"
)

// DeadLetters is the open file of --dead-letter, which takes each failed or
// unknown record as one line of JSON. One goroutine uses it at a time.
type DeadLetters struct {
	file    *os.File
	regular bool
	buffer  []byte
	written int64
	synced  int64 // of those written
	// lost counts the entries since err, which ends all writing.
	lost int64
	err  *problem.Error
}

// OpenDeadLetters opens path for appending, so that a bad one is found before
// anything is sent. An empty path gives nil.
func OpenDeadLetters(path string, inputs []string) (*DeadLetters, error) {
	if path == "" {
		return nil, nil
	}
	if err := checkOutputPath("--dead-letter", path, inputs); err != nil {
		return nil, err
	}
	if isStdout(path) {
		return nil, problem.New(problem.Usage, "--dead-letter %s is also standard output", path).WithHint("give each a file of its own")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, unwritableLetters(path, err)
	}
	d := &DeadLetters{file: file}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		d.regular = true
		if info.Size() > 0 && !endsWithNewline(path, info.Size()) {
			d.buffer = append(d.buffer, '\n') // as an editor may leave a mended file
		}
	}
	return d, nil
}

func endsWithNewline(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}

// GiveUpWhenBlocked makes writes fail after a moment, if the file is a pipe that
// nobody reads. It may be called from any goroutine.
func (d *DeadLetters) GiveUpWhenBlocked() {
	if d != nil {
		_ = d.file.SetWriteDeadline(time.Now().Add(patience)) // other files take no deadline
	}
}

// Close closes the file, which the ledger has already synced.
func (d *DeadLetters) Close() {
	if d != nil {
		_ = d.file.Close()
	}
}

// add writes those of the page's undelivered records that are due. It returns an
// error only once.
func (d *DeadLetters) add(p *page, due func(*entry) bool) *problem.Error {
	if len(p.problems) == 0 {
		return nil
	}
	var entries int64
	rest := p.contents
	for i := range p.entries {
		e := &p.entries[i]
		r := rest.next(e.fate)
		if why := p.reason(e); why != nil && due(e) {
			entries++
			r.Topic, r.Line, r.Err = p.topics[p.details[i].topic], e.line, why
			d.buffer = appendDeadLetter(d.buffer, p.source, e.status, &r)
		}
	}
	defer func() { d.buffer = d.buffer[:0] }()
	if d.err != nil {
		d.lost += entries
		return nil
	}
	n, err := d.file.Write(d.buffer)
	if err == nil {
		d.written += entries
		return nil
	}
	whole := d.buffer[:bytes.LastIndexByte(d.buffer[:n], '\n')+1]
	d.dropTail(n - len(whole))
	saved := int64(bytes.Count(whole, []byte("}\n")))
	d.written, d.lost = d.written+saved, entries-saved
	d.err = unwritableLetters(d.file.Name(), err)
	return d.err
}

// dropTail removes half an entry, which would keep the whole file from replaying.
func (d *DeadLetters) dropTail(size int) {
	if info, err := d.file.Stat(); err == nil && d.regular && size > 0 {
		_ = d.file.Truncate(info.Size() - int64(size)) // the write's error is the one to report
	}
}

// sync puts the entries on disk. It returns an error only once.
func (d *DeadLetters) sync() *problem.Error {
	if d.err != nil || !d.regular || d.written == d.synced {
		return nil
	}
	d.synced = d.written
	if err := d.file.Sync(); err != nil {
		d.err = unwritableLetters(d.file.Name(), err)
	}
	return d.err
}

func unwritableLetters(path string, err error) *problem.Error {
	return problem.New(problem.Output, "cannot write dead letters to %s: %w", path, withoutPath(err)).
		WithHint("give --dead-letter a file in a folder that exists, is writable and has room")
}
