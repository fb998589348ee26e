package generated

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"

	"kfeed/internal/record"
	"kfeed/internal/source"
)

// read returns the records after a position by their lines, and the error that ended them.
func read(records Records, parts ...source.Part) (map[int64]string, error) {
	opened, _ := records.Open(source.Environment{})
	opened.(source.Resumable).Resume(source.Resumption{From: source.Position{Parts: parts}})
	all := map[int64]string{}
	for chunk := new(record.Chunk); ; {
		if err := opened.Read(chunk); err != nil {
			return all, err
		}
		for _, r := range chunk.Records {
			all[r.Line] = string(r.Key) + string(r.Value)
		}
	}
}

func TestShardsTogetherGiveTheWhole(t *testing.T) {
	records := Records{Count: 5000, Size: 120, Keyed: true, DistinctKeys: 9}
	whole, _ := read(records)
	joined, count := map[int64]string{}, 0
	for index := range 3 {
		records.Shard = source.Shard{Index: index, Count: 3}
		share, _ := read(records)
		maps.Copy(joined, share)
		count += len(share)
	}
	if count != 5000 || !maps.Equal(joined, whole) {
		t.Errorf("the shards have %d records, or others than the whole", count)
	}
}

func TestAJobOfAnotherGeneratorIsRefused(t *testing.T) {
	all, err := read(Records{Count: 5, Size: 9}, source.Part{State: []byte(`{"next":2,"generator":0}`)})
	if len(all) > 0 || !strings.Contains(err.Error(), "version 0 of the generator") {
		t.Errorf("%d records, and %v", len(all), err)
	}
}

func TestEventsCompressAsRealEventsDo(t *testing.T) {
	for _, size := range []int{110, 200, 4096} {
		all, err := read(Records{Count: 500, Size: size})
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		for line := range int64(500) {
			_, _ = io.WriteString(packer, all[line+1]) // Close reports a failure
		}
		if ratio := 500 * float64(size); !errors.Is(err, io.EOF) || packer.Close() != nil || ratio < 2.5*float64(packed.Len()) || ratio > 6*float64(packed.Len()) {
			t.Errorf("size %d: gzip leaves %d bytes, after %v", size, packed.Len(), err)
		}
	}
}
