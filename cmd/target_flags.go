package cmd

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/input"
	"kfeed/internal/problem"
	"kfeed/internal/sandbox"
)

// maxImaginedPartitions bounds --partitions where no broker would.
const maxImaginedPartitions = 1_000_000

// targetFlags say where records go.
type targetFlags struct {
	set *pflag.FlagSet

	topic                   string
	sandbox, create, dryRun bool
	shape                   cluster.NewTopic
}

func (f *targetFlags) addFlags(flags *pflag.FlagSet) {
	f.set = flags
	flags.StringVarP(&f.topic, "topic", "t", "", "send to `TOPIC`; every argument is then a file")
	flags.BoolVar(&f.dryRun, "dry-run", false, "send nothing: list every bad record, and chart the partitions")
	flags.BoolVar(&f.sandbox, "sandbox", false, "send to a throwaway cluster inside the process")
	flags.BoolVar(&f.create, "create-topic", false, "create the topic if it is missing")
	flags.Int32Var(&f.shape.Partitions, "partitions", 0, "give a created topic `N` partitions; with --dry-run, assume N and need no cluster")
	flags.Int16Var(&f.shape.ReplicationFactor, "replication-factor", 0, "give a created topic `N` replicas (default: the broker's)")
}

// apply completes the job with its topic and files. job.TopicsVary is already set.
func (f *targetFlags) apply(job *draft, args []string) error {
	argsErr := f.takeArguments(job, args)

	var refusals refusals
	given := f.set.Changed
	refusals.add(given("partitions") && (f.shape.Partitions < 1 || f.shape.Partitions > maxImaginedPartitions),
		"--partitions must be at least 1, and at most a million", "leave it out for the broker's default")
	refusals.add(given("replication-factor") && f.shape.ReplicationFactor < 1, "--replication-factor must be at least 1", "leave it out for the broker's default")
	refusals.add(given("partitions") && !f.create && !f.sandbox && !f.dryRun, "--partitions cannot act: no topic is created", "add --create-topic; to send to one partition, give -p in its place")
	refusals.add(given("replication-factor") && !f.create && !f.sandbox, "--replication-factor cannot act: no topic is created", "add --create-topic")
	refusals.add(f.sandbox && f.shape.ReplicationFactor > 1, "--replication-factor cannot act: the sandbox has one broker", "leave it out")
	brokers := job.Config.Origin(config.Brokers)
	refusals.add(f.sandbox && brokers.Source >= config.FromProperty, "--sandbox and "+brokers.Place+" both say where to send", "give one of them")

	// In a job's real command, --partitions shapes the topic, and the position is still to be read.
	realJob := f.create && (given("resume") || given("commit-group"))
	job.DryRun, job.Offline = f.dryRun, f.dryRun && (given("partitions") && !realJob || f.sandbox)
	if f.sandbox {
		f.shape.Partitions = cmp.Or(f.shape.Partitions, sandbox.DefaultPartitions)
	}
	if f.create || f.sandbox || job.Offline {
		job.Create = &f.shape
	}
	return errors.Join(argsErr, refusals.err())
}

func (f *targetFlags) takeArguments(job *draft, args []string) error {
	job.Topic, job.Paths = f.topic, args
	named := f.set.Changed("topic")
	if restarts := f.set.Changed("restart") && len(args) == 0; !named && !job.TopicsVary && !restarts {
		if len(args) == 0 {
			return problem.New(problem.Usage, "no topic was given").WithHint("run it as 'kfeed produce TOPIC [FILE...]'")
		}
		job.Topic, job.Paths, named = args[0], args[1:], true
		if input.LooksLikeFile(job.Topic) {
			return problem.New(problem.Usage, "%q is a file, where the topic should be", job.Topic).
				WithHint("put the topic first; if that really is the topic's name, give it with -t")
		}
	}
	for _, word := range []string{"true", "false"} {
		if _, err := os.Stat(word); err != nil && slices.Contains(job.Paths, word) {
			return problem.New(problem.Usage, "'%s' would be read as a file", word).WithHint("join it to its flag, as in --idempotence=%s", word)
		}
	}
	if !named {
		return nil
	}
	return cluster.CheckTopicName(job.Topic, problem.Usage)
}
