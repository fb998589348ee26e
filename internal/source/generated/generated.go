// Package generated is the source of the JSON events that bench sends when it has no file.
package generated

import (
	"io"
	"sync"
	"sync/atomic"

	"kfeed/internal/record"
	"kfeed/internal/source"
)

const (
	// poolSize bounds the records that are made in advance, so that a run spends
	// its time on sending. A run that wants more goes through them again.
	poolSize  = 64 << 20
	chunkSize = 128 << 10
)

// Events is a source that gives the same records to every run.
type Events struct {
	count, size int64
	pool        func() []byte
}

// New returns count records of size bytes each. The first Open makes them.
func New(count, size int64) Events {
	pooled := min(count, max(poolSize/size, 1))
	return Events{count, size, sync.OnceValue(func() []byte { return makeEvents(int(pooled), int(size)) })}
}

// Open cannot fail.
func (e Events) Open(env source.Environment) (source.Reader, error) {
	return &reader{count: e.count, size: e.size, pool: e.pool(), topic: env.Topic}, nil
}

type reader struct {
	count, size int64
	pool        []byte
	topic       string
	given       atomic.Int64
}

func (r *reader) Kind() source.Kind                 { return source.Stored }
func (r *reader) Progress() (consumed, total int64) { return r.given.Load() * r.size, r.count * r.size }
func (r *reader) Close()                            {}

// Read copies no value: the records point into the pool, which never changes.
func (r *reader) Read(chunk *record.Chunk) error {
	chunk.Reset()
	first := r.given.Load()
	if first == r.count {
		return io.EOF
	}
	end := min(r.count, first+record.MaxChunkRecords, first+max(chunkSize/r.size, 1))
	for i := first; i < end; i++ {
		start := i * r.size % int64(len(r.pool))
		value := r.pool[start : start+r.size : start+r.size]
		chunk.Records = append(chunk.Records, record.Record{
			Value: value, Raw: value, Topic: r.topic, Line: i + 1, Timestamp: record.NoTimestamp, Partition: record.AnyPartition,
		})
	}
	chunk.Source, chunk.First, chunk.LastSource = record.GeneratedSource, record.Ordinal(first), true
	r.given.Store(end)
	return nil
}
