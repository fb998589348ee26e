package serde

import (
	"cmp"
	"context"
	"strings"

	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/registry"
	"kfeed/internal/serde/schema"
)

// A binding is a compiled schema, and the ID that it has or will have.
type binding struct {
	codec schema.Codec
	id    int
	// plan, until it is carried out, is what it takes to get the ID.
	plan *registry.Plan
	// subject is empty for a schema that was chosen by ID.
	subject string
	// decodable is made when it is first asked for.
	decodable *Schema
}

// A resolver finds the schemas of one part.
type resolver struct {
	*Selection
	part    Part
	schemas *Schemas
	// own is Source, compiled.
	own       schema.Codec
	bySubject map[string]*binding
}

func (r *resolver) used() bool { return r.Format.HasSchema() }

// followsTopic reports whether each topic has a subject of its own.
func (r *resolver) followsTopic() bool {
	return r.schemas.options.needsRegistry(r.Selection) && r.NamedByTopic()
}

// compileOwn checks all that needs no registry.
func (r *resolver) compileOwn() (err *problem.Error) {
	if r.Source != nil {
		if r.own, err = r.compile(*r.Source); err != nil {
			return err
		}
	}
	if !r.schemas.options.needsRegistry(r.Selection) {
		return nil
	}
	if r.ID == 0 && r.Subject == "" && r.Strategy != registry.ByTopic && r.recordName() == "" {
		return problem.New(problem.Usage, "the subject strategy %s needs the name of the %s's record", r.Strategy, r.part).
			WithHint("give --%[1]s-subject in place of the strategy, or a --%[1]s-schema that has a name (in JSON Schema, a title)", r.part)
	}
	if r.schemas.Registry == nil {
		return problem.New(problem.Usage, "the %s format %s needs a registry", r.part, r.Format).
			WithHint("give --registry URL; or --%s-schema FILE and --framing none, for the bare encoding", r.part)
	}
	return nil
}

func (r *resolver) compile(source schema.Source) (schema.Codec, *problem.Error) {
	options := r.Options
	if r.Derived != nil {
		options.Origin = r.Derived.Source.Text
	}
	codec, err := languages[r.Format].compile(source, options)
	if err == nil && r.Fixed != nil {
		if _, err = r.newEncoder(codec, nil).Encode(&record.Chunk{}, r.Fixed, schema.Literal); err != nil {
			err = problem.New(problem.Usage, "%w", err).WithHint("%s", err.Hint).At("--" + string(r.part))
		}
	}
	if err == nil && r.Fit != nil {
		err = r.Fit(codec)
	}
	return codec, err
}

func (r *resolver) recordName() string {
	if r.own != nil {
		return r.own.RecordName()
	}
	return strings.TrimPrefix(r.Options.Message, ".")
}

// find returns a topic's binding, and registers nothing.
func (r *resolver) find(ctx context.Context, topic string) (b *binding, err *problem.Error) {
	var subject string
	if r.ID == 0 {
		subject = cmp.Or(r.Subject, r.Strategy.Subject(topic, string(r.part), r.recordName()))
	}
	if known := r.bySubject[subject]; known != nil {
		return known, nil
	}
	switch options, pinned := &r.schemas.options, r.pinned(subject); {
	case r.Derived != nil && r.Deriving >= DerivedForNewSubject:
		b, err = r.findDerived(ctx, subject)
	case r.Source == nil || pinned != 0:
		b, err = r.fetch(ctx, subject, cmp.Or(pinned, r.ID))
	case options.Framing == Bare:
		b = &binding{codec: r.own}
	default:
		b = &binding{codec: r.own}
		b.plan, err = r.schemas.Registry.Plan(ctx, subject, languages[r.Format].kind, *r.Source, options.Permission)
	}
	if err != nil {
		return nil, err
	}
	b.subject, r.bySubject[subject] = subject, b
	return b, nil
}

func (r *resolver) pinned(subject string) int {
	switch history := r.schemas.History; {
	case history == nil:
	case r.part == Key:
		return history.PinnedKeySchema(subject)
	case !r.Chosen() && r.NamedByTopic():
		return history.PinnedValueSchema()
	}
	return 0
}

func (r *resolver) tellHistory(topic string, b *binding) {
	switch history := r.schemas.History; {
	case history == nil || b.id == 0:
	case r.part == Key:
		history.UseKeySchema(b.subject, b.id)
	default:
		history.UseValueSchema(topic, b.id)
	}
}

func (r *resolver) fetch(ctx context.Context, subject string, id int) (_ *binding, err *problem.Error) {
	var found registry.Schema
	if id != 0 {
		found, err = r.schemas.Registry.ByID(ctx, id)
	} else {
		found, err = r.schemas.Registry.ByVersion(ctx, subject, cmp.Or(r.Version, registry.Latest))
	}
	if err != nil {
		switch {
		case err.Kind == problem.Schema && id != r.ID && r.part == Value:
			err = err.WithHint("the job generates its values for that ID: restore the schema, or use the registry that has it")
		case err.Kind == problem.Schema && id != r.ID:
			err = err.WithHint("the job has written its keys under that ID, and another would move them: restore the schema, or use the registry that has it")
		case err.Kind == problem.Schema && err.Hint == "":
			err = err.WithHint("give the schema with --%[1]s-schema FILE, or name another with --%[1]s-subject or --%[1]s-schema-id", r.part)
		}
		return nil, err
	}
	if format := FormatOf(found.Type); format != r.Format {
		return nil, problem.New(problem.Schema, "%s is %s, and the %s format is %s", found.Name, format, r.part, r.Format).
			WithHint("give --%s-format %s, or choose another schema", r.part, format)
	}
	codec, err := r.compile(found.Source)
	return &binding{codec: codec, id: found.ID}, err
}

// register gives a binding its ID. In a dry run, a new schema's stays 0.
func (r *resolver) register(ctx context.Context, b *binding) *problem.Error {
	if b.plan == nil {
		return nil
	}
	if s := r.schemas; s.DryRun {
		for _, missing := range b.plan.Missing() {
			s.Note("would register %s", missing)
		}
		if b.plan.ID() == 0 && r.part == Key {
			s.Note("a key's bytes hold its schema's ID, which is not known yet, so keys will go to other partitions than these")
		}
	} else if err := b.plan.Register(ctx, s.Note); err != nil {
		return err
	}
	b.id, b.plan = b.plan.ID(), nil
	return nil
}
