package resume

import (
	"errors"
	"io"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"kfeed/internal/input"
	"kfeed/internal/record"
)

// fold adds a record to a running hash. It is part of the position's format.
func fold(digest uint64, r *record.Record) uint64 {
	return (bits.RotateLeft64(digest, 27) ^ xxhash.Sum64(r.Raw)) * 0x9e3779b185ebca87
}

// Replaying wraps read to pass over the records that are done, and to give each
// chunk its Digests. It fails before any other record if those are not the same.
func (t *Tracker) Replaying(read func(*record.Chunk) error) func(*record.Chunk) error {
	j, done := t.job, t.Earlier()
	var seen Progress
	return func(chunk *record.Chunk) error {
		err := read(chunk)
		_, cutShort := errors.AsType[*input.CutShort](err)
		if (errors.Is(err, io.EOF) || cutShort) && seen.Records < done.Records {
			return j.changed(done, "job %q has consumed %d records, and the input has only %d", j.Name, done.Records, seen.Records)
		}
		for i := range chunk.Records {
			if r := &chunk.Records[i]; r.Fate != record.Blank {
				seen.Digest = fold(seen.Digest, r)
				if seen.Records++; seen.Records <= done.Records {
					r.Fate, r.Err = record.Skipped, nil
				}
				if seen.Records == done.Records && seen.Digest != done.Digest {
					return j.changed(done, "the first %d records, up to %s, are not those that job %q has consumed", done.Records, record.Place(chunk.Source, r.Line), j.Name)
				}
			}
			chunk.Digests = append(chunk.Digests, seen.Digest)
		}
		return err
	}
}
