package generated

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"

	"kfeed/internal/record"
	"kfeed/internal/source"
)

// values reads a whole run, and checks the numbering on the way.
func values(t *testing.T, events Events) (all [][]byte) {
	t.Helper()
	reader, err := events.Open(source.Environment{Topic: "t"})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var chunk record.Chunk
	for !errors.Is(reader.Read(&chunk), io.EOF) {
		if n := len(chunk.Records); n == 0 || n > record.MaxChunkRecords || int(chunk.First) != len(all) {
			t.Fatalf("a chunk of %d records from %d, after %d", n, chunk.First, len(all))
		}
		for _, r := range chunk.Records {
			if all = append(all, r.Value); int(r.Line) != len(all) || r.Topic != "t" || int64(len(r.Value)) != events.size {
				t.Fatalf("record %d is %+v", len(all), r)
			}
		}
	}
	if consumed, total := reader.Progress(); int64(len(all)) != events.count || consumed != total {
		t.Fatalf("%d records, and %d bytes of %d", len(all), consumed, total)
	}
	return all
}

func TestEventsAreJSONThatCompressesAsRealEventsDo(t *testing.T) {
	for _, size := range []int64{110, 200, 4096} {
		all := values(t, New(500, size))
		for _, value := range all {
			if !json.Valid(value) {
				t.Fatalf("size %d: %q", size, value)
			}
		}
		text := bytes.Join(all, nil)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		if _, err := packer.Write(text); err != nil || packer.Close() != nil {
			t.Fatal(err)
		}
		if ratio := float64(len(text)) / float64(packed.Len()); ratio < 2.5 || ratio > 6 {
			t.Errorf("size %d: gzip shrinks it %.1f times", size, ratio)
		}
	}
}

// The digests are of the first release's records, so that figures stay comparable.
func TestEveryRunGetsTheReleasedBytes(t *testing.T) {
	for size, want := range map[int64]string{1: "637064afe019665e", 50: "5f32450a0efd6632", 200: "540d72275be216f4", 4096: "3e42acee5bb1fbe7"} {
		events := New(5000, size)
		for range 2 {
			if got := fmt.Sprintf("%.8x", sha256.Sum256(bytes.Join(values(t, events), nil))); got != want {
				t.Errorf("size %d: the digest is %s, want %s", size, got, want)
			}
		}
	}
}

func TestRecordsPastThePoolRepeatIt(t *testing.T) {
	const size = poolSize/2 - 1
	events := New(5, size)
	all := values(t, events)
	if len(events.pool()) > poolSize || bytes.Equal(all[0], all[1]) || !bytes.Equal(all[0], all[4]) || !bytes.Equal(all[1], all[3]) {
		t.Errorf("the pool has %d bytes, or its two records do not alternate", len(events.pool()))
	}
}
