package plan

import "slices"

// CheckJobs reports every problem with the flags of kfeed jobs at once.
func (f *Flags) CheckJobs() error {
	d := &draft{}
	f.refuseWriting(d, "jobs")
	return d.err()
}

// refuseWriting refuses the settings of a producer to a command that only reads.
func (f *Flags) refuseWriting(d *draft, command string) {
	for _, r := range f.rows {
		d.refuseFlags(f.idleInReading(r), "cannot act: "+command+" writes no records", "leave it out", r.to)
	}
}

// idleInReading reports whether the command only reads, and the row only concerns writing.
func (f *Flags) idleInReading(r *row) bool {
	encodes := slices.Contains([]binding{&f.keyFormat, &f.valueFormat, &f.keySchema.strategy, &f.valueSchema.strategy}, r.to)
	return (f.command == Peek || f.command == Jobs) && r.setting != "" && (r.verify == idle || encodes)
}
