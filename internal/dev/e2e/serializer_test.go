//go:build kafka

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"kfeed/internal/dev/kafkatest"
)

func TestNumberKeysMatchJava(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct {
		format, edges string
		draw          func() string
	}{
		{"int32", "0 1 -1 +7 007 2147483647 -2147483648", func() string { return fmt.Sprint(int32(random.Uint32())) }},
		{"int64", "0 -1 9007199254740993 9223372036854775807 -9223372036854775808", func() string { return fmt.Sprint(int64(random.Uint64())) }},
		{"double", "0 -0.0 0.1 42 4.9e-324 1.7976931348623157E308 NaN Infinity -Infinity", func() string { return fmt.Sprint(math.Float64frombits(random.Uint64())) }},
	} {
		t.Run(c.format, func(t *testing.T) {
			numbers := strings.Fields(c.edges)
			for range 1000 {
				numbers = append(numbers, c.draw())
			}
			java := newTopic(t, keyedPartitions, nil)
			kafkatest.RunJava(t, strings.NewReader(strings.Join(numbers, "\n")), "testdata/SendNumbers.java", broker.Bootstrap(), java.name, c.format)
			keys, partitions := map[field]field{}, map[field]int32{}
			for at, record := range java.readWithKcat(t) {
				keys[record.Value], partitions[record.Value] = record.Key, at.Partition
			}

			var input strings.Builder
			var want []message
			for _, number := range numbers {
				input.WriteString(number + "=" + number + "\n")
				want = append(want, message{Key: keys[text(number)], Value: text(number)})
			}
			to := newTopic(t, keyedPartitions, nil)
			receipts := to.load(t, input.String(), "-K", "=", "--key-format", c.format)
			to.readWithKcat(t).wantExactly(t, want, receipts, "acked")
			for i, number := range numbers {
				if got, want := *receipts[i].Partition, partitions[text(number)]; got != want {
					t.Fatalf("the key %s is in partition %d, want %d", number, got, want)
				}
			}
		})
	}
}
