//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kfeed/internal/dev/benchmark/discard"
	"kfeed/internal/dev/kafkatest"
)

const partitions = 6

var (
	discardRace = &race{
		title:   "A broker that checks, counts and discards",
		start:   discarding(usualBroker),
		records: func(lines int) int { return lines },
		charted: true,
	}
	lateRace = &race{
		title:   "The discarding broker, answering 20 ms late",
		start:   discarding(discard.Options{Partitions: partitions, Delay: 20 * time.Millisecond}),
		records: func(lines int) int { return lines / 5 },
	}
	kafkaRace = &race{
		title:   "One Apache Kafka " + string(kafkatest.Latest) + " broker",
		start:   workload.realKafka,
		records: func(lines int) int { return lines },
		warmUp:  true,
		charted: true,
	}
	oneRecordRace = &race{
		title:   "One record to Apache Kafka, the whole process",
		start:   workload.realKafka,
		records: func(int) int { return 1 },
		warmUp:  true,
		repeats: 5,
	}

	races = []*race{discardRace, lateRace, kafkaRace, oneRecordRace, rerunRace, manyFilesRace, copyRace, generateRace, parquetRace}
)

// A row is what --rows names. Rows of one race share its runs, and one name may
// stand for rows in several races.
type row struct {
	name  string
	race  *race
	goals []goal
}

var rows = []row{
	{"discard", discardRace, []goal{
		{plainKfeed, speed, plainKcat, atLeast(5)},
		{plainKfeed, speed, plainKgo, noBound},
		{subject: plainKfeed, figure: peakMemory, bound: atMost(64)},
	}},
	{"codecs", discardRace, slices.Concat(codec("snappy", 4, 1), codec("lz4", 3, 1), codec("zstd", 2.5, 1), codec("gzip", 2, 5))},
	{"receipts", discardRace, []goal{
		{receiptsKfeed, speed, plainKcat, atLeast(3)},
	}},
	{"fields", discardRace, []goal{
		{jsonKfeed, speed, plainKcat, atLeast(2)},
		{csvKfeed, speed, plainKcat, atLeast(1.5)},
	}},
	{"avro", discardRace, []goal{
		{avroKfeed, speed, avroPython, atLeast(10)},
		{avroKfeed, speed, plainKcat, atLeast(0.75)},
	}},
	{"late", lateRace, []goal{
		{plainKfeed, speed, plainKgo, atLeast(1)},
		{plainKfeed, speed, plainKcat, noBound},
		{profile("safe"), speed, plainKgo, atLeast(1)},
		{profile("high-throughput"), speed, plainKgo, atLeast(1)},
		{profile("fire-and-forget").sending(unacknowledged), speed, plainKgo, atLeast(1)},
	}},
	{"kafka", kafkaRace, []goal{
		{plainKfeed, speed, plainKcat, atLeast(2.5)},
		{plainKfeed, speed, javaConsole, atLeast(4)},
		{plainKfeed, speed, plainKgo, noBound},
	}},
	{"resume", kafkaRace, []goal{
		{resumingKfeed, speed, plainKfeed, atLeast(0.85)},
		{resumingKfeed.onFolder(1000), speed, plainKfeed.onFolder(1000), atLeast(0.85)},
	}},
	{"rerun", rerunRace, []goal{
		{resumingKfeed.onFolder(10_000).rerun(), wallTime, resumingKfeed.onFolder(10_000), atMost(0.2)},
	}},
	{"files", manyFilesRace, slices.Concat(tenTimesTheFiles(plainKfeed), tenTimesTheFiles(resumingKfeed), tenTimesTheFiles(resumingKfeed.rerun()))},
	{"copy", copyRace, []goal{
		{copyingKfeed, speed, kcatPipe, atLeast(2)},
		{subject: copyingKfeed, figure: peakMemory, bound: atMost(128)},
	}},
	{"parquet", parquetRace, []goal{
		{parquetKfeed, speed, duckDBPipe, atLeast(2.5)},
		{subject: parquetKfeed, figure: peakMemory, bound: atMost(128)},
	}},
	{"generate", generateRace, []goal{
		{generatingKfeed, speed, javaPerfTest, atLeast(4)},
	}},
	{"one", oneRecordRace, []goal{
		{plainKfeed, wallTime, plainKgo, atMost(2.5)},
		{plainKfeed, speed, plainKcat, noBound},
		{plainKfeed, speed, javaConsole, noBound},
	}},
	{earlierName, discardRace, noSlowerThanEarlier(plainKfeed, receiptsKfeed, jsonKfeed, csvKfeed, avroKfeed)},
	{earlierName, lateRace, noSlowerThanEarlier(plainKfeed)},
	{earlierName, kafkaRace, noSlowerThanEarlier(plainKfeed, resumingKfeed)},
	{earlierName, oneRecordRace, noSlowerThanEarlier(plainKfeed)},
}

func codec(name string, timesKcat float64, divisor int) []goal {
	ours := withoutReceipts("kfeed -z "+name, keyedLines, "-z", name).onOneIn(divisor)
	theirs := kcat("kcat -z "+name, "-X", "compression.codec="+name).onOneIn(divisor)
	return []goal{{ours, speed, theirs, atLeast(timesKcat)}, {ours, bytesSent, theirs, atMost(1.1)}}
}

func profile(name string) contender {
	return withoutReceipts("kfeed --profile "+name, keyedLines, "--profile", name)
}

// These measure kfeed alone, and only when they are asked for.
const memoryName, scaleName, followName = "memory", "scale", "follow"

func speedRowNames() []string {
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.name
	}
	return slices.Compact(names)
}

func allRowNames() []string {
	return append(speedRowNames(), memoryName, scaleName, followName, verifyName)
}

func expandRowNames(names []string) ([]string, error) {
	for _, name := range names {
		if name != "all" && !slices.Contains(allRowNames(), name) {
			return nil, fmt.Errorf("no row is named %q: choose from %s, or all", name, strings.Join(allRowNames(), ", "))
		}
	}
	if slices.Contains(names, "all") {
		return allRowNames(), nil
	}
	return names, nil
}

// goalsOf returns what the named rows ask of a race.
func goalsOf(r *race, names []string) []goal {
	var goals []goal
	for _, row := range rows {
		if row.race == r && slices.Contains(names, row.name) {
			goals = append(goals, row.goals...)
		}
	}
	return goals
}
