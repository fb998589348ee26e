// Package pipeline wires one run together: input, partitioner, producer and
// ledger. It decides when a run stops, and sees to it that every record read by
// then is accounted for. It knows nothing of flags.
package pipeline

import (
	"io"
	"os"
	"syscall"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/console"
	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/intercept"
	"kfeed/internal/partition"
	"kfeed/internal/problem"
	"kfeed/internal/report"
	"kfeed/internal/serde"
)

// A Job is everything that one run needs to know.
type Job struct {
	Config *config.Config
	// Topic is empty if every record names its own. TopicsVary says that some may.
	Topic      string
	TopicsVary bool
	// Create is how to create a missing topic, or nil.
	Create *cluster.NewTopic
	// DryRun sends and creates nothing. Offline does not even connect, and takes
	// every topic to be as Create says.
	DryRun, Offline bool

	Paths     []string
	Stdin     io.Reader
	Input     input.Options
	Extract   extract.Options
	Intercept intercept.Options
	Serde     serde.Options
	// Schemas are resolved once the input is open, and then complete Serde.
	Schemas serde.SchemaOptions
	Window  Window
	// Pacer is nil unless the rate is limited.
	Pacer *intercept.Pacer

	Partitioner *partition.Partitioner
	// Sync waits for each record's outcome before it sends the next.
	Sync   bool
	Policy Policy
	// Transactions is nil without them.
	Transactions *Transactions

	// Report says where receipts go and how they look; the run adds the rest.
	Report  report.Options
	Console *console.Console
	// Signals brings SIGINT, SIGTERM and SIGHUP.
	Signals <-chan os.Signal
}

// A Result says how a run ended. The run has already reported its problems.
type Result struct {
	Totals  report.Totals
	Retries int64
	// WireBytes is the size of the Produce requests, retries included.
	WireBytes int64
	// Kinds are those of the problems that the policy does not forgive.
	Kinds []problem.Kind
	// Signal stopped the run, unless it is 0. A closed stdout counts as SIGPIPE.
	Signal syscall.Signal
}
