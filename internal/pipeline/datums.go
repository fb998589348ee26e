package pipeline

// takeInputSchema gives values the schema of the container files that they come
// from. A pipe's header may never arrive, so a signal ends the wait.
func (r *run) takeInputSchema() error {
	if !r.Schemas.Value.Encoded {
		return nil
	}
	var err error
	r.Schemas.Value.Source, err = unlessInterrupted(r.interrupted, r.reader.KeepDatums)
	return err
}
