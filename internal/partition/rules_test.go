package partition

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

func TestParseRule(t *testing.T) {
	for text, want := range map[string]Rule{"a=1": {"a", 1}, "YQ===3": {"YQ==", 3}, "=0": {"", 0}} {
		if got, err := ParseRule(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"a", "a=", "a=-1", "a=1.5", "a=2147483648"} {
		if _, err := ParseRule(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestRoutesKeepTheirPartitionsToThemselves(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		partitions := rapid.Int32Range(3, 16).Draw(t, "partitions")
		taken := rapid.SliceOfN(rapid.Int32Range(0, partitions-1), 2, 2).Draw(t, "taken")
		strategy := Strategy(rapid.IntRange(0, len(StrategyNames())-1).Draw(t, "strategy"))
		p := New(Options{Strategy: strategy, Routes: []Rule{{"vip", taken[0]}, {"", taken[1]}}})
		records := append([]record.Record{{Key: []byte("vip")}, {Key: []byte{}}, {}, {}}, keyedRecords()...)
		_ = assignAfresh(p, &record.Chunk{Records: records}, partitions)

		used := map[int32]bool{}
		for i, r := range records {
			used[r.Partition] = true
			if i < 2 && r.Partition != taken[i] || i >= 2 && slices.Contains(taken, r.Partition) || r.Partition < 0 || r.Partition >= partitions {
				t.Fatalf("%q is on %d", r.Key, r.Partition)
			}
			if i < 4 || strategy.IgnoresKeys() {
				continue
			}
			if usual := of(strategy, r.Key, partitions); usual != r.Partition && !slices.Contains(taken, usual) {
				t.Fatalf("%q moved from %d to %d", r.Key, usual, r.Partition)
			}
			if got := p.Candidates(r.Key, r.Key, partitions); !slices.Equal(got, []int32{r.Partition}) {
				t.Fatalf("%q is on %d, and its candidates are %d", r.Key, r.Partition, got)
			}
		}
		if len(used) != int(partitions) {
			t.Fatalf("only %v are used", used)
		}
	})
}

func TestNullKeysStickBesideRoutes(t *testing.T) {
	r := make([]record.Record, 4)
	_ = assignAfresh(New(Options{Routes: []Rule{{"vip", 0}}, StickyBytes: 2 * recordOverhead}), &record.Chunk{Records: r}, 3)
	if r[0].Partition != r[1].Partition || r[2].Partition != r[3].Partition || r[1].Partition+r[2].Partition != 3 {
		t.Errorf("got %+v", r)
	}
}

func TestSaltStepsOverRoutes(t *testing.T) {
	p := New(Options{Routes: []Rule{{"vip", 11}}, Salts: []Rule{{"fig", 3}}})
	for i, want := range []int32{10, 0, 1, 10} {
		records := []record.Record{{Key: []byte("fig")}}
		warning := assignAfresh(p, &record.Chunk{Records: records}, 12)
		if records[0].Partition != want || (warning != nil) != (i == 0) {
			t.Errorf("record %d: got %d and %v, want %d", i, records[0].Partition, warning, want)
		}
	}
}

func TestRecordsKeepTheirOwnPartition(t *testing.T) {
	r := []record.Record{{Key: []byte("plum"), Partition: 11}, {Partition: 12}}
	_ = New(Options{}).Assign(&record.Chunk{Records: r}, func(string) int32 { return 12 })
	if r[0].Partition != 11 || r[0].Fate != record.Live || r[1].Fate != record.Rejected || r[1].Err.Kind != problem.Input {
		t.Errorf("got %+v", r)
	}
}
