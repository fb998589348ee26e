package report

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A modelRecord is a record and what must be said of it.
type modelRecord struct {
	record.Record
	source string
	status record.Status
	offset int64
}

func drawChunks(t *rapid.T) (chunks []*record.Chunk, model []modelRecord) {
	fates := []record.Fate{record.Live, record.Live, record.Live, record.Blank, record.Skipped}
	if rapid.Bool().Draw(t, "some are rejected") {
		fates = append(fates, record.Rejected)
	}
	for _, size := range rapid.SliceOfN(rapid.IntRange(0, 20), 0, 10).Draw(t, "sizes") {
		c := liveChunk(record.Ordinal(len(model)), size)
		c.Source = rapid.SampledFrom([]string{"a.txt", "-"}).Draw(t, "source")
		for i := range c.Records {
			r := &c.Records[i]
			r.Fate = rapid.SampledFrom(fates).Draw(t, "fate")
			r.Topic = rapid.SampledFrom([]string{"orders", "audit"}).Draw(t, "topic")
			r.Key = make([]byte, rapid.IntRange(0, 9).Draw(t, "key size"))
			m := modelRecord{Record: *r, source: c.Source, offset: absent}
			if r.Fate == record.Rejected {
				r.Reject(problem.New(problem.Input, "bad line %d", r.Line))
				m.status, m.Err = record.Failed, r.Err
			}
			model = append(model, m)
		}
		chunks = append(chunks, c)
	}
	return chunks, model
}

// drawOutcomes deals the live records into batches that span chunks.
func drawOutcomes(t *rapid.T, model []modelRecord) []record.Outcome {
	statuses := []record.Status{record.Acked, record.Acked, record.Acked, record.Sent, record.Failed, record.Unknown}
	reasons := map[record.Status]*problem.Error{
		record.Failed:  problem.New(problem.Refused, "refused"),
		record.Unknown: problem.New(problem.Unknown, "unanswered"),
	}
	var outcomes []record.Outcome
	open := map[record.TopicPartition]int{}
	for i := range model {
		m := &model[i]
		if m.Fate != record.Live {
			continue
		}
		at := record.TopicPartition{Topic: m.Topic, Partition: rapid.Int32Range(0, 2).Draw(t, "partition")}
		if _, ok := open[at]; !ok || rapid.Bool().Draw(t, "new batch") {
			status := rapid.SampledFrom(statuses).Draw(t, "status")
			o := outcome(status, reasons[status])
			o.Topic, o.Partition, o.Latency = at.Topic, at.Partition, time.Millisecond
			if status == record.Acked {
				o.BaseOffset = rapid.Int64Range(0, 1<<50).Draw(t, "offset")
			}
			open[at], outcomes = len(outcomes), append(outcomes, o)
		}
		o := &outcomes[open[at]]
		m.status, m.Partition, m.Err = o.Status, o.Partition, o.Err
		if o.Status == record.Acked {
			m.offset = o.BaseOffset + int64(len(o.Ordinals))
		}
		o.Ordinals = append(o.Ordinals, record.Ordinal(i))
	}
	return rapid.Permutation(outcomes).Draw(t, "order")
}

func modelReceipts(model []modelRecord) string {
	var text strings.Builder
	for _, m := range model {
		switch {
		case m.Fate == record.Rejected:
			fmt.Fprintf(&text, "%s:%d failed %s: %s\n", m.source, m.Line, m.Topic, m.Err)
		case m.Err != nil:
			fmt.Fprintf(&text, "%s:%d %s %s[%d]: %s\n", m.source, m.Line, m.status, m.Topic, m.Partition, m.Err)
		case m.status == record.Sent:
			fmt.Fprintf(&text, "%s:%d sent %s[%d]\n", m.source, m.Line, m.Topic, m.Partition)
		case m.status == record.Acked:
			fmt.Fprintf(&text, "%s:%d acked %s[%d]@%d\n", m.source, m.Line, m.Topic, m.Partition, m.offset)
		}
	}
	return text.String()
}

func modelTotals(model []modelRecord) Totals {
	want := Totals{Read: int64(len(model))}
	counts := map[record.Status]int64{}
	kinds := map[problem.Kind]bool{}
	delivered := map[record.TopicPartition]int64{}
	offsets := map[record.TopicPartition][]int64{}
	var causes []string
	firstMissing := slices.IndexFunc(model, func(m modelRecord) bool { return m.Err != nil })
	for i, m := range model {
		counts[m.status]++
		if m.Err != nil {
			kinds[m.Err.Kind] = true
			if !slices.Contains(causes, m.Err.Cause) {
				causes, want.Errors = append(causes, m.Err.Cause), append(want.Errors, ErrorCount{First: m.Err.AtLine(m.source, m.Line)})
			}
			want.Errors[slices.Index(causes, m.Err.Cause)].Count++
		} else if m.Fate == record.Live {
			want.Bytes += int64(len(m.Key) + len(m.Value))
			want.Latency = Latency{time.Millisecond, time.Millisecond, time.Millisecond, time.Millisecond, time.Millisecond}
			at := record.TopicPartition{Topic: m.Topic, Partition: m.Partition}
			if delivered[at]++; m.status == record.Acked {
				offsets[at] = append(offsets[at], m.offset)
			}
		}
		if before := firstMissing < 0 || i < firstMissing; before && m.Fate != record.Blank {
			want.ResumeSkip++
		} else if !before && m.Fate == record.Live && m.status != record.Failed {
			want.ResumeDuplicates++
		}
	}
	want.Acked, want.Sent, want.Skipped = counts[record.Acked], counts[record.Sent], counts[record.Pending]
	want.Failed, want.Unknown = counts[record.Failed], counts[record.Unknown]
	want.Kinds = slices.Sorted(maps.Keys(kinds))
	for _, topic := range []string{"audit", "orders"} {
		for partition := range int32(3) {
			at := record.TopicPartition{Topic: topic, Partition: partition}
			if offsets[at] == nil {
				offsets[at] = []int64{record.NoOffset}
			}
			if n := delivered[at]; n > 0 {
				want.Partitions = append(want.Partitions, PartitionTotal{topic, partition, n, slices.Min(offsets[at]), slices.Max(offsets[at])})
			}
		}
	}
	return want
}

func TestAnyOrderOfOutcomesGivesTheSameReport(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		chunks, model := drawChunks(t)
		outcomes := drawOutcomes(t, model)
		style := rapid.SampledFrom([]Style{Text, None}).Draw(t, "style")

		f := start(Options{Style: style})
		var senders sync.WaitGroup
		for _, o := range outcomes {
			// Chunks come as late as they can, so pages are recycled in mid-run.
			for len(chunks) > 0 && chunks[0].First <= o.Ordinals[len(o.Ordinals)-1] {
				f.Add(chunks[0])
				clear(chunks[0].Records)
				chunks = chunks[1:]
			}
			if rapid.Bool().Draw(t, "concurrent") {
				senders.Go(func() { f.Settle(o) })
			} else {
				f.Settle(o)
			}
		}
		for _, c := range chunks {
			f.Add(c)
		}
		senders.Wait()
		got := f.finish(t)

		if want := modelTotals(model); !reflect.DeepEqual(got, want) {
			t.Fatalf("totals:\n got %+v\nwant %+v", got, want)
		}
		if s := f.Standing(); s.Counts != got.counts() || s.Pending != 0 || s.Latencies.Count() != got.Acked+got.Sent {
			t.Fatalf("the standing has %+v, %d pending and %d latencies", s.Counts, s.Pending, s.Latencies.Count())
		}
		if sum := got.Acked + got.Sent + got.Failed + got.Unknown + got.Skipped; sum != got.Read {
			t.Fatalf("%d read, but %d accounted for", got.Read, sum)
		}
		want := modelReceipts(model)
		if style == None {
			want = ""
		}
		if f.stdout.String() != want {
			t.Fatalf("receipts:\n%s\nwant:\n%s", f.stdout.String(), want)
		}
		if held := f.used.Load(); held != 0 {
			t.Fatalf("%d bytes of the budget were never released", held)
		}
	})
}

func TestPercentilesAreCloseAndNeverLow(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var h Histogram
		var all []time.Duration
		for _, n := range rapid.SliceOfN(rapid.Int64Min(0), 1, 50).Draw(t, "latencies") {
			weight := rapid.IntRange(1, 30).Draw(t, "records")
			h.Add(time.Duration(n), int64(weight))
			all = append(all, slices.Repeat([]time.Duration{time.Duration(n)}, weight)...)
		}
		slices.Sort(all)
		for _, permille := range []int{500, 950, 990, 999, 1000} {
			exact := all[(len(all)*permille+999)/1000-1]
			if got := h.Permille(int64(permille)); got < exact || got-exact > exact/64 || got > slices.Max(all) {
				t.Fatalf("permille %d is %d, and exactly %d", permille, got, exact)
			}
		}
	})
}

func TestDecimalsMatchStrconv(t *testing.T) {
	check := func(n int64) {
		if got := string(appendDecimal([]byte("@"), n)); got != "@"+strconv.FormatInt(n, 10) {
			t.Fatalf("%d is written %q", n, got)
		}
	}
	// The two halves of eight digits are converted apart, so this tries every half.
	for half := range int64(10_000) {
		check(half)
		check(half * 10_000)
		check(half * 10_001)
	}
	for _, n := range []int64{math.MinInt64, -1, 1e8, math.MaxInt64} {
		check(n)
	}
}
