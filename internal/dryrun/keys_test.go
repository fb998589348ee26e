package dryrun

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAHotKeyIsFoundAmongManyInBoundedMemory(t *testing.T) {
	const records = 400_000
	random := rand.New(rand.NewPCG(1, 2))
	var k keyCounter
	truth := map[string]int64{}
	for i := range records {
		key := strconv.Itoa(random.Int())
		switch {
		case i%10 == 0:
			key = "early"
		case i > records/2 && i%10 < 4:
			key = "late"
		}
		truth[key]++
		k.add("t", []byte(key), 3)
	}
	if len(k.counters) > maxCounters || len(k.index) > maxCounters {
		t.Errorf("%d counters", len(k.counters))
	}
	keys := k.hottest()
	if len(keys) != 2 || keys[0].Text != "late" || keys[1].Text != "early" {
		t.Fatalf("got %+v", keys)
	}
	for _, key := range keys {
		if missed := truth[key.Text] - key.Records; missed < 0 || missed > records/maxCounters || key.Exact && missed > 0 || key.Partition != 3 {
			t.Errorf("got %+v, for %d records", key, truth[key.Text])
		}
	}
}
