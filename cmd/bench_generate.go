package cmd

import (
	"kfeed/internal/config"
	"kfeed/internal/pipeline"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// checkRecordSize refuses generated records that the trials' settings would reject.
func (f *benchFlags) checkRecordSize(job *draft, cfg *config.Config) error {
	sample := record.Record{Value: make([]byte, f.recordSize)}
	if !cfg.KeyFormat.HasSchema() { // else its size is known only in the dry run
		sample.Key, _ = serializeArgument(job.Serde, job.Topic, fixedKey(&job.Extract)) // newJob has checked it
	}
	for _, header := range job.Extract.Headers {
		sample.Headers = append(sample.Headers, header.Header)
	}
	limit, setting := pipeline.RecordLimit(cfg)
	if size := wire.MaxSize(&sample); size > limit {
		return problem.New(problem.Usage, "--record-size %d makes records of %d bytes with key, headers and Kafka's framing, and %s", f.recordSize, size, cfg.Describe(setting)).
			WithHint("lower --record-size; or raise %s, and the topic's max.message.bytes if need be", setting)
	}
	return nil
}
