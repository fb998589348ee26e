package input

import (
	"encoding/binary"

	"kfeed/internal/problem"
)

// A wholeParser makes one record of all its input.
type wholeParser struct {
	out     *sink
	dropped int64
}

func (p *wholeParser) parse(data []byte) (used int, err error) {
	if p.dropped+int64(len(data)) <= p.out.limit {
		return 0, nil
	}
	p.dropped += int64(len(data))
	return len(data), p.out.checkRunaway(p.dropped, 1)
}

func (p *wholeParser) finish(rest []byte) error {
	if p.dropped > 0 {
		p.out.addOversize(p.dropped, 1)
	} else {
		p.out.addCopy(rest, 1)
	}
	return nil
}

const (
	lengthSize = 4
	nullLength = -1
	framedHint = "each record must be a 4-byte big-endian length (-1 for null) and then that many bytes"
)

// A framedParser reads records that follow their length.
type framedParser struct {
	out  *sink
	done int64 // records so far
	// size is that of the current record, of which dropped bytes are gone.
	size, dropped int64
	inRecord      bool
}

func (p *framedParser) parse(data []byte) (used int, err error) {
	for !p.out.full() {
		if !p.inRecord {
			if len(data)-used < lengthSize {
				break
			}
			p.size, p.dropped, p.inRecord = int64(int32(binary.BigEndian.Uint32(data[used:]))), 0, true
			used += lengthSize
			if p.size < nullLength || p.size > p.out.limit+maxExcess {
				return used, p.out.at(p.done+1, problem.New(problem.Input, "%d cannot be the length of a record", p.size).WithHint(framedHint))
			}
		}
		n := int(max(0, min(p.size-p.dropped, int64(len(data)-used))))
		switch {
		case p.size == nullLength:
			p.out.addCopy(nil, p.done+1).Value = nil
		case p.size > p.out.limit:
			if p.dropped += int64(n); p.dropped < p.size {
				return used + n, nil
			}
			p.out.addOversize(p.size, p.done+1)
		case int64(n) < p.size:
			return used, nil
		default:
			p.out.addCopy(data[used:used+n], p.done+1)
		}
		used += n
		p.done, p.inRecord = p.done+1, false
	}
	return used, nil
}

func (p *framedParser) finish(rest []byte) error {
	switch {
	case p.inRecord:
		return p.out.at(p.done+1, problem.New(problem.Input, "the input ends after %d of the record's %d bytes", p.dropped+int64(len(rest)), p.size).WithHint(framedHint))
	case len(rest) > 0:
		return p.out.at(p.done+1, problem.New(problem.Input, "the input ends inside the record's length").WithHint(framedHint))
	}
	return nil
}
