//go:build kafka

package e2e

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kfeed/internal/dev/kafkatest"
)

const (
	// Not a power of two, which would hide a mistake about the hash's sign.
	keyedPartitions = 12
	// kcat cannot take a zero byte in a separator.
	kcatKeyEnd, kcatRecordEnd = "\x01\x02\x03", "\x04\x05\x06"
	keyEnd, recordEnd         = "\x00\x01\x02", "\x00\x03\x04"
)

// distinctKeys are empty, ASCII, other text and binary, of every short length.
func distinctKeys() []string {
	random := rand.New(rand.NewPCG(3, 4))
	keys := []string{"", " ", "\n", "\r", "\t", "\x00", "\xff"}
	seen := map[string]bool{}
	for _, key := range keys {
		seen[key] = true
	}
	for i := 0; len(keys) < 10_000; i++ {
		noise := make([]byte, 1+random.IntN(40))
		for j := range noise {
			noise[j] = byte(random.Uint32())
		}
		key := []string{fmt.Sprint("user-", i), fmt.Sprint("ключ-鍵-🔑", i), string(noise)}[i%3]
		if !seen[key] && !holdsSeparator(key) {
			seen[key] = true
			keys = append(keys, key)
		}
	}
	return keys
}

func holdsSeparator(key string) bool {
	return slices.ContainsFunc([]string{kcatKeyEnd, kcatRecordEnd, keyEnd, recordEnd},
		func(separator string) bool { return strings.Contains(key, separator) })
}

func joinKeys(keys []string, keyEnd, recordEnd string) string {
	after := keyEnd + "v" + recordEnd
	return strings.Join(keys, after) + after
}

// wantSamePartitions sends the keys with kfeed, and compares where they land
// with where another producer put them.
func wantSamePartitions(t *testing.T, keys []string, reference topic, args ...string) {
	t.Helper()
	want := map[field]int32{}
	for at, record := range reference.readWithKcat(t) {
		want[record.Key] = at.Partition
	}
	messages := make([]message, len(keys))
	for i, key := range keys {
		messages[i] = message{Key: text(key), Value: text("v")}
	}

	to := newTopic(t, keyedPartitions, nil)
	receipts := to.load(t, joinKeys(keys, keyEnd, recordEnd), append(args, "-K", `\x00\x01\x02`, "-D", `\x00\x03\x04`)...)
	to.readWithKcat(t).wantExactly(t, messages, receipts, "acked")
	for i, key := range keys {
		partition, sent := want[text(key)]
		if !sent {
			t.Fatalf("the other producer did not send the key %q", key)
		}
		if got := *receipts[i].Partition; got != partition {
			t.Fatalf("the key %q is in partition %d, want %d", key, got, partition)
		}
	}
}

func TestKeysLandWhereJavaPutsThem(t *testing.T) {
	t.Parallel()
	keys := distinctKeys()
	var hexKeys strings.Builder
	for _, key := range keys {
		hexKeys.WriteString(hex.EncodeToString([]byte(key)) + "\n")
	}
	java := newTopic(t, keyedPartitions, nil)
	kafkatest.RunJava(t, strings.NewReader(hexKeys.String()), "testdata/SendKeys.java", broker.Bootstrap(), java.name)
	wantSamePartitions(t, keys, java)
}

func TestKeysLandWhereKcatPutsThem(t *testing.T) {
	t.Parallel()
	keys := distinctKeys()
	for _, c := range []struct {
		ours, theirs string
		keys         []string
	}{
		{"crc32", "consistent_random", keys[1:]}, // it puts the empty key anywhere
		{"fnv1a", "fnv1a_random", keys},
	} {
		t.Run(c.ours, func(t *testing.T) {
			kcat := newTopic(t, keyedPartitions, nil)
			kcat.kcat(t, joinKeys(c.keys, kcatKeyEnd, kcatRecordEnd),
				"-P", "-K", kcatKeyEnd, "-D", kcatRecordEnd, "-X", "partitioner="+c.theirs)
			wantSamePartitions(t, c.keys, kcat, "--partitioner", c.ours)
		})
	}
}

func TestPartitionsWithoutKeys(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args []string
		used func(perPartition []int) bool
	}{
		"-p names one":         {[]string{"-p", "2"}, func(n []int) bool { return n[2] == 6 }},
		"null keys are sticky": {nil, func(n []int) bool { return slices.Max(n) == 6 }},
		"round-robin is even":  {[]string{"--partitioner", "round-robin"}, func(n []int) bool { return slices.Max(n) == 2 }},
	} {
		t.Run(name, func(t *testing.T) {
			to := newTopic(t, 3, nil)
			receipts := to.load(t, "a\nb\nc\nd\ne\nf\n", c.args...)
			to.readWithKcat(t).wantExactly(t, values("a", "b", "c", "d", "e", "f"), receipts, "acked")
			perPartition := make([]int, 3)
			for _, r := range receipts {
				perPartition[*r.Partition]++
			}
			if !c.used(perPartition) {
				t.Errorf("the partitions hold %v records", perPartition)
			}
		})
	}
}
