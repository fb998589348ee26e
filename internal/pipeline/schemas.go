package pipeline

import (
	"context"

	"kfeed/internal/cluster"
	"kfeed/internal/config"
	"kfeed/internal/console"
	"kfeed/internal/problem"
	"kfeed/internal/registry"
	"kfeed/internal/serde"
)

// ResolveSchemas completes a job's serializers, and shapes its keys to fit. The
// context also bounds the later questions about topics that records name.
func (j *Job) ResolveSchemas(ctx context.Context, history serde.History) *problem.Error {
	env := serde.Environment{
		Topic: j.Topic, TopicsVary: j.TopicsVary, DryRun: j.DryRun, Note: j.Console.Notef, History: history,
		CheckTopic: func(name string) error { return cluster.CheckTopicName(name, problem.Input) },
	}
	if j.Schemas.NeedsRegistry() && len(j.Config.Registry.URLs) > 0 {
		var err *problem.Error
		if env.Registry, err = NewRegistry(j.Config, j.Console); err != nil {
			return err
		}
		context.AfterFunc(ctx, env.Registry.Close)
	}
	schemas, err := serde.Resolve(ctx, j.Schemas, env)
	if err != nil {
		return err
	}
	j.Serde = schemas.Complete(j.Serde)
	if fields := len(j.Extract.KeyFields); fields > 0 && j.Schemas.Key.Format.HasSchema() {
		j.Extract.KeyIsObject, j.Extract.KeyIsJSON = schemas.ShapeKeys(fields)
	}
	return nil
}

// NewRegistry returns a client for the registry in the settings.
func NewRegistry(cfg *config.Config, out *console.Console) (*registry.Client, *problem.Error) {
	r := &cfg.Registry
	tlsConfig, err := r.TLS.Config()
	if err != nil {
		return nil, err
	}
	return registry.New(registry.Options{
		URLs: r.URLs, Username: r.Username, Password: r.Password.Reveal(), Token: r.Token.Reveal(), TLS: tlsConfig,
		Timeout: cfg.ConnectTimeout, Patient: cfg.Explicit(config.ConnectTimeout), Trace: out.Debugf,
	})
}

// start does all that comes before the first record. Schemas are early, so that
// no topic is created for a run that has none.
func (r *run) start() error {
	if err := r.takeInputSchema(); err != nil {
		return err
	}
	history, err := r.lookAtJob()
	if err != nil {
		return err
	}
	if err := r.ResolveSchemas(r.interrupted, history); err != nil {
		return err
	}
	return r.connect()
}
