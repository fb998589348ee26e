package pipeline

import (
	"kfeed/internal/plan"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A read refills a chunk, as source.Reader does.
type read = func(*record.Chunk) error

// numbering gives the run's records their ordinals.
func numbering(in read) read {
	var next record.Ordinal
	return func(chunk *record.Chunk) error {
		err := in(chunk)
		chunk.First, next = next, next+record.Ordinal(len(chunk.Records))
		return err
	}
}

// skipping passes over the first n records. It comes before they are taken apart,
// so that they cost little and a bad one does no harm.
func skipping(n int64, in read) read {
	return func(chunk *record.Chunk) error {
		err := in(chunk)
		for i := 0; n > 0 && i < len(chunk.Records); i++ {
			if r := &chunk.Records[i]; r.Fate != record.Blank {
				r.Fate, r.Err = record.Skipped, nil
				n--
			}
		}
		return err
	}
}

// A window counts records against the plan's limit and expectation.
type window struct {
	bounds plan.Window
	// taken counts against the limit, and starts with the job's earlier runs. read
	// counts as --skip does.
	taken, read int64
}

func (w *window) full() bool { return w.bounds.Limit > 0 && w.taken >= w.bounds.Limit }

// take shortens chunk to the records within the limit, and reports whether that is
// now reached.
func (w *window) take(chunk *record.Chunk) (last bool) {
	for i := 0; i < len(chunk.Records) && (w.bounds.Limit > 0 || w.bounds.Expect != nil); i++ {
		fate := chunk.Records[i].Fate
		if fate != record.Blank {
			w.read++
		}
		if !fate.HasReceipt() {
			continue
		}
		if w.full() { // by an earlier run of the job
			*chunk = chunk.Slice(0, i)
			return true
		}
		if w.taken++; w.full() {
			*chunk = chunk.Slice(0, i+1)
			return true
		}
	}
	return false
}

func (w *window) checkExpected() *problem.Error {
	if expect := w.bounds.Expect; expect != nil && w.read != *expect {
		return problem.New(problem.Input, "the input has %s, and --expect is %d", problem.Count(w.read, "record"), *expect).
			WithHint("check that whatever wrote the input ran to its end")
	}
	return nil
}
