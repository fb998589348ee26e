package partition

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

const anywhere = record.AnyPartition

func of(strategy Strategy, key []byte, partitions int32) int32 {
	records := []record.Record{{Key: key}}
	_ = assignAfresh(New(Options{Strategy: strategy}), &record.Chunk{Records: records}, partitions)
	return records[0].Partition
}

func assignAfresh(p *Partitioner, chunk *record.Chunk, partitions int32) *problem.Error {
	for i := range chunk.Records {
		chunk.Records[i].Partition = anywhere
	}
	return p.Assign(chunk, func(string) int32 { return partitions })
}

func TestKeysOnTwelvePartitions(t *testing.T) {
	for key, want := range map[string][3]int32{
		"": {9, anywhere, 3}, "21": {0, 4, 0}, "abc": {3, 6, 11}, "foobar": {6, 5, 0}, "kafka": {4, 11, 5},
		"apple": {1, 8, 11}, "pear": {3, 9, 11}, "plum": {7, 6, 5}, "fig": {10, 5, 11}, "order-1": {10, 7, 1},
	} {
		for i, strategy := range []Strategy{Murmur2, CRC32, FNV1a} {
			if got := of(strategy, []byte(key), 12); got != want[i] {
				t.Errorf("%s of %q: got %d, want %d", strategy, key, got, want[i])
			}
		}
	}
	for i := range StrategyNames() {
		if got := New(Options{Strategy: Strategy(i)}).Candidates(nil, nil, 12); len(got) > 0 {
			t.Errorf("%s of a null key: got %d", Strategy(i), got)
		}
	}
}

func TestMurmur2AgreesWithKgo(t *testing.T) {
	reference := kgo.StickyKeyPartitioner(nil).ForTopic("t")
	property.Check(t, func(t *rapid.T) {
		key := append([]byte{}, rapid.SliceOf(rapid.Byte()).Draw(t, "key")...)
		partitions := rapid.Int32Min(1).Draw(t, "partitions")
		want := reference.Partition(&kgo.Record{Key: key}, int(partitions))
		if got := of(Murmur2, key, partitions); int(got) != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

// assign places a keyed, a rejected and a keyless record.
func assign(p *Partitioner, topic string, partitions int32) (got []int32, warned bool) {
	records := []record.Record{{Key: []byte("plum")}, {Key: []byte("fig"), Fate: record.Rejected}, {}}
	for i := range records {
		records[i].Topic, records[i].Partition = topic, anywhere
	}
	warned = p.Assign(&record.Chunk{Records: records}, func(string) int32 { return partitions }) != nil
	for _, r := range records {
		got = append(got, r.Partition)
	}
	return got, warned
}

func TestAssign(t *testing.T) {
	sticky, rotating := New(Options{Strategy: UniformSticky}), New(Options{Strategy: RoundRobin})
	if sticky.Assign(&record.Chunk{Records: []record.Record{{Partition: anywhere}}}, func(string) int32 { return 3 }) != nil {
		t.Error("a warning about a record with no key")
	}
	for i, step := range []struct {
		partitioner *Partitioner
		topic       string
		partitions  int32
		want        []int32
		warns       bool
	}{
		{New(Options{Strategy: Murmur2}), "t", 12, []int32{7, anywhere, anywhere}, false},
		{New(Options{Fixed: new(int32(2))}), "t", 12, []int32{2, anywhere, 2}, false},
		{sticky, "t", 12, []int32{anywhere, anywhere, anywhere}, true},
		{sticky, "t", 12, []int32{anywhere, anywhere, anywhere}, false},
		{rotating, "t", 3, []int32{0, anywhere, 1}, true},
		{rotating, "other", 3, []int32{0, anywhere, 1}, false},
		{rotating, "t", 3, []int32{2, anywhere, 0}, false},
	} {
		if got, warned := assign(step.partitioner, step.topic, step.partitions); !slices.Equal(got, step.want) || warned != step.warns {
			t.Errorf("step %d: got %v (warned: %v), want %v", i, got, warned, step.want)
		}
	}
}

func TestCheck(t *testing.T) {
	if err := New(Options{Fixed: new(int32(2))}).Check("t", 3); err != nil {
		t.Error(err)
	}
	for _, partition := range []int32{-1, 3} {
		err := New(Options{Fixed: &partition}).Check("t", 3)
		if err == nil || problem.From(err).Kind != problem.Refused || !strings.Contains(err.Error(), "0 to 2") {
			t.Errorf("partition %d: got %v", partition, err)
		}
	}
}

func keyedRecords() []record.Record {
	records := make([]record.Record, 1000)
	for i := range records {
		records[i].Key = fmt.Appendf(nil, "customer-%d", i)
	}
	return records
}

func TestAssignDoesNotAllocate(t *testing.T) {
	chunk := &record.Chunk{Records: keyedRecords()}
	for i, name := range StrategyNames() {
		p := New(Options{Strategy: Strategy(i)})
		if allocations := testing.AllocsPerRun(10, func() { _ = assignAfresh(p, chunk, 12) }); allocations > 0 {
			t.Errorf("%s: %v allocations a chunk", name, allocations)
		}
	}
}

func BenchmarkAssign(b *testing.B) {
	chunk := &record.Chunk{Records: keyedRecords()}
	for i, name := range StrategyNames() {
		b.Run(name, func(b *testing.B) {
			p := New(Options{Strategy: Strategy(i)})
			for b.Loop() {
				_ = assignAfresh(p, chunk, 12)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(chunk.Records)), "ns/record")
		})
	}
}
