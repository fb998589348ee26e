// Package source is what a run needs of the place that its records come from. A
// source owns the meaning of its position, and decides whether its input has
// changed since; the pipeline knows neither. Each kind has a package below this one.
package source

import (
	"io"

	"kfeed/internal/cluster"
	"kfeed/internal/console"
	"kfeed/internal/input/parquet"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde/schema"
)

// A Source describes where records come from. It never changes, and each run opens it anew.
type Source interface {
	// Open reports all that is wrong with the source, and consumes nothing.
	Open(Environment) (Reader, error)
}

// An Environment is what a run lends to its source.
type Environment struct {
	Stdin   io.Reader
	Console *console.Console
	// Cluster is the one that a topic is read from, and otherwise nil.
	Cluster *cluster.Client
	// Topic is given to every record.
	Topic string
	// MaxRecordSize is the most bytes that a record may have, and MaxRecordSetting
	// names the setting that raises it.
	MaxRecordSize    int
	MaxRecordSetting string
	// WantsLag says that the run is watched. Otherwise a source spends nothing on its lag.
	WantsLag bool
}

// A Kind says how a source's records arrive.
type Kind uint8

// The kinds of source.
const (
	// Stored records are all there, and would come again in the same order.
	Stored Kind = iota
	// Piped records come from a writer that may stall, die, or write others next time.
	Piped
	// Typed records come from a person at a terminal.
	Typed
	// Followed records come whole, for as long as the run lasts.
	Followed
)

// A Reader is an open source. Read is for one goroutine at a time, and may be
// left blocked when the run ends. The other methods may be called from any.
type Reader interface {
	Kind() Kind
	// Read refills chunk with the next records, and returns as soon as it has one.
	// The error is io.EOF or an *Unfinished at the end, and otherwise a problem.
	Read(chunk *record.Chunk) error
	// Progress returns how much has been read, out of a total that is 0 if unknown.
	Progress() (consumed, total int64)
	Close()
}

// A SchemaBearer is a Reader whose values may come with a schema of their own.
type SchemaBearer interface {
	// KeepDatums returns that schema, and has chunks carry the values as it encodes them.
	KeepDatums() (*schema.Source, error)
}

// A Surveyor is a Reader that can look at all its Parquet files before it reads one.
type Surveyor interface {
	Survey() (Survey, error)
}

// A Survey is what the rows of some files hold between them.
type Survey struct {
	Columns parquet.Shape
	// PathFields are the names in their name=value folders.
	PathFields []string
}

// A SchemaFitter is a Reader that makes its records to fit the run's schemas. It is given
// those that there are before Resume and Read, and says if it cannot.
type SchemaFitter interface {
	FitKeys(schema.Codec) *problem.Error
	FitValues(schema.Codec) *problem.Error
}

// A TopicReader is a Reader of a topic.
type TopicReader interface {
	Topic() cluster.Topic
}

// Unfinished ends a source whose last record may still be being written, and so
// was not read.
type Unfinished struct {
	Problem  *problem.Error
	Severity Severity
}

func (u *Unfinished) Error() string { return u.Problem.Message }

// A Severity says how the user is told of an Unfinished.
type Severity uint8

// The severities. Only Failure changes the exit code.
const (
	Note Severity = iota
	Warning
	Failure
)
