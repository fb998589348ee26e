// Package intercept acts on records before they are serialized, as the Java
// producer's interceptors do: it filters, stamps and paces them.
package intercept

import (
	"bytes"
	"strconv"

	"kfeed/internal/expression"
	"kfeed/internal/record"
)

var sourceHeader, lineHeader = []byte("kfeed.source"), []byte("kfeed.line")

// IsStamp reports whether a header has one of the names that Stamp adds.
func IsStamp(name []byte) bool {
	return bytes.Equal(name, sourceHeader) || bytes.Equal(name, lineHeader)
}

// Options choose the interceptors. The zero Options choose none.
type Options struct {
	// Filter, unless nil, keeps the records that it matches.
	Filter *expression.Program
	// Stamp adds headers that say where each record came from.
	Stamp bool
}

// A Chain runs the interceptors in order. It belongs to one goroutine.
type Chain struct {
	filter *expression.Evaluator
	stamp  bool
}

// New returns a chain.
func New(options Options) *Chain {
	c := &Chain{stamp: options.Stamp}
	if options.Filter != nil {
		c.filter = options.Filter.NewEvaluator()
	}
	return c
}

// Intercept skips, rejects or changes the chunk's live records.
func (c *Chain) Intercept(chunk *record.Chunk) {
	if c.filter != nil {
		filter(chunk, c.filter)
	}
	if c.stamp {
		stamp(chunk)
	}
}

func filter(chunk *record.Chunk, condition *expression.Evaluator) {
	for i := range chunk.Records {
		r := &chunk.Records[i]
		if r.Fate != record.Live {
			continue
		}
		if matches, err := condition.Matches(chunk, i); err != nil {
			r.Reject(err)
		} else if !matches {
			r.Fate = record.Skipped
		}
	}
}

func stamp(chunk *record.Chunk) {
	source := record.Header{Key: sourceHeader, Value: chunk.Keep([]byte(chunk.Source))}
	for i := range chunk.Records {
		if r := &chunk.Records[i]; r.Fate == record.Live {
			start := len(chunk.Scratch)
			chunk.Scratch = strconv.AppendInt(chunk.Scratch, r.Line, 10)
			r.Headers = chunk.WithHeaders(r.Headers, source, record.Header{Key: lineHeader, Value: chunk.Since(start)})
		}
	}
}
