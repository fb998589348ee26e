package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/source/stream"
)

// checkedBytes is how much before its offset each read checks.
const checkedBytes = 1024

// A tail reads a file from its start, in turns, between which the file may be closed.
// It fails with errMoved if what it has read is no longer there, as after a
// truncation, even if the file has since grown again.
type tail struct {
	file          File
	offset, limit int64
	// atLimit is io.EOF, or input.ErrPaused if more may come.
	atLimit error
	// last is what was read just before offset.
	last []byte
	// failure is the file system's error, which parsers would reword.
	failure error
}

func (t *tail) Read(p []byte) (int, error) {
	if t.offset >= t.limit {
		return 0, t.atLimit
	}
	p = p[:min(int64(len(p)), t.limit-t.offset)]
	// The check comes second, so that it vouches for the bytes just read.
	n, err := t.file.ReadAt(p, t.offset)
	if n < len(p) && !errors.Is(err, io.EOF) {
		t.failure = err
	} else if n < len(p) || !t.isIntact(t.file) {
		t.failure = errMoved
	}
	if t.failure != nil {
		return 0, t.failure
	}
	t.offset += int64(n)
	fresh := p[max(n-checkedBytes, 0):]
	t.last = append(append(t.last[:0], t.last[max(len(t.last)+len(fresh)-checkedBytes, 0):]...), fresh...)
	return n, nil
}

// ReadAt is for a format that is not read in order, whose offset only counts the bytes.
func (t *tail) ReadAt(p []byte, offset int64) (int, error) {
	n, err := t.file.ReadAt(p, offset)
	if n < len(p) && !errors.Is(err, io.EOF) {
		t.failure = err
	} else if n < len(p) {
		t.failure = errMoved
	}
	t.offset = min(t.offset+int64(n), t.limit)
	return n, t.failure
}

func (t *tail) isIntact(file File) bool {
	if len(t.last) == 0 {
		return true
	}
	now := make([]byte, len(t.last))
	n, _ := file.ReadAt(now, t.offset-int64(len(now)))
	return bytes.Equal(now[:n], t.last)
}

// content is the records of a file, with their count and digest so far.
type content struct {
	tail    *tail
	in      *input.File
	records int64
	digest  uint64
	head    uint64
}

func (r *Reader) newContent(name string, first storedPath, file File, size int64, options *input.Options) *content {
	t := &tail{file: file, limit: size, atLimit: io.EOF}
	return &content{tail: t, in: input.NewFile(r.set.locate(name), r.set.formatOf(string(first)), t, size, options)}
}

// read fills a chunk, and counts nothing yet.
func (c *content) read(chunk *record.Chunk) error {
	err := c.in.Read(chunk)
	if err != nil && c.tail.failure != nil {
		return c.tail.failure
	}
	return err
}

// count gives a chunk its digests. It stops after the record that brings the count
// to most, and returns the index that follows.
func (c *content) count(chunk *record.Chunk, from int, most int64) (end int) {
	for end = from; end < len(chunk.Records) && c.records != most; end++ {
		if r := &chunk.Records[end]; r.Fate != record.Blank {
			c.digest = stream.Fold(c.digest, r)
			if c.records++; c.records == 1 {
				c.head = c.digest
			}
		}
		chunk.Digests = append(chunk.Digests, c.digest)
	}
	return end
}

// open returns the file that a scan found, or errMoved if its name has another by now.
func (r *Reader) open(name string, inode uint64) (File, Stamp, error) {
	file, err := r.system.Open(r.set.locate(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Stamp{}, errMoved
	} else if err != nil {
		return nil, Stamp{}, input.Unreadable(r.set.locate(name), err)
	}
	info, err := file.Stat()
	if err != nil || info.Inode != inode || !info.Mode.IsRegular() {
		_ = file.Close()
		return nil, Stamp{}, errMoved
	}
	return file, info.Stamp, nil
}

// A sample is the start of a file, as far as a position has consumed.
type sample struct {
	records      int64
	digest, head uint64
	// more says that something follows.
	more bool
}

// sample reads up to most records of an entry, in the format of the name first. It
// gives up after the first if that is not the head wanted, unless that is 0. What
// cannot be parsed only ends the sample.
func (r *Reader) sample(e *entry, first storedPath, most int64, wanted uint64) (sample, error) {
	file, stamp, err := r.open(e.path, e.Inode)
	if err != nil {
		return sample{}, err
	}
	defer file.Close()
	c, chunk, more := r.newContent(e.path, first, file, stamp.Size, &r.quietOptions), &r.ahead, false
	for !more && (wanted == 0 || c.records == 0 || c.head == wanted) {
		if err := c.read(chunk); c.tail.failure != nil {
			return sample{}, r.readFailure(e.path, err)
		} else if err != nil {
			more = !errors.Is(err, io.EOF)
			break
		}
		for _, rest := range chunk.Records[c.count(chunk, 0, most):] {
			more = more || rest.Fate != record.Blank
		}
	}
	e.head, e.headKnown = c.head, true
	return sample{c.records, c.digest, c.head, more}, nil
}

func (r *Reader) readFailure(name string, err error) error {
	if _, explained := errors.AsType[*problem.Error](err); explained || errors.Is(err, errMoved) {
		return err
	}
	return input.Unreadable(r.set.locate(name), err)
}
