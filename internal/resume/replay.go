package resume

import (
	"errors"
	"io"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// fold adds a record to a running hash. It is part of the position's format.
func fold(digest uint64, r *record.Record) uint64 {
	return (bits.RotateLeft64(digest, 27) ^ xxhash.Sum64(r.Raw)) * 0x9e3779b185ebca87
}

// Replaying wraps read to pass over the records that are done, and to give each
// chunk its Digests. It fails before any other record if those are not the same.
func (j *Job) Replaying(done Progress, read func(*record.Chunk) error) func(*record.Chunk) error {
	var seen Progress
	return func(chunk *record.Chunk) error {
		err := read(chunk)
		if (errors.Is(err, io.EOF) || errors.Is(err, input.ErrCutShort)) && seen.Records < done.Records {
			return j.changed("job %q has consumed %d records, and the input has only %d", j.Name, done.Records, seen.Records)
		}
		for i := range chunk.Records {
			if r := &chunk.Records[i]; r.Fate != record.Blank {
				seen.Digest = fold(seen.Digest, r)
				if seen.Records++; seen.Records <= done.Records {
					r.Fate, r.Err = record.Skipped, nil
				}
				if seen.Records == done.Records && seen.Digest != done.Digest {
					return j.changed("the first %d records, up to %s, are not those that job %q has consumed", done.Records, record.Place(chunk.Source, r.Line), j.Name)
				}
			}
			chunk.Digests = append(chunk.Digests, seen.Digest)
		}
		return err
	}
}

func (j *Job) changed(format string, args ...any) *problem.Error {
	return problem.New(problem.Input, "the input has changed: "+format, args...).
		WithHint("nothing was sent; give the same input (and the same max.request.size, if a record was over it), or another name for a new load, or start again with --resume %s --restart", j.Name)
}

// Advance counts the first n records of a chunk that came through Replaying.
func (p *Progress) Advance(chunk *record.Chunk, n int) {
	for i := range chunk.Records[:n] {
		switch chunk.Records[i].Fate {
		case record.Blank:
		case record.Skipped:
			p.Records++
		default:
			p.Records++
			p.Taken++
		}
	}
	if n > 0 {
		p.Digest = chunk.Digests[n-1]
	}
}
