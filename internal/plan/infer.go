package plan

import (
	"cmp"
	"slices"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/infer"
	"kfeed/internal/report"
	"kfeed/internal/serde"
)

// inferredTopic stands where a run needs a topic's name. No user sees it.
const inferredTopic = "inferred"

// groupsThatShapeValues are the headings all of whose flags schema infer takes.
var groupsThatShapeValues = []string{"Input", "CSV and TSV", "Reshaping"}

// shapesValues reports whether a row decides which values a run has, or what they hold.
// Keys are among those, since expressions read them and a tombstone needs one.
func (f *Flags) shapesValues(g *group, r *row) bool {
	return r.in == Infer || slices.Contains(groupsThatShapeValues, g.title) || r.setting == "max-request-size" || r.setting == "buffer-memory" ||
		slices.Contains([]binding{
			&f.pathFields, &f.key, &f.keySeparator, &f.keyField, &f.keyFormat, &f.valueField, &f.nullMarker, &f.nullEmpty,
			&f.timestampField, &f.timeFormat, &f.timezone, &f.filter, &f.skip, &f.limit, &f.onError, &f.maxErrors,
		}, r.to)
}

// loadForInfer reads no server's address or credentials, and has values read as they are for Avro.
func (f *Flags) loadForInfer() (*config.Config, error) {
	_ = f.settings.Set("value-format", serde.Avro.String()) // it is one of the setting's choices
	return config.LoadForSandbox(f.settings)
}

// planInfer turns the plan of a load into that of its schema: a dry run with no cluster and no serializers.
func (f *Flags) planInfer(d *draft) {
	if f.command != Infer {
		return
	}
	p := &d.plan
	d.refuseFlags(!infer.IsRecordName(f.recordName.value), "'"+f.recordName.value+"' cannot name an Avro record",
		"write it as Order or com.example.Order: letters, digits and _, with no digit first", &f.recordName)
	p.Infer = &infer.Options{
		Name: f.recordName.value, NameIsChosen: f.recordName.given(), Reading: p.Schemas.Value.Options,
		ValueField: f.valueField.value, Edits: p.Reshape.Edits,
	}
	if !f.recordName.given() {
		p.Infer.Name = infer.NameAfter(cmp.Or(d.paths...))
	}
	for _, typed := range d.input.CSV.Types {
		p.Infer.TypedColumns = append(p.Infer.TypedColumns, typed.Column())
	}
	for _, times := range d.input.CSV.Times {
		p.Infer.TimeColumns = append(p.Infer.TimeColumns, times.Column)
	}
	p.Offline, p.Create, p.Transactions = true, &cluster.NewTopic{Partitions: 1}, nil
	p.Serde, p.Schemas, p.Report = serde.Options{}, serde.SchemaOptions{}, report.Options{Style: report.None}
}
