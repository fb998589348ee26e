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
	extractor, interceptors, serializers := extract.New(r.Extract), intercept.New(r.Intercept), serde.New(r.Serde)
	partitioner := r.earlyPartitioner()
	return func(chunk *record.Chunk) {
		extractor.Extract(chunk)
		interceptors.Intercept(chunk)
		chunk.UseEncoded()
		serializers.Serialize(chunk)
		if partitioner != nil {
			_ = partitioner.Assign(chunk, r.sink.Partitions) // hashing has no warnings
		}
	}
}

// earlyPartitioner is nil if partitions must be chosen in input order.
func (r *run) earlyPartitioner() *partition.Partitioner {
	if r.TopicsVary {
		return nil
	}
	return r.Partitioner.Fork()
}
