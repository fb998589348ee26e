package cmd

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// consume prints what is committed of a topic, by partition and offset, as lines such as
//
//	2@41 "key" "value" name="header"
//
// with null for what is null. With -time, the timestamp follows the offset.
// With -hex, keys and values are in hexadecimal.
func consume(ts *testscript.TestScript, _ bool, args []string) {
	records := committedRecords(ts, args[len(args)-1], kgo.SeedBrokers(strings.Split(ts.Getenv("KFEED_BROKERS"), ",")...))
	out, show := ts.Stdout(), quote
	if args[0] == "-hex" {
		show = hexadecimal
	}
	for _, r := range records {
		fmt.Fprintf(out, "%d@%d", r.Partition, r.Offset)
		if args[0] == "-time" {
			fmt.Fprintf(out, " %d", r.Timestamp.UnixMilli())
		}
		fmt.Fprintf(out, " %s %s", show(r.Key), show(r.Value))
		for _, h := range r.Headers {
			fmt.Fprintf(out, " %s=%s", h.Key, quote(h.Value))
		}
		fmt.Fprintln(out)
	}
}

func committedRecords(ts *testscript.TestScript, topic string, connection ...kgo.Opt) []*kgo.Record {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	client, err := kgo.NewClient(append(connection, kgo.ConsumeTopics(topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())...)
	ts.Check(err)
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	ts.Check(err)
	unread := map[int32]int64{}
	ends.Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			unread[end.Partition] = end.Offset
		}
	})

	var records []*kgo.Record
	for len(unread) > 0 {
		fetches := client.PollFetches(ctx)
		ts.Check(fetches.Err())
		for _, r := range fetches.Records() {
			if !r.Attrs.IsControl() {
				records = append(records, r)
			}
			if r.Offset+1 >= unread[r.Partition] {
				delete(unread, r.Partition)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return int(a.Partition - b.Partition) })
	return records
}

func hexadecimal(b []byte) string {
	if b == nil {
		return "null"
	}
	return fmt.Sprintf("%x", b)
}

func quote(b []byte) string {
	if b == nil {
		return "null"
	}
	return strconv.Quote(string(b))
}
