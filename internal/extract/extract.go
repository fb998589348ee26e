// Package extract takes the key, value, headers and timestamp from framed
// records, and holds the checks that cost time for each record. It keeps no
// state between chunks, so several extractors can work on one input at once.
package extract

import (
	"bytes"
	"slices"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// Options says where the parts of a record come from. The zero Options leave a
// record as it was framed. Extractors share them and never change them.
type Options struct {
	// Key is every record's key, unless it is nil.
	Key []byte
	// KeySeparator splits a line into key and value where it first occurs.
	KeySeparator []byte
	// Tombstone makes every value null. Without Key, the line is the key.
	Tombstone bool
	// NullMarkers are the exact texts that stand for a null key or value.
	NullMarkers [][]byte
	Headers     []record.Header
	// Timestamp is every record's time in Unix milliseconds, unless it is nil.
	Timestamp *int64
	// KeyIsJSON and ValueIsJSON say that the serializer takes JSON text, so a
	// field keeps its quotes, and a line is split after the complete key.
	KeyIsJSON, ValueIsJSON bool
	// KeyIsObject makes even one key field a member of a JSON object.
	KeyIsObject bool
	// Warn takes warnings, from several goroutines at once.
	Warn func(*problem.Error)
	// JSONSources holds the sources whose records must be JSON.
	JSONSources map[string]bool
}

// An Extractor belongs to one goroutine.
type Extractor struct {
	options     Options
	json        jsonChecker
	noSeparator *problem.Error
	// reshapes is false when the options leave records as they are.
	reshapes bool
}

// New returns an extractor.
func New(options Options) *Extractor {
	// Records share the headers, so a stage that appends one must get a copy.
	options.Headers = slices.Clip(options.Headers)
	return &Extractor{
		options: options,
		noSeparator: problem.New(problem.Input, "the line has no key separator %q", options.KeySeparator).
			WithHint("mend the line, or check -K; --on-error continue passes over such lines"),
		reshapes: options.Key != nil || len(options.KeySeparator) > 0 || options.Tombstone ||
			len(options.NullMarkers) > 0 || len(options.Headers) > 0 || options.Timestamp != nil,
	}
}

// Extract completes the chunk's live records in place, and rejects the bad ones.
func (e *Extractor) Extract(chunk *record.Chunk) {
	checkJSON := e.options.JSONSources[chunk.Source]
	if !e.reshapes && !checkJSON {
		return
	}
	for i := range chunk.Records {
		if r := &chunk.Records[i]; r.Fate == record.Live {
			e.extract(r, checkJSON)
		}
	}
}

func (e *Extractor) extract(r *record.Record, checkJSON bool) {
	o := &e.options
	key, value := o.Key, r.Value
	switch {
	case len(o.KeySeparator) > 0:
		i := bytes.Index(value, o.KeySeparator)
		if i < 0 {
			r.RejectRaw(e.noSeparator)
			return
		}
		key, value = value[:i:i], value[i+len(o.KeySeparator):]
	case o.Tombstone && key == nil:
		key, value = value, nil
	case o.Tombstone:
		value = nil
	}
	for _, marker := range o.NullMarkers {
		if bytes.Equal(key, marker) {
			key = nil
		}
		if bytes.Equal(value, marker) {
			value = nil
		}
	}
	if checkJSON {
		text := value
		if o.Tombstone && o.Key == nil {
			text = key
		}
		if text != nil {
			if err := e.json.check(text, len(r.Raw)-len(text)); err != nil {
				r.RejectRaw(err)
				return
			}
		}
	}
	r.Key, r.Value, r.Headers = key, value, o.Headers
	if o.Timestamp != nil {
		r.Timestamp = *o.Timestamp
	}
}
