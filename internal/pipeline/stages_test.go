package pipeline

import (
	"bytes"
	"io"
	"testing"

	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde"
	"kfeed/internal/serde/schema"
)

const swollenSize = 300 << 10

// swelling stands for a schema with large defaults.
type swelling struct{}

func (s swelling) NewEncoder(string) (serde.Encoder, *problem.Error) { return s, nil }

func (swelling) Encode(chunk *record.Chunk, text []byte, _ schema.Strings) ([]byte, *problem.Error) {
	return chunk.Keep(bytes.Repeat(text, swollenSize)), nil
}

func TestRecordsThatSwellAreSerializedInParts(t *testing.T) {
	swell := serde.New(serde.Options{Value: swelling{}}).Serialize
	t.Run("in a serializer", func(t *testing.T) { checkSwellsInParts(t, swell) })
	t.Run("before one", func(t *testing.T) { checkSwellsInParts(t, singly(swell, func(*record.Chunk) {})) })
}

func checkSwellsInParts(t *testing.T, serialize stage) {
	const count, each = 3, 50
	read := 0
	next := inParts(startWorkers(t.Context(), 1, 1, func(chunk *record.Chunk) error {
		if chunk.Reset(); read == count*each {
			return io.EOF
		}
		chunk.First = record.Ordinal(read)
		for range each {
			chunk.Records = append(chunk.Records, record.Record{Value: []byte{byte(read)}})
			read++
		}
		return nil
	}, func() stage { return serialize }, func(ready <-chan struct{}) bool { <-ready; return true }), serialize)

	seen := 0
	for part, err := next(); err == nil; part, err = next() {
		if size := len(part.Records) * swollenSize; size == 0 || size > 4<<20 || part.First != record.Ordinal(seen) {
			t.Fatalf("after %d records came a part of %d bytes, from record %d", seen, size, part.First)
		}
		for i, r := range part.Records {
			if plain := []byte{byte(seen)}; !bytes.Equal(r.Value, bytes.Repeat(plain, swollenSize)) || !bytes.Equal(part.PlainAt(i).Value, plain) {
				t.Fatalf("record %d has the wrong value", seen)
			}
			seen++
		}
	}
	if seen != count*each {
		t.Errorf("got %d records, want %d", seen, count*each)
	}
}
