package peek

import (
	"cmp"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kfeed/internal/cluster"
	"kfeed/internal/consume"
	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// A Request says which records of a topic to print.
type Request struct {
	Topic string
	// Count is the number of records, or 0 for all.
	Count int
	// Raw asks for a Printer without Schemas.
	Raw bool
	// These are as in consume.Options.
	Patience      time.Duration
	MaxRecordSize int
}

// PrintLast prints a topic's last committed records, merged by time. It first finds
// where they begin and then reads them again, so it holds none.
func PrintLast(ctx context.Context, client *cluster.Client, request Request, printer *Printer) error {
	log, failure := consume.Inspect(ctx, client, request.Topic, nil)
	if failure != nil {
		return failure
	}
	options := consume.Options{Patience: request.Patience, MaxRecordSize: request.MaxRecordSize, Console: printer.Console}
	spans, err := lastSpans(ctx, log, request.Count, options)
	if err != nil {
		return err
	}
	options.ByTime = true
	empty := true
	err = eachBatch(ctx, log, spans, options, func(batch consume.Batch) error {
		empty = empty && len(batch.Records) == 0
		return printBatch(ctx, printer, request.Topic, batch)
	})
	if err == nil && empty {
		printer.Console.Notef("topic %q has no committed records", request.Topic)
	}
	return cmp.Or(err, printer.Close())
}

func lastSpans(ctx context.Context, log *consume.Log, count int, options consume.Options) ([]consume.Span, error) {
	if count == 0 {
		return log.Whole(), nil
	}
	return findLast(log.Bounds, count, func(spans []consume.Span, visit func(mark)) error {
		return eachBatch(ctx, log, spans, options, func(batch consume.Batch) error {
			for _, r := range batch.Records {
				visit(mark{millis: r.Timestamp.UnixMilli(), offset: r.Offset, partition: batch.Partition})
			}
			return nil
		})
	})
}

func printBatch(ctx context.Context, printer *Printer, topic string, batch consume.Batch) error {
	source := cluster.PartitionName(topic, batch.Partition)
	for _, fetched := range batch.Records {
		if err := cmp.Or(printer.Print(source, recordOf(topic, fetched), fetched.Offset), ctx.Err()); err != nil {
			return err
		}
	}
	if printer.Terminal { // the next batch may be long in coming
		return printer.Flush()
	}
	return nil
}

func eachBatch(ctx context.Context, log *consume.Log, spans []consume.Span, options consume.Options, visit func(consume.Batch) error) error {
	consumer, failure := log.Consume(spans, options)
	if failure != nil {
		return failure
	}
	defer consumer.Close()
	for {
		batch, err := consumer.Next(ctx)
		if problem.IsEOF(err) {
			return nil
		}
		if err == nil {
			err = visit(batch)
		}
		if err != nil {
			return err
		}
	}
}

func recordOf(topic string, fetched *kgo.Record) *record.Record {
	r := &record.Record{
		Topic: topic, Partition: fetched.Partition, Line: fetched.Offset, Timestamp: fetched.Timestamp.UnixMilli(),
		Key: fetched.Key, Value: fetched.Value,
	}
	for _, h := range fetched.Headers {
		r.Headers = append(r.Headers, record.Header{Key: []byte(h.Key), Value: h.Value})
	}
	return r
}
