//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"kfeed/internal/benchmark/discard"
	"kfeed/internal/kafkatest"
)

const partitions = 6

// A row is one comparison. The others are compared with its first contender.
type row struct {
	name       string
	title      string
	start      func() (target, error)
	warmUps    int // rounds that are run and not measured
	contenders []contender
}

var rows = []row{
	{
		name:       "discard",
		title:      "A broker that checks, counts and discards",
		start:      discarding(discard.Options{Partitions: partitions}),
		warmUps:    1,
		contenders: []contender{kfeed("--report", "none"), kcat()},
	},
	{
		name:       "kafka",
		title:      "One Apache Kafka " + string(kafkatest.Latest) + " broker (bytes sent are those in its log)",
		start:      startKafka,
		warmUps:    2,
		contenders: []contender{kfeed("--report", "none"), kcat(), javaConsole()},
	},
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
		names[i] = r.name
	}
	return names
}

func rowsNamed(names []string) ([]row, error) {
	var chosen []row
	for _, name := range names {
		i := slices.Index(rowNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("no row is named %q: choose from %s", name, strings.Join(rowNames(), ", "))
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}
