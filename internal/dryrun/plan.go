// Package dryrun stands where the producer would, and sends nothing. It settles
// each record as planned, or as failed where the topic's settings show that the
// broker would refuse it.
package dryrun

import (
	"sync"

	"kfeed/internal/cluster"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
	"kfeed/internal/report"
)

// A Plan has the methods of a produce.Producer.
type Plan struct {
	settle func(record.Outcome)
	// compressor is nil if batches are sent as they are.
	compressor *wire.Compressor
	keys       keyCounter

	mu     sync.Mutex
	topics map[string]topic
}

type topic struct {
	partitions int32
	config     cluster.TopicConfig
}

// Start returns a plan that reports each record to settle.
func Start(config produce.Config, settle func(record.Outcome)) (p *Plan, err error) {
	p = &Plan{settle: settle, topics: map[string]topic{}}
	if config.Codec != wire.None {
		p.compressor, err = wire.NewCompressor(config.Codec, config.CompressionLevel)
	}
	return p, err
}

// AddTopic lets records name a topic.
func (p *Plan) AddTopic(layout cluster.Topic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.topics[layout.Name] = topic{partitions: int32(len(layout.Partitions))}
}

// Configure tells the plan a topic's own settings.
func (p *Plan) Configure(name string, config cluster.TopicConfig) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.topics[name] = topic{p.topics[name].partitions, config}
}

// Partitions returns how many partitions an added topic has.
func (p *Plan) Partitions(name string) int32 { return p.topic(name).partitions }

func (p *Plan) topic(name string) topic {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.topics[name]
}

// Append settles the live records of chunk.
func (p *Plan) Append(chunk *record.Chunk) {
	outcome := record.Outcome{Ordinals: make([]record.Ordinal, 1), BaseOffset: record.NoOffset, AppendTime: record.NoTimestamp}
	var config cluster.TopicConfig
	for i := range chunk.Records {
		r := &chunk.Records[i]
		if r.Fate != record.Live {
			continue
		}
		if r.Topic != outcome.Topic {
			config = p.topic(r.Topic).config
		}
		outcome.Ordinals[0], outcome.Topic, outcome.Partition = chunk.First+record.Ordinal(i), r.Topic, r.Partition
		outcome.Status, outcome.Err = record.Planned, p.refusal(r, config)
		if outcome.Err != nil {
			outcome.Status = record.Failed
		} else if key := chunk.PlainAt(i).Key; key != nil {
			p.keys.add(r.Topic, key, r.Partition)
		}
		p.settle(outcome)
	}
}

func (p *Plan) refusal(r *record.Record, config cluster.TopicConfig) *problem.Error {
	if config.Compacted && r.Key == nil {
		return NeedsKey(r.Topic)
	}
	if limit := config.MaxMessageBytes; limit > 0 && wire.MayExceed(r, limit) {
		alone := wire.Batch{Bytes: make([]byte, wire.HeaderSize, wire.MaxSize(r))}
		alone.Add(r, cap(alone.Bytes))
		if p.compressor != nil && len(alone.Bytes) > limit {
			p.compressor.Compress(&alone)
		}
		if len(alone.Bytes) > limit {
			return problem.New(problem.Refused, "topic %q would refuse a batch of %d bytes, as its max.message.bytes is %d", r.Topic, len(alone.Bytes), limit).
				WithHint("raise max.message.bytes on the topic, or compress with -z zstd")
		}
	}
	return nil
}

// HotKeys returns the commonest keys, once nothing more is appended.
func (p *Plan) HotKeys() []report.HotKey {
	keys := p.keys.hottest()
	for i := range keys {
		keys[i].Partitions = p.Partitions(keys[i].Topic)
	}
	return keys
}

// Hurry has nothing to do, as Append leaves nothing waiting.
func (*Plan) Hurry() {}

// Finish has nothing to check.
func (*Plan) Finish() {}

// Flush has nothing to wait for.
func (*Plan) Flush() {}

// Abandon has nothing to give up.
func (*Plan) Abandon(*problem.Error) {}

// Stall never has one to report.
func (*Plan) Stall() (produce.Stall, bool) { return produce.Stall{}, false }

// Retries is always 0.
func (*Plan) Retries() int64 { return 0 }

// BufferUsed is always 0.
func (*Plan) BufferUsed() int { return 0 }

// Close has nothing to release.
func (*Plan) Close() {}

// NeedsKey is the problem with a record that has no key, for a compacted topic.
func NeedsKey(topic string) *problem.Error {
	return problem.New(problem.Refused, "topic %q is compacted, and would refuse a record with no key", topic).
		WithHint("give records a key, with -K or --key-field")
}
