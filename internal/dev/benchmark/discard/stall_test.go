package discard

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestAFreezeHoldsProduceBack(t *testing.T) {
	const freeze = 100 * time.Millisecond
	b := start(t, Options{Partitions: 1, Freeze: freeze})
	began := time.Now()
	if _, err := connect(t, b).SeedBrokers()[0].Request(t.Context(), produceRequest(-1, 0, batchOf(3, 10))); err != nil {
		t.Fatal(err)
	}
	if totals, fault := b.Totals(); time.Since(began) < freeze || totals.Records != 3 || fault != nil {
		t.Errorf("after %v: %+v, %v", time.Since(began), totals, fault)
	}
}

func TestAnOutageTurnsAwayOnePartition(t *testing.T) {
	b := start(t, Options{Partitions: 2, Outage: time.Hour})
	for partition, want := range []int16{kerr.NotEnoughReplicas.Code, 0} {
		response := b.produce(produceRequest(-1, int32(partition), batchOf(3, 10))).(*kmsg.ProduceResponse)
		if got := response.Topics[0].Partitions[0].ErrorCode; got != want {
			t.Errorf("partition %d: error code %d, want %d", partition, got, want)
		}
	}
	if totals, fault := b.Totals(); totals.Records != 3 || fault != nil {
		t.Errorf("%+v, %v", totals, fault)
	}
}
