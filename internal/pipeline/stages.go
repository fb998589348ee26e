package pipeline

import "kfeed/internal/extract"

// newStage returns all that is done to a chunk before its turn matters, for one
// goroutine.
func (r *run) newStage() stage {
	return extract.New(r.Extract).Extract
}
