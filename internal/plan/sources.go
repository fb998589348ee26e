package plan

import (
	"kfeed/internal/config"
	"kfeed/internal/source"
	"kfeed/internal/source/stream"
)

// A sourceKind is where a run's records come from. In a row it is a set of kinds.
type sourceKind uint8

const (
	files        sourceKind = 1 << iota // or stdin
	oneTombstone                        // one record, for the key of -k
	generated

	// own are the kinds whose records are the user's.
	own = files | oneTombstone
)

func (r *row) actsOn(kind sourceKind) bool { return r.sources == 0 || r.sources&kind != 0 }

// A sourceRow is all that the plan knows of a kind of source.
type sourceRow struct {
	kind sourceKind
	// why and hint refuse a flag that does not act on this kind.
	why, hint string
	// build is called once the rest of the plan is made.
	build func(*draft) source.Source
}

// pickSource is the one place that chooses the kind of source.
func (f *Flags) pickSource(d *draft) sourceRow {
	switch {
	case f.command == Bench && len(d.paths) == 0:
		return sourceRow{generated, " on generated records", "give a FILE", f.generated}
	case f.tombstone.value && f.key.given():
		const why, hint = ": --tombstone with --key sends one record and reads no input", "leave it out; or leave out --key, and each line is a key"
		d.refuseIf(len(d.paths) > 0, "a file cannot be read"+why, hint)
		return sourceRow{oneTombstone, why, hint, f.stream}
	default:
		return sourceRow{files, ": the records come from a file", "leave it out; --limit N takes the file's first N", f.stream}
	}
}

func (f *Flags) stream(d *draft) source.Source {
	files := stream.Files{Paths: d.paths, Input: d.input, ExpectsText: !d.plan.Config.Explicit(config.ValueFormat)}
	if f.complete.value {
		files.LastLine = stream.Complete
	} else if f.growing.value {
		files.LastLine = stream.Growing
	}
	return files
}
