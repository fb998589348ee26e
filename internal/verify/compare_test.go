package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"kfeed/internal/dev/property"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// tinyLimits have a few dozen records spill, and be merged in several passes.
var tinyLimits = limits{page: 2, run: 5, fanIn: 3}

// A sent is a record of the input. Its line is its index, from 1.
type sent struct {
	record.Record
	source string
}

// A load is an input, and each partition of a topic.
type load struct {
	input      []sent
	partitions [3][]sent
	compacted  bool
}

func (l *load) compare(d *disk) (*Report, error) {
	c := newComparison(d, Options{})
	defer c.close()
	t := newTopic("t", 0, int32(len(l.partitions)))
	t.config.Compacted, c.topics = l.compacted, []*topic{t}
	for i, s := range l.input {
		c.journals[inInput].expect(t, &s.Record, c.source(s.source), record.Ordinal(i))
	}
	for partition, held := range l.partitions {
		for offset, s := range held {
			r := kgo.Record{Key: s.Key, Value: s.Value, Partition: int32(partition), Offset: int64(offset), Timestamp: time.UnixMilli(s.Timestamp)}
			if s.Timestamp == record.NoTimestamp {
				r.Timestamp = time.UnixMilli(1_000_000 - s.Line)
			}
			for _, h := range s.Headers {
				r.Headers = append(r.Headers, kgo.RecordHeader{Key: string(h.Key), Value: h.Value})
			}
			c.journals[inTopic].find(t, &r)
		}
	}
	return c.conclude()
}

// A memoryFile spares a property test thousands of real ones. It fails once its budget of calls is spent.
type memoryFile struct {
	bytes  []byte
	budget *int
}

func (f *memoryFile) spend() error {
	if *f.budget--; *f.budget == -1 {
		return syscall.ENOSPC
	}
	return nil
}

func (f *memoryFile) ReadAt(b []byte, at int64) (int, error) {
	if err := f.spend(); err != nil || at > int64(len(f.bytes)) {
		return 0, err
	}
	return copy(b, f.bytes[at:]), nil
}

func (f *memoryFile) WriteAt(b []byte, at int64) (int, error) {
	if err := f.spend(); err != nil {
		return 0, err
	}
	f.bytes = append(f.bytes, make([]byte, max(int(at)+len(b)-len(f.bytes), 0))...)
	return copy(f.bytes[at:], b), nil
}

func (*memoryFile) Close() error { return nil }

// tinyDisk fails one call, after so many others, or none if that is negative.
func tinyDisk(budget *int) *disk {
	d := newDisk(context.Background())
	d.limits, d.create = tinyLimits, func() (tempFile, error) {
		f := &memoryFile{budget: budget}
		return f, f.spend()
	}
	return d
}

type failer interface{ Fatalf(string, ...any) }

// want returns the report, which must have those counts of missing, duplicated, out of order and foreign.
func (l *load) want(t failer, counts ...int64) *Report {
	r, err := l.compare(tinyDisk(new(-1)))
	if err != nil {
		t.Fatalf("%v", err)
	}
	if got := []int64{r.Missing, r.Duplicated, r.OutOfOrder, r.Foreign}; !slices.Equal(got, counts) {
		t.Fatalf("missing, duplicated, out of order and foreign are %v, want %v", got, counts)
	}
	return r
}

// correctLoad draws an input, and a topic that some partitioner and some order of its sources leave.
func correctLoad(t *rapid.T, distinct, compacted bool) *load {
	l := &load{compacted: compacted}
	part := rapid.SampledFrom([][]byte{[]byte("a"), []byte("b"), {}, nil})
	key := part.Filter(func(b []byte) bool { return b != nil || !compacted })
	times := rapid.SampledFrom([][]int64{{record.NoTimestamp}, {1, 2}, {record.NoTimestamp, 1, 2}}).Draw(t, "times")
	byKey, foreseen := compacted || rapid.Bool().Draw(t, "by key"), rapid.Bool().Draw(t, "partitions are foreseen")
	var queues [][]sent
	for source := range rapid.IntRange(1, 3).Draw(t, "sources") {
		from := len(l.input)
		for range rapid.IntRange(1, 25).Draw(t, "records") {
			r := record.Record{Key: key.Draw(t, "key"), Value: part.Draw(t, "value"), Line: int64(len(l.input) + 1), Timestamp: rapid.SampledFrom(times).Draw(t, "time")}
			if distinct {
				r.Headers = []record.Header{{Key: []byte("n"), Value: strconv.AppendInt(nil, r.Line, 10)}}
			}
			if r.Partition = int32(len(r.Key)); !byKey || r.Key == nil {
				r.Partition = rapid.Int32Range(0, 2).Draw(t, "partition")
			}
			l.input = append(l.input, sent{r, fmt.Sprint("file", source)})
		}
		queues = append(queues, slices.Clone(l.input[from:]))
	}
	for mixed := !compacted && rapid.Bool().Draw(t, "mixed"); len(queues) > 0; {
		next := 0
		if mixed {
			next = rapid.IntRange(0, len(queues)-1).Draw(t, "next")
		}
		s := queues[next][0]
		l.partitions[s.Partition] = append(l.partitions[s.Partition], s)
		if queues[next] = queues[next][1:]; len(queues[next]) == 0 {
			queues = slices.Delete(queues, next, next+1)
		}
	}
	for i := 0; !foreseen && i < len(l.input); i++ {
		l.input[i].Partition = record.AnyPartition
	}
	return l
}

// pick draws a record of the topic.
func (l *load) pick(t *rapid.T) (held *[]sent, offset int) {
	line := rapid.Int64Range(1, int64(len(l.input))).Draw(t, "line")
	for i := range l.partitions {
		if offset = slices.IndexFunc(l.partitions[i], func(s sent) bool { return s.Line == line }); offset >= 0 {
			return &l.partitions[i], offset
		}
	}
	panic("the load is not correct")
}

func wantNamed(t failer, examples []Example, s sent) {
	if want := (InputPlace{s.source, s.Line}); len(examples) != 1 || *examples[0].InputPlace != want {
		t.Fatalf("named %+v, want %+v", examples[0].InputPlace, want)
	}
}

func TestEveryCorrectLoadPasses(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := correctLoad(t, rapid.Bool().Draw(t, "distinct"), false)
		if r := l.want(t, 0, 0, 0, 0); r.Expected != int64(len(l.input)) || r.Found != r.Expected {
			t.Fatalf("found %d of %d, want %d", r.Found, r.Expected, len(l.input))
		}
	})
}

func TestADroppedOrDoubledRecordIsNamedAndRaisesNoOtherAlarm(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		distinct := rapid.Bool().Draw(t, "distinct")
		l := correctLoad(t, distinct, false)
		held, offset := l.pick(t)
		s := (*held)[offset]
		var named []Example
		if rapid.Bool().Draw(t, "dropped") {
			*held = slices.Delete(*held, offset, offset+1)
			named = l.want(t, 1, 0, 0, 0).First.Missing
		} else {
			*held = slices.Insert(*held, rapid.IntRange(0, len(*held)).Draw(t, "at"), s)
			named = l.want(t, 0, 1, 0, 0).First.Duplicated
		}
		if twin := l.input[named[0].Line-1]; !distinct && string(twin.Key) == string(s.Key) && string(twin.Value) == string(s.Value) {
			s = twin
		}
		wantNamed(t, named, s)
	})
}

func TestAnAlteredRecordIsNamed(t *testing.T) {
	other := func(b []byte) []byte {
		if b == nil {
			return []byte{}
		}
		return append(slices.Clone(b), 0)
	}
	property.Check(t, func(t *rapid.T) {
		l := correctLoad(t, true, false)
		held, offset := l.pick(t)
		s := &(*held)[offset]
		switch part := rapid.SampledFrom([]string{"key", "value", "header", "time"}).Draw(t, "part"); {
		case part == "key":
			s.Key = other(s.Key)
		case part == "header":
			s.Headers = append(slices.Clone(s.Headers), record.Header{})
		case part == "time" && s.Timestamp != record.NoTimestamp:
			s.Timestamp++
		default:
			s.Value = other(s.Value)
		}
		r := l.want(t, 1, 0, 0, 1)
		wantNamed(t, r.First.Missing, *s)
		if got, want := *r.First.Foreign[0].TopicPlace, (TopicPlace{s.Partition, int64(offset)}); got != want {
			t.Fatalf("the foreign record is at %v, want %v", got, want)
		}
	})
}

func TestSwappedRecordsAreNamedIfTheirOrderIsPromised(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := correctLoad(t, true, false)
		held, offset := l.pick(t)
		s, rest := (*held)[offset], (*held)[offset+1:]
		next := slices.IndexFunc(rest, func(o sent) bool {
			return o.source == s.source && (o.Key == nil) == (s.Key == nil) && string(o.Key) == string(s.Key)
		})
		if next < 0 {
			t.Skip("it is its key's last")
		}
		if (*held)[offset], rest[next] = rest[next], s; s.Key != nil {
			// The swap also moves the two past other keys' records, which must not count.
			wantNamed(t, l.want(t, 0, 0, 1, 0).First.OutOfOrder, s)
		} else if r, _ := l.compare(tinyDisk(new(-1))); r.Differs(true) {
			t.Fatalf("records with no key have no order: %+v", r)
		}
	})
}

// oneKey makes a load of one key, with a record for each letter.
func oneKey(input string, partitions ...string) *load {
	records := func(letters string) (all []sent) {
		for i := range len(letters) {
			all = append(all, sent{record.Record{Key: []byte("k"), Value: []byte(letters[i : i+1]), Line: int64(i + 1), Timestamp: record.NoTimestamp}, "file"})
		}
		return all
	}
	l := &load{input: records(input)}
	for i, letters := range partitions {
		l.partitions[i] = records(letters)
	}
	return l
}

func TestOrderAmongIdenticalRecords(t *testing.T) {
	oneKey("abab", "aabb").want(t, 0, 0, 1, 0)
	oneKey("abab", "abba").want(t, 0, 0, 1, 0)
	oneKey("aba", "ba", "a").want(t, 0, 0, 0, 0)
	oneKey("aba", "ba").want(t, 1, 0, 0, 0)
	oneKey("ab", "abab").want(t, 0, 2, 0, 0)
	oneKey("abcde", "eabcd").want(t, 0, 0, 1, 0)
}

func TestOnlyTheFirstOfManyAreNamed(t *testing.T) {
	var lines []int64
	for _, e := range oneKey("abcdefghij", "bd").want(t, 8, 0, 0, 0).First.Missing {
		lines = append(lines, e.Line)
	}
	if want := []int64{1, 3, 5, 6, 7}; !slices.Equal(lines, want) {
		t.Errorf("named lines %v, want %v", lines, want)
	}
}

func TestACompactedTopicNeedsOnlyEachKeysLastRecord(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := correctLoad(t, true, true)
		last := map[string]sent{}
		for _, s := range l.input {
			last[string(s.Key)] = s
		}
		for i := range l.partitions {
			l.partitions[i] = slices.DeleteFunc(l.partitions[i], func(s sent) bool {
				return last[string(s.Key)].Line != s.Line && rapid.Bool().Draw(t, "compacted away")
			})
		}
		if r := l.want(t, 0, 0, 0, 0); r.Expected != int64(len(last)) {
			t.Fatalf("expected %d keys, want %d", r.Expected, len(last))
		}

		s := last[string(rapid.SampledFrom(l.input).Draw(t, "victim").Key)]
		held := &l.partitions[len(s.Key)]
		stale := sent{Record: record.Record{Key: s.Key, Value: []byte("stale")}}
		*held = append(*held, stale)
		wantNamed(t, l.want(t, 0, 0, 1, 0).First.OutOfOrder, s)

		*held = slices.DeleteFunc(*held, func(o sent) bool { return string(o.Key) == string(s.Key) })
		if s.Value == nil {
			l.want(t, 0, 0, 0, 0)
		} else {
			wantNamed(t, l.want(t, 1, 0, 0, 0).First.Missing, s)
		}
		*held = append(*held, stale)
		wantNamed(t, l.want(t, 1, 0, 0, 0).First.Missing, s)
	})
}

func TestAFailureOfAnyTemporaryFileIsNeverAVerdict(t *testing.T) {
	for _, compacted := range []bool{false, true} {
		l := oneKey(strings.Repeat("aab", 8), strings.Repeat("aba", 7), "abc")
		l.compacted = compacted
		for calls := 0; ; calls++ {
			budget := calls
			r, err := l.compare(tinyDisk(&budget))
			if budget >= 0 && calls > 0 && err == nil {
				break
			}
			if p := problem.From(cmp.Or(err, errors.New("none"))); r != nil || p.Kind != problem.Output || !errors.Is(p, syscall.ENOSPC) {
				t.Fatalf("after %d calls: report %+v, error %v", calls, r, err)
			}
		}
	}
}

func TestTemporaryFilesHaveNoName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there they have one, until the process ends")
	}
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	d := newDisk(t.Context())
	d.limits = tinyLimits
	d.create = func() (tempFile, error) {
		file, err := createTemp()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s would outlast a kill", left[0].Name())
		}
		return file, err
	}
	if r, err := oneKey("abcdefgh", "abcdefg").compare(d); err != nil || r.Missing != 1 {
		t.Errorf("report %+v, error %v", r, err)
	}
}

func TestMemoryDoesNotGrowWithCopiesOfOneRecord(t *testing.T) {
	const copies = 200_000 // whose entries take 25 MB
	d := newDisk(t.Context())
	d.limits = limits{page: 64, run: 4096, fanIn: 8}
	c, one := newComparison(d, Options{}), newTopic("t", 0, 1)
	defer c.close()
	c.topics = []*topic{one}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range copies {
		c.journals[inInput].expect(one, &record.Record{Key: []byte("k"), Timestamp: record.NoTimestamp}, c.source("file"), record.Ordinal(i))
		if i > 0 {
			c.journals[inTopic].find(one, &kgo.Record{Key: []byte("k"), Offset: int64(i)})
		}
	}
	r, err := c.conclude()
	if runtime.ReadMemStats(&after); err != nil || r.Missing != 1 || r.OutOfOrder != 0 {
		t.Fatalf("report %+v, error %v", r, err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 5<<20 {
		t.Errorf("allocated %d bytes in all", allocated)
	}
}
