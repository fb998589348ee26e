package pipeline

import (
	"kfeed/internal/dryrun"
	"kfeed/internal/infer"
	"kfeed/internal/problem"
	"kfeed/internal/produce"
	"kfeed/internal/record"
)

// An inferringSink is a dry run that shows each record to an inferrer.
type inferringSink struct {
	*dryrun.Plan
	inferrer *infer.Inferrer
	fail     func(*problem.Error)
}

func (s inferringSink) Append(chunk *record.Chunk) {
	if err := s.inferrer.Add(chunk); err != nil {
		s.fail(err)
	}
	s.Plan.Append(chunk)
}

func (r *run) startInferrer() error {
	dry, err := dryrun.Start(produce.Config{}, listener{r}.Settle)
	r.sink = inferringSink{dry, infer.New(*r.plan.Infer), r.stopper.fail}
	r.topics.sink = r.sink
	return err
}

// inferrer returns nil unless the run infers a schema, and has read its whole input.
func (r *run) inferrer() *infer.Inferrer {
	if sink, ok := r.sink.(inferringSink); ok && r.stopper.state().Exhausted {
		return sink.inferrer
	}
	return nil
}
