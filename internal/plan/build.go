package plan

import (
	"errors"

	"kfeed/internal/config"
	"kfeed/internal/input"
)

// A draft is a plan that the flags are still filling in, and all that is wrong with them.
type draft struct {
	plan     Plan
	problems []error

	source sourceRow
	paths  []string
	input  input.Options
}

func (d *draft) err() error { return errors.Join(d.problems...) }

// Build reports every problem with the flags and arguments at once. Even then the
// plan has its Outputs and its Window, so that a summary can be written.
func (f *Flags) Build(cfg *config.Config, args []string) (Plan, error) {
	d := f.draft(cfg, args)
	return d.plan, d.err()
}

// draft takes its steps in the order of the stages. Each may read what those before it set.
func (f *Flags) draft(cfg *config.Config, args []string) *draft {
	d := &draft{plan: Plan{Config: cfg}}
	d.report(f.takeArguments(d, args))
	d.source = f.pickSource(d)
	d.plan.InParts, d.plan.GeneratesKeys = d.source.kind&ordered == 0, f.generatesKeys
	f.checkRows(d)
	f.planDestination(d)
	f.planInput(d)
	f.planParts(d)
	f.planIntercept(d)
	f.planReshaping(d)
	f.checkComputedKey(d)
	f.planSerializers(d)
	f.planPartitions(d)
	f.planDecoding(d)
	f.planPolicy(d)
	f.planTransactions(d)
	f.planOutputs(d, args)
	f.planWatching(d)
	f.planVerify(d)
	f.planInfer(d)
	d.plan.Source = d.source.build(d)
	return d
}
