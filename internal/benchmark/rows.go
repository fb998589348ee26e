//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"kfeed/internal/benchmark/discard"
	"kfeed/internal/kafkatest"
)

const partitions = 6

// A comparison is what --rows names: it measures, and prints one table.
type comparison interface {
	label() string
	report(ctx context.Context, work workload, runs int, out io.Writer) error
}

// A row is a race of producers. The others are compared with its first contender.
type row struct {
	name       string
	title      string
	start      func() (target, error)
	warmUps    int // rounds that are run and not measured
	contenders []contender
}

var rows = []comparison{
	row{
		name:       "discard",
		title:      "A broker that checks, counts and discards",
		start:      discarding(discard.Options{Partitions: partitions}),
		warmUps:    1,
		contenders: []contender{kfeed("--report", "none"), kcat()},
	},
	row{
		name:       "kafka",
		title:      "One Apache Kafka " + string(kafkatest.Latest) + " broker (bytes sent are those in its log)",
		start:      startKafka,
		warmUps:    2,
		contenders: []contender{kfeed("--report", "none"), kcat(), javaConsole()},
	},
	memory,
}

// A contender is a producer's command line. The input is on its stdin.
type contender struct {
	name    string
	command func(work workload, to destination) ([]string, error)
}

func kfeed(flags ...string) contender {
	return contender{"kfeed", func(work workload, to destination) ([]string, error) {
		return append([]string{work.kfeed, "produce", to.topic, "-b", to.brokers, "-K", `\t`}, flags...), nil
	}}
}

func kcat(flags ...string) contender {
	return contender{"kcat", func(_ workload, to destination) ([]string, error) {
		return append([]string{"kcat", "-P", "-b", to.brokers, "-t", to.topic, "-K", "\t", "-X", "enable.idempotence=true"}, flags...), nil
	}}
}

func javaConsole() contender {
	return contender{"java console", func(_ workload, to destination) ([]string, error) {
		cmd, err := kafkatest.Latest.Java("-Xmx512m", "org.apache.kafka.tools.ConsoleProducer",
			"--bootstrap-server", to.brokers, "--topic", to.topic,
			"--reader-property", "parse.key=true", "--command-property", "enable.idempotence=true")
		if err != nil {
			return nil, err
		}
		return cmd.Args, nil
	}}
}

func rowNames() []string {
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.label()
	}
	return names
}

func rowsNamed(names []string) ([]comparison, error) {
	var chosen []comparison
	for _, name := range names {
		i := slices.Index(rowNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("no row is named %q: choose from %s", name, strings.Join(rowNames(), ", "))
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}
