package discard

import (
	"errors"
	"hash/crc32"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func start(t *testing.T, options Options) *Broker {
	t.Helper()
	b, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func connect(t *testing.T, b *Broker) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr()), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(4096))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func dial(t *testing.T, b *Broker) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", b.Addr())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func write(t *testing.T, conn net.Conn, request kmsg.Request) int64 {
	t.Helper()
	n, err := conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, 1))
	if err != nil {
		t.Fatal(err)
	}
	return int64(n)
}

// batchOf seals a batch around a payload that the broker never looks into.
func batchOf(records int32, payloadBytes int) []byte {
	batch := kmsg.RecordBatch{Magic: 2, NumRecords: records, LastOffsetDelta: records - 1, Records: make([]byte, payloadBytes)}
	batch.Length = int32(len(batch.AppendTo(nil)) - 12)
	batch.CRC = int32(crc32.Checksum(batch.AppendTo(nil)[21:], crc32.MakeTable(crc32.Castagnoli)))
	return batch.AppendTo(nil)
}

func produceRequest(acks int16, partition int32, batch []byte) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Version: 9, Acks: acks, Topics: []kmsg.ProduceRequestTopic{{
		Topic: "t", Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: batch}},
	}}}
}

func TestAnIdempotentClientGetsConsecutiveOffsets(t *testing.T) {
	const partitions, count, valueBytes = 3, 600, 100
	b := start(t, Options{Partitions: partitions})
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: "t", Partition: int32(i % partitions), Value: make([]byte, valueBytes)}
	}
	if err := connect(t, b).ProduceSync(t.Context(), records...).FirstErr(); err != nil {
		t.Fatal(err)
	}
	for i, r := range records {
		if r.Offset != int64(i/partitions) || r.ProducerID != 1 {
			t.Fatalf("record %d has offset %d and producer %d", i, r.Offset, r.ProducerID)
		}
	}
	if totals, err := b.Totals(); err != nil || totals.Records != count || totals.WireBytes < count*valueBytes {
		t.Errorf("totals are %+v, %v", totals, err)
	}
}

func TestBadBatchesAreRefusedAndNotCounted(t *testing.T) {
	flipped := batchOf(1, 10)
	flipped[len(flipped)-1] ^= 1
	for name, c := range map[string]struct {
		partition int32
		batch     []byte
		want      *kerr.Error
	}{
		"a flipped bit":     {0, flipped, kerr.CorruptMessage},
		"cut short":         {0, batchOf(1, 10)[:15], kerr.CorruptMessage},
		"no records":        {0, batchOf(0, 10), kerr.InvalidRecord},
		"too large":         {0, batchOf(1, maxBatchBytes), kerr.MessageTooLarge},
		"no such partition": {1, batchOf(1, 10), kerr.UnknownTopicOrPartition},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t, Options{Partitions: 1})
			response, err := produceRequest(-1, c.partition, c.batch).RequestWith(t.Context(), connect(t, b).SeedBrokers()[0])
			if err != nil {
				t.Fatal(err)
			}
			if code := response.Topics[0].Partitions[0].ErrorCode; code != c.want.Code {
				t.Errorf("the answer is %v, want %v", kerr.ErrorForCode(code), c.want)
			}
			if totals, err := b.Totals(); totals.Records != 0 || !errors.Is(err, c.want) {
				t.Errorf("totals are %+v, %v", totals, err)
			}
		})
	}
}

func TestADelayHoldsAnswersButNotRequests(t *testing.T) {
	b := start(t, Options{Partitions: 1, Delay: time.Hour})
	conn := dial(t, b)
	var want Totals
	for range 5 {
		want.WireBytes += write(t, conn, produceRequest(-1, 0, batchOf(7, 10)))
		want.Records += 7
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		got, err := b.Totals()
		if got == want {
			break
		}
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("totals are %+v, %v; want %+v", got, err, want)
		}
	}
	if err := conn.SetReadDeadline(time.Now().Add(50 * time.Millisecond)); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("an answer came early: %v", err)
	}
}

func TestADelayedAnswerArrives(t *testing.T) {
	b := start(t, Options{Partitions: 1, Delay: time.Millisecond})
	if err := connect(t, b).ProduceSync(t.Context(), &kgo.Record{Topic: "t"}).FirstErr(); err != nil {
		t.Fatal(err)
	}
}

func TestAcksZeroIsCountedAndNotAnswered(t *testing.T) {
	b := start(t, Options{Partitions: 1})
	conn := dial(t, b)
	write(t, conn, produceRequest(0, 0, batchOf(3, 10)))
	write(t, conn, kmsg.NewPtrListGroupsRequest()) // makes the broker hang up
	if answers, err := io.ReadAll(conn); len(answers) > 0 || err != nil {
		t.Errorf("read %x, %v", answers, err)
	}
	totals, err := b.Totals()
	if totals.Records != 3 || err == nil || !strings.Contains(err.Error(), "ListGroups is not served") {
		t.Errorf("totals are %+v, %v", totals, err)
	}
}

func TestTopicsHaveKafkasDefaultLimit(t *testing.T) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: "t"}}
	response, err := request.RequestWith(t.Context(), connect(t, start(t, Options{Partitions: 1})))
	if err != nil {
		t.Fatal(err)
	}
	if config := response.Resources[0].Configs[0]; config.Name != "max.message.bytes" || *config.Value != "1048588" {
		t.Errorf("got %s=%s", config.Name, *config.Value)
	}
}
