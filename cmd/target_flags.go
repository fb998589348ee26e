package cmd

import (
	"errors"
	"os"

	"github.com/spf13/pflag"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/input"
	"kfeed/internal/partition"
	"kfeed/internal/pipeline"
	"kfeed/internal/problem"
)

// targetFlags say where records go.
type targetFlags struct {
	set *pflag.FlagSet

	topic           string
	partition       int32
	sandbox, create bool
	shape           cluster.NewTopic
}

func (f *targetFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.StringVarP(&f.topic, "topic", "t", "", "send to `TOPIC`; every argument is then a file")
	flags.Int32VarP(&f.partition, "partition", "p", 0, "send everything to partition `N`")
	flags.BoolVar(&f.sandbox, "sandbox", false, "send to a throwaway cluster inside the process")
	flags.BoolVar(&f.create, "create-topic", false, "create the topic if it is missing")
	flags.Int32Var(&f.shape.Partitions, "partitions", 0, "give a created topic `N` partitions (default: the broker's)")
	flags.Int16Var(&f.shape.ReplicationFactor, "replication-factor", 0, "give a created topic `N` replicas (default: the broker's)")
}

// apply takes the topic and the files from args, and completes the job.
func (f *targetFlags) apply(job *pipeline.Job, args []string) error {
	var refusals refusals
	given := f.set.Changed
	job.Topic, job.Paths = f.topic, args
	if !given("topic") {
		if len(args) == 0 {
			return problem.New(problem.Usage, "no topic was given").WithHint("run it as 'kfeed produce TOPIC [FILE...]'")
		}
		job.Topic, job.Paths = args[0], args[1:]
		if input.LooksLikeFile(job.Topic) {
			return problem.New(problem.Usage, "%q is a file, where the topic should be", job.Topic).
				WithHint("put the topic first; if that really is the topic's name, give it with -t")
		}
	}

	for _, path := range job.Paths {
		if _, err := os.Stat(path); err != nil {
			refusals.add(path == "true" || path == "false", "'"+path+"' would be read as a file", "join it to its flag, as in --idempotence="+path)
		}
	}

	job.Partitioner = partition.New(partition.Strategy(job.Config.Partitioner))
	if given("partition") {
		job.Partitioner = partition.NewExplicit(f.partition)
		refusals.add(f.partition < 0, "--partition cannot be negative", "leave it out to let the partitioner choose")
		chosen := job.Config.Origin(config.Partitioner)
		refusals.add(chosen.Source >= config.FromProperty, chosen.Place+" cannot act: --partition fixes the partition", "give one of them")
	}

	refusals.add(given("partitions") && f.shape.Partitions < 1, "--partitions must be at least 1", "leave it out for the broker's default")
	refusals.add(given("replication-factor") && f.shape.ReplicationFactor < 1, "--replication-factor must be at least 1", "leave it out for the broker's default")
	refusals.add(given("partitions") && !f.create && !f.sandbox, "--partitions cannot act: no topic is created", "add --create-topic; -p sends to one partition")
	refusals.add(given("replication-factor") && !f.create && !f.sandbox, "--replication-factor cannot act: no topic is created", "add --create-topic")
	refusals.add(f.sandbox && f.shape.ReplicationFactor > 1, "--replication-factor cannot act: the sandbox has one broker", "leave it out")
	refusals.add(f.sandbox && job.Config.Origin(config.Brokers).Source >= config.FromProperty,
		"--sandbox and "+job.Config.Origin(config.Brokers).Place+" both say where to send", "give one of them")
	if f.create || f.sandbox {
		job.Create = &f.shape
	}
	return errors.Join(cluster.CheckTopicName(job.Topic, problem.Usage), refusals.err())
}
