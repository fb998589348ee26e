package pipeline

import "kfeed/internal/serde/schema"

// takeInputSchema gives values the schema of the container files that they come
// from. A pipe's header may never arrive, so a signal ends the wait.
func (r *run) takeInputSchema() error {
	if !r.Schemas.Value.Encoded {
		return nil
	}
	var source *schema.Source
	done := make(chan error, 1)
	go func() {
		var err error
		source, err = r.reader.KeepDatums()
		done <- err
	}()
	select {
	case err := <-done:
		r.Schemas.Value.Source = source
		return err
	case <-r.interrupted.Done():
		return r.interrupted.Err()
	}
}
