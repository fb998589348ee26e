package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/console"
	"kfeed/internal/partition"
	"kfeed/internal/pipeline"
	"kfeed/internal/plan"
	"kfeed/internal/problem"
	"kfeed/internal/registry"
)

type partitionFlags struct {
	set *pflag.FlagSet

	partitions int32
	topic      string
	rules      ruleFlags
	schemas    schemaFlags
	json       bool
}

// placements are the result of the partition command.
type placements struct {
	Topic       string      `json:"topic,omitempty"`
	Partitions  int32       `json:"partitions"`
	Partitioner string      `json:"partitioner"`
	Keys        []placement `json:"keys"`
}

type placement struct {
	Key string `json:"key"`
	// Partition is null unless there is exactly one candidate.
	Partition  *int32  `json:"partition"`
	Candidates []int32 `json:"candidates"`
}

func (a *app) newPartitionCommand() *cobra.Command {
	var f partitionFlags
	command := &cobra.Command{
		Use:   "partition KEY...",
		Short: "Print the partition that each key goes to",
		Long: `Print each key, a tab and the partition that produce would send it to. A salted
key has several, and a key that the partitioner ignores has "any". With
--partitions no cluster is needed. Put -- before keys that start with a dash.`,
		Example: `  kfeed partition apple pear --partitions 12
  kfeed partition 42 --key-format int64 --topic orders -b broker:9092`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, keys []string) error { return a.partition(command.Context(), &f, keys) },
	}
	f.set = command.Flags()
	f.set.SortFlags = false
	f.set.Int32Var(&f.partitions, "partitions", 0, "assume `N` partitions, and need no cluster")
	f.set.StringVarP(&f.topic, "topic", "t", "", "ask the cluster how many partitions `TOPIC` has")
	f.rules.addFlags(f.set)
	f.schemas.addKeyFlags(f.set)
	f.set.BoolVar(&f.json, "json", false, "print the result as JSON")
	addSettingsFlags(command)
	return command
}

func (a *app) partition(ctx context.Context, f *partitionFlags, texts []string) error {
	cfg, settingsErr := a.loadSettings(f.set, false)
	options, rulesErr := f.rules.options(cfg)
	job := draft{Plan: plan.Plan{Config: cfg, Topic: f.topic, Serde: serializers(cfg)}}
	flagsErr := errors.Join(f.check(texts), rulesErr, f.chooseSchema(&job), settingsErr)
	if flagsErr == nil {
		var err error
		if job.Plan, err = pipeline.ResolveSchemas(ctx, job.Plan, a.console, nil); err != nil {
			return err
		}
	}
	keys, keysErr := serializeKeys(&job, texts)
	if err := errors.Join(flagsErr, keysErr); err != nil {
		return err
	}

	count, err := a.countPartitions(ctx, f, cfg)
	if err != nil {
		return err
	}
	partitioner := partition.New(options)
	if err := partitioner.Check(f.topic, count); err != nil {
		return err
	}
	result := placements{Topic: f.topic, Partitions: count, Partitioner: cfg.Partitioner.String()}
	for i, text := range texts {
		p := placement{Key: text, Candidates: partitioner.Candidates([]byte(text), keys[i], count)}
		if len(p.Candidates) == 1 {
			p.Partition = &p.Candidates[0]
		}
		result.Keys = append(result.Keys, p)
	}
	if f.json {
		return a.printJSON(result)
	}
	err = a.print(result.text())
	return stdoutProblem(err)
}

// chooseSchema only ever looks the key's schema up.
func (f *partitionFlags) chooseSchema(job *draft) error {
	err := f.schemas.apply(job, schemaUse{keys: true})
	job.Schemas.Permission = registry.Nothing
	if key := &job.Schemas.Key; err == nil && f.topic == "" && job.Schemas.NeedsRegistry() && key.NamedByTopic() {
		return problem.New(problem.Usage, "the key's subject is not known without a topic").WithHint("give --key-subject or --key-schema-id, or --topic in place of --partitions")
	}
	return err
}

func serializeKeys(job *draft, texts []string) ([][]byte, error) {
	var problems []error
	keys := make([][]byte, len(texts))
	for i, text := range texts {
		key, err := serializeArgument(job.Serde, job.Topic, []byte(text))
		if keys[i] = key; err != nil {
			problems = append(problems, err)
		}
	}
	return keys, errors.Join(problems...)
}

func (f *partitionFlags) check(keys []string) error {
	var refusals refusals
	given := f.set.Changed
	offline := given("partitions")
	refusals.add(len(keys) == 0, "no key was given", "run it as 'kfeed partition KEY... --partitions N'")
	refusals.add(!offline && !given("topic"), "the number of partitions is not known", "give --partitions N, or --topic T to ask the cluster")
	refusals.add(offline && given("topic"), "--partitions and --topic both give the number of partitions", "give one of them")
	refusals.add(offline && (f.partitions < 1 || f.partitions > maxImaginedPartitions),
		"--partitions must be at least 1, and at most a million", "give the topic's number of partitions")
	refusals.add(offline && (given("brokers") || given("bootstrap-server")), "--brokers cannot act: --partitions needs no cluster", "give --topic in place of --partitions to ask the cluster")
	refusals.add(given("value-format"), "--value-format cannot act: only keys are placed", "give --key-format in its place")
	if given("topic") {
		refusals = append(refusals, cluster.CheckTopicName(f.topic, problem.Usage))
	}
	return refusals.err()
}

func (a *app) countPartitions(ctx context.Context, f *partitionFlags, cfg *config.Config) (int32, error) {
	if f.topic == "" {
		return f.partitions, nil
	}
	cfg, err := a.askPassword(cfg)
	if err != nil {
		return 0, err
	}
	client, err := cluster.New(pipeline.ClusterOptions(cfg, a.console))
	if err != nil {
		return 0, err
	}
	defer client.Close()
	layout, _, failure := client.FindTopic(ctx, f.topic, nil)
	switch {
	case failure == nil:
		return int32(len(layout.Partitions)), nil
	case cluster.IsMissingTopic(failure):
		return 0, failure.WithHint("check the name, or give --partitions N in place of --topic")
	}
	return 0, failure
}

func (p placements) text() string {
	var text strings.Builder
	for _, key := range p.Keys {
		numbers := make([]string, len(key.Candidates))
		for i, candidate := range key.Candidates {
			numbers[i] = strconv.Itoa(int(candidate))
		}
		fmt.Fprintf(&text, "%s\t%s\n", console.Escape(key.Key), cmp.Or(strings.Join(numbers, ","), "any"))
	}
	return text.String()
}
