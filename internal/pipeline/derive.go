package pipeline

import (
	"context"

	"kfeed/internal/reshape"
	"kfeed/internal/serde"
	"kfeed/internal/serde/avro"
	"kfeed/internal/serde/schema"
	"kfeed/internal/source"
)

// deriveSchema is the one place where Parquet files give the values an Avro schema.
func (r *run) deriveSchema(ctx context.Context) error {
	value := &r.plan.Schemas.Value
	if value.Deriving == serde.NotDerived {
		return nil
	}
	survey, err := unlessInterrupted(ctx, r.reader.(source.Surveyor).Survey)
	if err != nil || survey.Columns.IsZero() {
		return err
	}
	if !r.plan.Extract.PathFields && !r.plan.Extract.ParquetPathFields {
		survey.PathFields = nil
	}
	text := survey.Columns.AvroSchema(survey.PathFields)
	value.Derived = &serde.Derived{Source: schema.Source{Name: "the schema of the Parquet columns", Text: text}, ConflictIn: survey.Columns.ConflictIn}
	return nil
}

// reshapeSchema edits a schema that came with the input as its values are edited.
func (r *run) reshapeSchema(context.Context) error {
	value := &r.plan.Schemas.Value
	switch {
	case !r.plan.Reshape.EditsValues():
	case value.Derived != nil:
		derived := value.Derived
		if derived.Source.Text, derived.Unfit = r.plan.Reshape.AvroSchema(derived.Source.Text); derived.Unfit != nil {
			derived.Unfit = derived.Unfit.At(derived.Source.Name)
		}
	case value.Encoded:
		name := "the schema of " + value.Source.Name
		text, err := r.plan.Reshape.AvroSchema(value.Source.Text)
		if err != nil {
			return err.At(name)
		}
		datumSchema := r.plan.Reshape.DatumSchema(value.Source.Text)
		r.plan.Reshape.NewRespeller = func() reshape.Respeller { return avro.NewRespeller(datumSchema) }
		value.Source, value.Encoded = &schema.Source{Name: name + ", reshaped", Text: text}, false
	}
	return nil
}
