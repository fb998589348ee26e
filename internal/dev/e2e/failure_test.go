//go:build kafka

package e2e

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"kfeed/internal/dev/kafkatest"
)

func (to topic) wantEmpty(t *testing.T) {
	t.Helper()
	if n := to.count(t); n != 0 {
		t.Errorf("%d records were sent", n)
	}
}

func TestNoBroker(t *testing.T) {
	t.Parallel()
	nobody, err := kafkatest.FreeAddresses(1)
	if err != nil {
		t.Fatal(err)
	}
	produce(t, nobody[0], "t", "a\n").wantFailure(t, 4, nobody[0], "refused")
}

func TestAnUnknownTopicIsNotCreated(t *testing.T) {
	t.Parallel()
	to := missingTopic(t)
	to.produce(t, "a\n").wantFailure(t, 6, to.name, "--create-topic")
	if _, err := broker.Leaders(to.name); !errors.Is(err, kerr.UnknownTopicOrPartition) {
		t.Errorf("the topic exists now: %v", err)
	}
}

func TestAMissingPartition(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 3, nil)
	to.produce(t, "a\n", "-p", "3").wantFailure(t, 6, to.name, "partition 3")
	to.wantEmpty(t)
}

func TestAMissingFileIsFoundBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	to := newTopic(t, 1, nil)
	missing := filepath.Join(t.TempDir(), "missing.txt")
	to.produce(t, "", writeFile(t, "present.txt", "a\n"), missing).wantFailure(t, 3, missing)
	to.wantEmpty(t)
}

// badSecondLines each lie between two good lines, in a run with -K ':'.
var badSecondLines = map[string]struct {
	line     string
	configs  map[string]string
	exitCode int
	phrase   string
}{
	"no key separator":       {"no separator", nil, 3, "separator"},
	"over our own limit":     {"k:" + strings.Repeat("x", 2<<20), nil, 3, "max.request.size"},
	"over the topic's limit": {"k:" + strings.Repeat("x", 5000), map[string]string{"max.message.bytes": "2000"}, 6, "max.message.bytes"},
}

var aroundTheBadLine = []message{{Key: text("a"), Value: text("1")}, {Key: text("c"), Value: text("3")}}

func TestABadLineStopsTheRunAndLeavesNoHole(t *testing.T) {
	t.Parallel()
	for name, bad := range badSecondLines {
		t.Run(name, func(t *testing.T) {
			to := newTopic(t, 1, bad.configs)
			file := writeFile(t, "in.txt", "a:1\n"+bad.line+"\nc:3\n")
			r := to.produce(t, "", file, "-K", ":")
			r.wantFailure(t, bad.exitCode, file+":2", bad.phrase)

			receipts := r.receipts(t)
			if len(receipts) < 2 {
				t.Fatalf("the bad line has no receipt:\n%s", r.stdout)
			}
			to.readWithKcat(t).wantExactly(t, aroundTheBadLine[:1], receipts[:1], "acked")
			wantFailed(t, receipts[1:]...)
		})
	}
}

func TestABadLineCanBePassedOver(t *testing.T) {
	t.Parallel()
	for name, bad := range badSecondLines {
		t.Run(name, func(t *testing.T) {
			to := newTopic(t, 1, bad.configs)
			file := writeFile(t, "in.txt", "a:1\n"+bad.line+"\nc:3\n")
			r := to.produce(t, "", file, "-K", ":", "--on-error", "continue")
			r.wantFailure(t, 10, file+":2", bad.phrase)

			receipts := r.receipts(t)
			if len(receipts) != 3 {
				t.Fatalf("want three receipts:\n%s", r.stdout)
			}
			wantFailed(t, receipts[1])
			to.readWithKcat(t).wantExactly(t, aroundTheBadLine, slices.Delete(receipts, 1, 2), "acked")
		})
	}
}

func wantFailed(t *testing.T, receipts ...receipt) {
	t.Helper()
	for _, r := range receipts {
		if r.Status != "failed" || r.Offset != nil || r.Error == "" {
			t.Fatalf("line %d is %s at offset %s with the error %q, want failed and why", r.Line, r.Status, show(r.Offset), r.Error)
		}
	}
}

// The broker refuses a whole batch for one null key, and names the record.
func TestNullKeysOnACompactedTopic(t *testing.T) {
	t.Parallel()
	const lines, firstGuilty = 20_000, 7000
	isGuilty := func(line int) bool { return line >= firstGuilty && line%1000 < 2 }
	var input strings.Builder
	var innocent []message
	for line := 1; line <= lines; line++ {
		m := numbered(line)
		if isGuilty(line) {
			m.Key = null
		} else {
			innocent = append(innocent, m)
		}
		input.WriteString(m.Key.Bytes + ":" + m.Value.Bytes + "\n")
	}
	for onError, c := range map[string]struct {
		exitCode int
		fails    func(line int) bool
		kept     []message
	}{
		"stop":     {6, func(line int) bool { return line >= firstGuilty }, innocent[:firstGuilty-1]},
		"continue": {10, isGuilty, innocent},
	} {
		t.Run(onError, func(t *testing.T) {
			to := newTopic(t, 1, map[string]string{"cleanup.policy": "compact"})
			r := to.produce(t, input.String(), "-K", ":", "-Z", "--on-error", onError)
			r.wantFailure(t, c.exitCode, ":7000", "needs a key")

			var acked []receipt
			for _, each := range r.receipts(t) {
				if !c.fails(each.Line) {
					acked = append(acked, each)
					continue
				}
				wantFailed(t, each)
				if blamed := strings.Contains(each.Error, "INVALID_RECORD"); blamed && !isGuilty(each.Line) {
					t.Fatalf("line %d has a key, and is blamed: %s", each.Line, each.Error)
				}
			}
			to.readWithKcat(t).wantExactly(t, c.kept, acked, "acked")
		})
	}
}
