package bench

import (
	"kfeed/internal/config"
	"kfeed/internal/pipeline"
	"kfeed/internal/plan"
	"kfeed/internal/problem"
	"kfeed/internal/produce/wire"
	"kfeed/internal/record"
)

// CheckRecordSize refuses generated records that a trial's settings would reject.
func CheckRecordSize(p *plan.Plan, valueSize int64, cfg *config.Config) error {
	sample := record.Record{Value: make([]byte, valueSize)}
	if !cfg.KeyFormat.HasSchema() { // else its size is known only in the dry run
		sample.Key, _ = p.SerializeKey(p.FixedKey()) // the plan has checked it
	}
	for _, header := range p.Extract.Headers {
		sample.Headers = append(sample.Headers, header.Header)
	}
	limit, setting := pipeline.RecordLimit(cfg)
	if size := wire.MaxSize(&sample); size > limit {
		return problem.New(problem.Usage, "--record-size %d makes records of %d bytes with key, headers and Kafka's framing, and %s", valueSize, size, cfg.Describe(setting)).
			WithHint("lower --record-size; or raise %s, and the topic's max.message.bytes if need be", setting)
	}
	return nil
}
