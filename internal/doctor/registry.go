package doctor

import (
	"context"

	"kfeed/internal/config"
	"kfeed/internal/problem"
	"kfeed/internal/registry"
)

// checkRegistry only reads. It asks about one subject rather than for the list,
// which may be long, or forbidden.
func checkRegistry(ctx context.Context, client *registry.Client, cfg *config.Config, topic string) []Check {
	r := &cfg.Registry
	subject := registry.ByTopic.Subject(topic, "value", "")
	if topic == "" {
		subject = "kfeed-doctor"
	}
	exists, err := client.HasSubject(ctx, subject)
	reached := passed(Registry, "%s answers", Few(r.URLs, len(r.URLs)))
	login := passed(Login, "the credentials are accepted")
	if r.Username == "" && r.Token.Reveal() == "" {
		login = passed(Login, "none is needed")
	}
	switch {
	case err == nil:
	case topic == "" && registry.IsForbidden(err):
		// Some registries forbid whoever has wrong credentials, and others only a subject.
		login = warned(Login, "the registry forbids a look-up: the credentials are wrong, or are only for some subjects").
			withHint("name the topic, to check its subject")
	case registry.IsUnauthorized(err), registry.IsForbidden(err):
		return append([]Check{reached, failed(Login, err)}, skipped(Schema)...)
	default:
		return append([]Check{failed(Registry, err)}, skipped(Login, Schema)...)
	}

	checks := []Check{reached, login}
	if r.SchemaID > 0 {
		if _, err := client.ByID(ctx, r.SchemaID); err != nil {
			return append(checks, failed(Schema, err))
		}
		return append(checks, passed(Schema, "schema %d exists", r.SchemaID))
	}
	if topic == "" {
		return checks
	}
	checks = append(checks, subjectCheck(r, r.ValueStrategy, subject, exists, cfg.ValueFormat.HasSchema()))
	if cfg.KeyFormat.HasSchema() {
		subject = registry.ByTopic.Subject(topic, "key", "")
		if exists, err = client.HasSubject(ctx, subject); err != nil {
			return append(checks, failed(Schema, err))
		}
		checks = append(checks, subjectCheck(r, r.KeyStrategy, subject, exists, true))
	}
	return checks
}

// subjectCheck fails a missing subject only if the settings need it and cannot create it.
func subjectCheck(r *config.RegistrySettings, strategy registry.Strategy, subject string, exists, needed bool) Check {
	switch {
	case strategy != registry.ByTopic:
		return Check{Name: Schema, Status: NotChecked, Message: "the subject is named after the record, not the topic alone"}
	case exists:
		return passed(Schema, "subject %q exists", subject)
	case needed && (r.UseLatest.Value || r.AutoRegister.Set && !r.AutoRegister.Value):
		return failed(Schema, problem.New(problem.Schema, "the registry has no subject %q, and the settings forbid registering it", subject).
			WithHint("register the schema, or leave out %s and %s", config.UseLatest, config.AutoRegister))
	default:
		return warned(Schema, "the registry has no subject %q", subject).withHint("produce registers it when given a schema file")
	}
}
