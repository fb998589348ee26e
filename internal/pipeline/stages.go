package pipeline

import (
	"kfeed/internal/extract"
	"kfeed/internal/intercept"
	"kfeed/internal/partition"
	"kfeed/internal/record"
	"kfeed/internal/serde"
)

// newStage returns all that is done to a chunk before its turn matters, for one
// goroutine. The order is the Java producer's.
func (r *run) newStage() stage {
	extractor, interceptors, serialize := extract.New(r.Extract), intercept.New(r.Intercept), r.newSerializingStage()
	return func(chunk *record.Chunk) {
		extractor.Extract(chunk)
		interceptors.Intercept(chunk)
		chunk.UseEncoded()
		serialize(chunk)
	}
}

// newSerializingStage returns the end of newStage, which may leave records Unserialized.
func (r *run) newSerializingStage() stage {
	serializers, partitioner := serde.New(r.Serde), r.earlyPartitioner()
	return func(chunk *record.Chunk) {
		serializers.Serialize(chunk)
		if partitioner != nil {
			done := chunk.Slice(0, len(chunk.Records)-chunk.Unserialized)
			_ = partitioner.Assign(&done, r.sink.Partitions) // hashing has no warnings
		}
	}
}

// inParts passes on only serialized records. It serializes what a chunk has left
// a part at a time, in storage that each part takes over from the last.
func inParts(next source, serialize stage) source {
	var whole *record.Chunk
	var part record.Chunk
	var scratch []byte
	return func() (_ *record.Chunk, err error) {
		if whole == nil || whole.Unserialized == 0 {
			if whole, err = next(); err != nil || whole.Unserialized == 0 {
				return whole, err
			}
			part = whole.Slice(0, len(whole.Records)-whole.Unserialized)
		} else {
			rest := whole.Slice(len(whole.Records)-whole.Unserialized, len(whole.Records))
			rest.Scratch = scratch[:0]
			serialize(&rest)
			part, scratch, whole.Unserialized = rest.Slice(0, len(rest.Records)-rest.Unserialized), rest.Scratch, rest.Unserialized
		}
		part.Unterminated, part.LastSource = whole.Unterminated && whole.Unserialized == 0, whole.LastSource
		return &part, nil
	}
}

// earlyPartitioner is nil if partitions must be chosen in input order.
func (r *run) earlyPartitioner() *partition.Partitioner {
	if r.TopicsVary {
		return nil
	}
	return r.Partitioner.Fork()
}
