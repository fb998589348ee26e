package topic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kfeed/internal/consume"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/source"
)

// TestAJobGivesEachCommittedRecordOnce stops a job at random places, while transactions
// commit and abort, leaders move, and retention takes all that the job has passed.
func TestAJobGivesEachCommittedRecordOnce(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			const partitions = 3
			f, random := newFixture(t, partitions, nil), rand.New(rand.NewPCG(seed, 0))
			topic := Topic{ByTime: seed%2 == 1, Window: Window{Since: &Moment{"a", 2000}, Until: &Moment{"b", 9000}}}
			var want, got []string
			producer := f.transactor()
			for round := range 8 {
				for transaction := range 3 {
					var records []*kgo.Record
					commit := random.IntN(3) > 0
					for i := range 1 + random.IntN(12) {
						partition, millis := random.Int32N(partitions), 1000*(1+random.Int64N(10))
						value := fmt.Sprint(partition, round, transaction, i+10)
						records = append(records, &kgo.Record{Partition: partition, Value: []byte(value), Timestamp: time.UnixMilli(millis)})
						if commit && millis >= 2000 && millis < 9000 {
							want = append(want, value)
						}
					}
					f.transact(producer, commit, records...)
				}
				if round%3 == 1 {
					f.kafka.ShufflePartitionLeaders()
				}
				limit := random.IntN(16)
				if round%4 == 3 {
					limit = all
				}
				run := f.start(topic)
				values, err := run.take(limit)
				f.must(err)
				run.reader.Close()
				if got = append(got, values...); limit == all {
					for _, partition := range f.kafka.PartitionInfos("s") {
						f.must(f.kafka.DeleteRecords("s", partition.Partition, partition.HighWatermark))
					}
				}
			}
			byPartition := func(a, b string) int { return int(a[0]) - int(b[0]) }
			slices.SortStableFunc(got, byPartition)
			if slices.SortStableFunc(want, byPartition); !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestTheGapsOfCompactionArePassed(t *testing.T) {
	f := newFixture(t, 1, map[string]string{"cleanup.policy": "compact"})
	f.write("a1", "b1", "c1", "b2", "c2", "c3", "d1")
	f.start(Topic{}).gives(1, "a1")
	f.kafka.Compact()
	// This range ends in a gap.
	ranged := &fixture{T: t, kafka: f.kafka, parts: map[int64]source.Part{}}
	ranged.start(Topic{Window: Window{Ranges: []Range{{0, 1, 5}}}}).gives(all, "b2")
	f.start(Topic{}).gives(all, "b2", "c3", "d1")
}

func TestTheEndIsThatOfStartUp(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.write("a", "b")
	run := f.start(Topic{})
	run.gives(2, "a", "b")
	f.write("c")
	run.gives(all)
	f.start(Topic{}).gives(all, "c")
}

func TestATruncatedLogIsAChange(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.write("a", "b")
	f.must(f.kafka.MoveTopicPartition("s", 0, 1-f.kafka.LeaderFor("s", 0)))
	f.start(Topic{}).gives(all, "a", "b")
	// The job has read two more records from the old leader, in whose place the new one has others.
	part := f.parts[0]
	part.State = []byte(strings.Replace(string(part.State), `"offset":2`, `"offset":4`, 1))
	f.parts[0] = part
	f.start(Topic{}).fails(problem.Input, `s[0] was truncated, and has lost offsets 2 to 3, which job "j" had read`)
	f.write("C", "D", "E")
	f.start(Topic{}).fails(problem.Input, `s[0] was truncated, and has lost offsets 2 to 3, which job "j" had read`)
	f.start(Topic{AcceptsChanges: true}).gives(all, "C", "D", "E")
	f.start(Topic{}).gives(all)
}

func TestANewLeaderIsNoChange(t *testing.T) {
	f := newFixture(t, 1, nil)
	move := func() { f.must(f.kafka.MoveTopicPartition("s", 0, 1-f.kafka.LeaderFor("s", 0))) }
	f.write("a", "b")
	f.start(Topic{}).gives(1, "a")
	move()
	run := f.start(Topic{Follow: true})
	run.gives(1, "b")
	// The run meets the new leader before that has a record of its own.
	asked := make(chan struct{})
	f.kafka.ControlKey(kmsg.OffsetForLeaderEpoch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		f.kafka.DropControl()
		close(asked)
		return nil, nil, false
	})
	move()
	<-asked
	f.write("c")
	run.gives(1, "c")
}

// The run never sees the aborted records at its end, which are of a later epoch than the last that it saw.
func TestANewLeaderWhoseRecordsWereAbortedIsNoChange(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.write("a")
	f.must(f.kafka.MoveTopicPartition("s", 0, 1-f.kafka.LeaderFor("s", 0)))
	open := f.transactor()
	f.must(open.BeginTransaction())
	f.must(open.ProduceSync(t.Context(), kgo.StringRecord("b")).FirstErr())
	run := f.start(Topic{})
	run.gives(1, "a")
	f.must(open.EndTransaction(t.Context(), kgo.TryAbort))
	run.gives(all)
	f.write("c")
	f.start(Topic{}).gives(all, "c")
}

func TestRetentionThatOvertakesARunIsAChange(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.write("a", "b", "c")
	f.kafka.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		f.kafka.DropControl()
		f.kafka.SleepControl(func() { _ = f.kafka.DeleteRecords("s", 0, 2) }) // or else the run does not fail
		return nil, nil, false
	})
	f.start(Topic{}).fails(problem.Input, "has removed offsets 0 to 1 of s[0]")
	f.start(Topic{AcceptsChanges: true}).gives(all, "c")
}

func TestAPositionWithoutItsNoteIsRefused(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.write("a")
	f.start(Topic{}).gives(all, "a")
	delete(f.parts, noteID)
	f.start(Topic{}).fails(problem.Usage, "is damaged")
}

func TestAFollowedTopicMayGrowAgainAndAgain(t *testing.T) {
	f := newFixture(t, 1, nil)
	run, admin := f.start(Topic{Follow: true}), f.producer()
	for count := int32(2); count <= maxRestarts+2; count++ {
		f.must(run.reader.Read(new(record.Chunk))) // which begins, with no records
		_, err := kadm.NewClient(admin).UpdatePartitions(t.Context(), int(count), "s")
		f.must(err)
	}
	f.must(run.reader.Read(new(record.Chunk)))
	f.must(f.producer().ProduceSync(t.Context(), &kgo.Record{Partition: maxRestarts + 1, Value: []byte("a")}).FirstErr())
	run.gives(1, "a")
}

func TestAReadGivesUpOnADeadCluster(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.write("a")
	run := f.start(Topic{Follow: true, Patience: time.Second})
	run.gives(1, "a")
	f.kafka.Close()
	run.fails(problem.Expired, `gave up after 1s: cannot read topic "s"`)
}

func TestABatchThatExpandsPastTheLimitIsRefused(t *testing.T) {
	f := newFixture(t, 1, map[string]string{"max.message.bytes": "100000000"})
	f.write("a")
	client := f.producer(kgo.ProducerBatchMaxBytes(2*consume.MinBatchLimit), kgo.BrokerMaxWriteBytes(3*consume.MinBatchLimit), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	f.must(client.ProduceSync(t.Context(), kgo.SliceRecord(make([]byte, consume.MinBatchLimit+1))).FirstErr())
	if before := f.start(Topic{}).fails(problem.Input, "the batch at offsets 1 to 1 of s[0] expands to more than"); !slices.Equal(before, []string{"a"}) {
		t.Errorf("got %.20q before it", before)
	}
}

func TestFetchesThatExpandToTheirLimitLoseNothing(t *testing.T) {
	f := newFixture(t, 2, nil)
	client := f.producer(kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	const count = 120
	value := make([]byte, 900_000)
	for i := range int32(count) {
		f.must(client.ProduceSync(t.Context(), &kgo.Record{Partition: i % 2, Value: value}).FirstErr())
	}
	run, next := f.start(Topic{}), [2]int64{}
	for chunk := new(record.Chunk); run.reader.Read(chunk) == nil; {
		for _, r := range chunk.Records {
			if r.Line != next[chunk.SourcePartition] || len(r.Value) != len(value) {
				t.Fatalf("got %s:%d with %d bytes, after %v", chunk.Source, r.Line, len(r.Value), next)
			}
			next[chunk.SourcePartition]++
		}
	}
	if next != [2]int64{count / 2, count / 2} {
		t.Errorf("read up to %v", next)
	}
}

func TestRanges(t *testing.T) {
	got, err := ParseRanges("2:100-200, 3:50-,4,5:-7")
	if want := []Range{{2, 100, 201}, {3, 50, consume.NoEnd}, {4, fromStart, consume.NoEnd}, {5, fromStart, 8}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	for _, text := range []string{"", "1:", "1:5", "1:5-4", "1,1", "-1:0-", "1:0-,", "1:0-99999999999999999999"} {
		if got, err := ParseRanges(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
