package pipeline

import (
	"context"

	"kfeed/internal/serde"
	"kfeed/internal/serde/schema"
	"kfeed/internal/source"
)

// deriveSchema is the one place where Parquet files give the values an Avro schema.
// Whatever changes the values' fields must change its text alike.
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
	value.Derived = &serde.Derived{Source: schema.Source{Name: "the schema of the Parquet columns", Text: text}, Conflict: survey.Columns.Conflict()}
	return nil
}
