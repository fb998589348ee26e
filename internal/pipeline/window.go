package pipeline

import "kfeed/internal/record"

// A Window is the part of the input to send. The zero Window is all of it.
type Window struct {
	// Skip passes over that many records, whatever they hold.
	Skip int64
	// Limit ends the input after that many receipts, unless it is 0.
	Limit int64
}

// skipping wraps read to pass over the first n records. It comes before they
// are taken apart, so that they cost little and a bad one does no harm.
func skipping(n int64, read func(*record.Chunk) error) func(*record.Chunk) error {
	return func(chunk *record.Chunk) error {
		err := read(chunk)
		for i := 0; n > 0 && i < len(chunk.Records); i++ {
			if r := &chunk.Records[i]; r.Fate != record.Blank {
				r.Fate, r.Err = record.Skipped, nil
				n--
			}
		}
		return err
	}
}

// cutAtLimit shortens chunk to the records within the limit, and reports whether
// that is now reached.
func (r *run) cutAtLimit(chunk *record.Chunk) bool {
	if r.Window.Limit == 0 {
		return false
	}
	for i := range chunk.Records {
		if fate := chunk.Records[i].Fate; fate == record.Live || fate.Bad() {
			if r.taken++; r.taken == r.Window.Limit {
				chunk.Records = chunk.Records[:i+1]
				return true
			}
		}
	}
	return false
}
