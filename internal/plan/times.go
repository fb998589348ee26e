package plan

import (
	"slices"

	"kfeed/internal/extract"
	"kfeed/internal/input"
	"kfeed/internal/record"
	"kfeed/internal/serde"
	"kfeed/internal/timestamp"
)

func (f *Flags) planTimes(d *draft) {
	parts, earlier := &d.plan.Extract, len(d.problems)
	parts.Times.Format = parsed(d, &f.timeFormat, timestamp.ParseFormat, "give unix, unix-ms, unix-us, unix-ns, or a pattern such as '%d/%m/%Y %H:%M:%S'")
	parts.Times.Zone = parsed(d, &f.timezone, timestamp.ParseZone, "give UTC, local, an offset such as +01:00, or a name such as Europe/Berlin")
	switch readable := len(d.problems) == earlier; {
	case f.stampsNow():
		parts.Timestamp = new(record.NoTimestamp)
	case f.timestamp.given() && readable:
		millis, err := extract.ParseTimestamp(f.timestamp.value, parts.Times)
		if parts.Timestamp = &millis; err != nil {
			d.refuseFlags(true, "'"+f.timestamp.value+"' "+err.Message, err.Hint, &f.timestamp)
		}
	}
	d.refuseFlags(f.readsTimes(d) && parts.Times.Format.Zoned(), "cannot act: times in --time-format '"+f.timeFormat.value+"' need no zone", "leave it out", &f.timezone)
}

func (f *Flags) needsTimes(d *draft, self *flag) {
	d.refuseFlags(!f.readsTimes(d), "cannot act: no time is read", "add --timestamp-field, or leave it out", self)
}

func (f *Flags) readsTimes(d *draft) bool {
	formats := []serde.Format{d.plan.Config.KeyFormat, d.plan.Config.ValueFormat}
	inSchemas := slices.Contains(formats, serde.Avro) || slices.Contains(formats, serde.Protobuf)
	return inSchemas || f.timestampField.given() || namesATime(&f.since) || namesATime(&f.until) ||
		f.timestamp.given() && !f.stampsNow() || d.reads(input.Envelope) && (!f.stampsNow() || f.pace.given())
}

// unlessPaced is a rule that does not hold where --pace reads one time, and another is sent.
func (f *Flags) unlessPaced(check rule) rule {
	return func(d *draft, self *flag) {
		if !f.pace.given() {
			check(d, self)
		}
	}
}

func (f *Flags) stampsNow() bool { return says(f.timestamp.value, "now") }
