package input

import (
	"errors"
	"io"

	"kfeed/internal/input/ocf"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// An avroFramer makes a JSON record of each datum of a container file.
type avroFramer struct {
	file *ocf.Reader
	out  *sink
	done int64 // datums so far
	// ended is held back until the records before it are out.
	ended error
}

func newAvroFramer(stream io.Reader, out *sink) (*avroFramer, error) {
	file, err := ocf.NewReader(stream, int(out.limit+maxExcess))
	if p, ok := errors.AsType[*problem.Error](err); ok {
		err = p.At(displayName(out.source.name))
	}
	return &avroFramer{file: file, out: out}, err
}

func (f *avroFramer) fill(chunk *record.Chunk) error {
	f.out.start(chunk)
	for f.ended == nil && !f.out.full() && (len(chunk.Records) == 0 || f.file.Ready()) {
		f.ended = f.addNext()
	}
	if len(chunk.Records) > 0 {
		return nil
	}
	return f.ended
}

func (f *avroFramer) addNext() error {
	f.done++
	datum, err := f.file.Next()
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return f.out.at(f.done, p)
	}
	switch size := int64(len(datum.JSON)); {
	case err != nil:
		return err
	case size > f.out.limit:
		f.out.addOversize(size, f.done)
	case datum.Flaw != nil:
		f.out.addCopy(datum.JSON, f.done).RejectRaw(datum.Flaw)
	default:
		f.out.addCopy(datum.JSON, f.done)
	}
	return nil
}
