// Plainkgo is the producer that one would write in an hour with franz-go, as a
// reference for the benchmark: plainkgo BROKERS TOPIC < KEY-tab-VALUE-lines.
//
// It keeps kgo's defaults of idempotence, acks=all and murmur2, and turns off
// its default compression.
package main

import (
	"bufio"
	"bytes"
	"context"
	"log"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: plainkgo BROKERS TOPIC")
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(os.Args[1], ",")...),
		kgo.DefaultProduceTopic(os.Args[2]), kgo.ProducerBatchCompression(kgo.NoCompression()))
	check(err)
	defer client.Close()

	ctx := context.Background()
	lines := bufio.NewScanner(bufio.NewReaderSize(os.Stdin, 1<<20))
	for lines.Scan() {
		key, value, _ := bytes.Cut(bytes.Clone(lines.Bytes()), []byte("\t"))
		client.Produce(ctx, &kgo.Record{Key: key, Value: value}, func(_ *kgo.Record, err error) { check(err) })
	}
	check(lines.Err())
	check(client.Flush(ctx))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
