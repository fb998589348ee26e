package cmd

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/console"
	"kfeed/internal/job"
	"kfeed/internal/pipeline"
)

// topicPatience is how long the Tab key may keep a shell waiting.
const topicPatience = 2 * time.Second

func (a *app) completeTopicThenFiles(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 || !a.flags[command].TopicIsArgument() {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return a.completeTopics(command, args, typed)
}

// completeTopics leaves out where --resume keeps positions, which is no place for records.
func (a *app) completeTopics(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	positionTopic := a.flags[command].PositionTopic()
	names, directive := a.completeAnyTopic(command, args, typed)
	return slices.DeleteFunc(names, func(name string) bool { return name == job.DefaultTopic || name == positionTopic }), directive
}

// completeAnyTopic offers nothing, and says nothing, if the cluster cannot be asked.
func (a *app) completeAnyTopic(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if a.flags[command].Sandbox() {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return offerTopics(typed, func() (*config.Config, error) { return config.Load(command.Flags()) })
}

// completeSourceTopic asks the cluster that --from-topic would read.
func (a *app) completeSourceTopic(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	named := a.flags[command].SourceCluster()
	if named == (config.SourceCluster{}) {
		return a.completeTopics(command, args, typed)
	}
	return offerTopics(typed, func() (*config.Config, error) {
		destination, _ := config.Load(command.Flags()) // whose faults do not matter to the source
		return destination.LoadSource(named)
	})
}

func offerTopics(typed string, load func() (*config.Config, error)) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(context.Background(), topicPatience)
	defer cancel()
	// Reading a file or fetching credentials can block, whatever ctx says.
	found := make(chan []string, 1)
	go func() { found <- listTopics(ctx, load) }()
	select {
	case names := <-found:
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	case <-ctx.Done():
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

func listTopics(ctx context.Context, load func() (*config.Config, error)) (names []string) {
	cfg, err := load()
	if err != nil || cfg.LacksPassword() {
		return nil
	}
	client, err := cluster.New(pipeline.ClusterOptions(cfg, console.New(io.Discard, console.Quiet, console.ColorNever)))
	if err != nil {
		return nil
	}
	defer client.Close()
	topics, _ := client.Topics(ctx, nil)
	for _, topic := range topics {
		if !strings.HasPrefix(topic.Name, "__") { // Kafka's own
			names = append(names, topic.Name)
		}
	}
	slices.Sort(names)
	return names
}
