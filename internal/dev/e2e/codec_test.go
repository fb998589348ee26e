//go:build kafka

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/dev/kafkatest"
	"kfeed/internal/dev/suite"
)

// orders returns lines for -K '\t' and the messages that they stand for. Their
// sizes cross the widths of the format's varints and the codecs' block sizes.
func orders(count int, headers string) (input string, messages []message) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("created paid packed shipped returned größe 注文 🙂 \xff\x00\xfe")
	var lines strings.Builder
	for i := range count {
		length := random.IntN(40)
		if i%1000 == 999 {
			length = 30_000
		}
		value := fmt.Appendf(nil, "%d\t", i)
		for range length {
			value = append(value, words[random.IntN(len(words))]...)
		}
		key := fmt.Sprint("clé-", random.IntN(500))
		fmt.Fprintf(&lines, "%s\t%s\n", key, value)
		messages = append(messages, message{text(key), text(string(value)), headers})
	}
	return lines.String(), messages
}

func TestEveryCodecAndAcksValueReadsBack(t *testing.T) {
	t.Parallel()
	roundTrip(t, broker, true)
}

func TestOlderBrokers(t *testing.T) {
	t.Parallel()
	for _, version := range suite.Pick([]kafkatest.Version{kafkatest.Kafka28}, []kafkatest.Version{kafkatest.Kafka39, kafkatest.Kafka28}) {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			cluster := kafkatest.New(t, kafkatest.Options{Version: version, Proxied: true})
			roundTrip(t, cluster, false)
			t.Run("a load is killed", func(t *testing.T) { killAndResume(t, cluster, suite.Pick(50_000, 100_000), suite.Pick(3, 10)) })
			t.Run("a copy is killed", func(t *testing.T) { copyWithinACluster(t, cluster) })
			if suite.Full {
				t.Run("the position topic is deleted", func(t *testing.T) { deletePositions(t, cluster) })
				t.Run("a pipeline is killed", func(t *testing.T) { killAPipeline(t, cluster) })
				t.Run("a topic is created anew", func(t *testing.T) { recreateATopic(t, cluster) })
			}
			t.Run("create-topic", func(t *testing.T) {
				to := missingTopicOn(t, cluster)
				receipts := to.load(t, "a\nb\n", "--create-topic", "--partitions", "3")
				to.readWithKcat(t).wantExactly(t, values("a", "b"), receipts, "acked")
			})
		})
	}
}

// roundTrip sends with each codec and acks value, and reads back with kcat and
// franz-go. A thorough one adds what no broker's version bears on: the levels,
// and Java as a reader.
func roundTrip(t *testing.T, cluster *kafkatest.Cluster, thorough bool) {
	const timestamp = 1_700_000_000_123
	input, messages := orders(10_000, "trace=é=1,empty=,bare=NULL,trace=2")
	file := writeFile(t, "orders.txt", input)

	for _, codec := range []struct {
		name   string
		wire   kgo.CompressionCodecType
		levels []string
	}{
		{"none", kgo.CodecNone, nil},
		{"gzip", kgo.CodecGzip, []string{"1", "9"}},
		{"snappy", kgo.CodecSnappy, nil},
		{"lz4", kgo.CodecLz4, []string{"1", "17"}},
		{"zstd", kgo.CodecZstd, []string{"-5", "1", "22"}},
	} {
		for _, level := range append([]string{"default"}, codec.levels...) {
			for acks, status := range statusByAcks {
				if level != "default" && (!thorough || acks != "all") {
					continue
				}
				t.Run(fmt.Sprintf("%s/level=%s/acks=%s", codec.name, level, acks), func(t *testing.T) {
					args := []string{
						file, "-K", `\t`, "-z", codec.name, "--acks", acks, "--timestamp", strconv.Itoa(timestamp),
						"-H", "trace=é=1", "-H", "empty=", "-H", "bare", "-H", "trace=2",
					}
					if level != "default" {
						args = append(args, "--compression-level="+level)
					}
					to := missingTopicOn(t, cluster).create(t, 3, nil)
					receipts := to.load(t, "", args...)
					to.await(t, len(messages))

					to.readWithKcat(t).wantExactly(t, messages, receipts, status)
					if thorough && acks == "all" && level == "default" {
						to.readWithJava(t).wantExactly(t, messages, receipts, status)
					}
					to.wantCodec(t, codec.wire)
					for i, r := range receipts {
						if r.Source != file || r.Line != i+1 || r.Topic != to.name || *r.Timestamp != timestamp {
							t.Fatalf("receipt %d names %s:%d, topic %s and time %d", i, r.Source, r.Line, r.Topic, *r.Timestamp)
						}
					}
				})
			}
		}
	}
}

// wantCodec allows a few plain records: a tiny batch may not shrink.
func (to topic) wantCodec(t *testing.T, codec kgo.CompressionCodecType) {
	t.Helper()
	records, err := to.cluster.ReadTopic(to.name)
	if err != nil {
		t.Fatal(err)
	}
	plain := 0
	for _, r := range records {
		switch got := kgo.CompressionCodecType(r.Attrs.CompressionType()); got {
		case codec:
		case kgo.CodecNone:
			plain++
		default:
			t.Fatalf("a batch has codec %d, want %d", got, codec)
		}
	}
	if plain > len(records)/100 {
		t.Errorf("%d of %d records are not compressed", plain, len(records))
	}
}

func TestAHigherLevelStoresFewerBytes(t *testing.T) {
	t.Parallel()
	input, _ := orders(5000, "")
	file := writeFile(t, "orders.txt", input)
	for codec, highest := range map[string]string{"gzip": "9", "lz4": "17", "zstd": "22"} {
		t.Run(codec, func(t *testing.T) {
			sizeAt := func(level string) int64 {
				to := newTopic(t, 1, nil)
				// Equal batches, so that only the level differs.
				to.load(t, "", file, "-z", codec, "--compression-level", level,
					"--batch-size", "256KiB", "--linger", "30s", "--timestamp", "1700000000000")
				return to.logBytes(t)
			}
			if low, high := sizeAt("1"), sizeAt(highest); high >= low {
				t.Errorf("level 1 stores %d bytes, and level %s stores %d", low, highest, high)
			}
		})
	}
}
