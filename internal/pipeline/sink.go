package pipeline

import (
	"kfeed/internal/cluster"
	"kfeed/internal/dryrun"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/record"
)

// A sink gives each live record its outcome: a produce.Producer, or the plan of
// a dry run.
type sink interface {
	AddTopic(cluster.Topic)
	Configure(topic string, config cluster.TopicConfig)
	Partitions(topic string) int32
	Append(*record.Chunk)
	Hurry()
	Flush()
	Finish()
	Abandon(*problem.Error)
	Stall() (produce.Stall, bool)
	Retries() int64
	Close()
}

// connect readies the sink, and the topic that the command line names.
func (r *run) connect() (err error) {
	config := producerConfig(r.Config, r.Policy)
	var failure *problem.Error
	if r.Transactions != nil {
		if config.Transactor, failure = r.claimTransactions(); failure != nil {
			return failure
		}
	}
	if err := r.startSink(config); err != nil {
		return err
	}
	switch {
	case r.Transactions != nil && r.Transactions.Restart:
	case r.Topic != "":
		failure = r.openTopic(r.interrupted, r.Topic)
	case !r.Offline:
		if failure = r.client.Reach(r.interrupted); failure == nil && !r.DryRun {
			failure = r.client.ReachLeaders(r.interrupted, cluster.Topic{})
		}
	}
	if failure != nil {
		r.sink.Close()
		return failure
	}
	return nil
}

func (r *run) startSink(config produce.Config) (err error) {
	if r.DryRun {
		r.sink, err = dryrun.Start(config, listener{r}.Settle)
		return err
	}
	producer, err := produce.Start(config, r.client, listener{r})
	if r.sink = producer; err == nil && config.Transactor != nil {
		r.committer = r.newCommitter(producer)
	}
	return err
}
