//go:build unix

package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAFolderHoldsEachLineOnce(t *testing.T) {
	folder := t.TempDir()
	if err := shareOut(strings.NewReader("a\nb\nc\nd\ne\n"), folder, 5, 3); err != nil {
		t.Fatal(err)
	}
	for n, want := range []string{"a\n", "b\nc\n", "d\ne\n"} {
		if got, err := os.ReadFile(partPath(folder, n)); string(got) != want {
			t.Errorf("file %d holds %q, want %q: %v", n, got, want, err)
		}
	}
}

func TestLatencyIsThatOfTheSlowestPercent(t *testing.T) {
	start := time.Now()
	var clock receiptClock
	for wait := range 200 {
		clock.received = append(clock.received, start.Add(time.Duration(200-wait)))
	}
	written := slices.Repeat([]time.Time{start}, 200)
	if got, err := clock.p99(written); got != 199 {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := clock.p99(written[1:]); err == nil {
		t.Error("a receipt too many was not noticed")
	}
}
