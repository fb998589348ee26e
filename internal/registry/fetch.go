package registry

import (
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/sr"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

const (
	// Latest stands for a subject's newest version.
	Latest = -1
	// maxReferences bounds the schemas that one refers to, directly or not.
	maxReferences = 1000
)

// A Type is a schema language.
type Type = sr.SchemaType

// The languages.
const (
	Avro       = sr.TypeAvro
	Protobuf   = sr.TypeProtobuf
	JSONSchema = sr.TypeJSON
)

// A Schema is one that the registry holds, with all its references.
type Schema struct {
	schema.Source
	ID   int
	Type Type
}

// ByID fetches a schema.
func (c *Client) ByID(ctx context.Context, id int) (Schema, *problem.Error) {
	name := fmt.Sprintf("schema %d", id)
	found, err := ask(ctx, c, func(ctx context.Context, node *sr.Client) (sr.Schema, error) { return node.SchemaByID(ctx, id) })
	switch {
	case isMissing(err):
		return Schema{}, problem.New(problem.Schema, "the registry has no %s: %s", name, reason(err))
	case err != nil:
		return Schema{}, c.explain(err, "read "+name)
	}
	return c.complete(ctx, name, id, found)
}

// ByVersion fetches a version of a subject.
func (c *Client) ByVersion(ctx context.Context, subject string, version int) (Schema, *problem.Error) {
	found, err := c.version(ctx, subject, version)
	if err != nil {
		return Schema{}, err
	}
	return c.complete(ctx, versionName(subject, found.Version), found.ID, found.Schema)
}

// HasSubject reports whether a subject has a version.
func (c *Client) HasSubject(ctx context.Context, subject string) (bool, *problem.Error) {
	versions, err := ask(ctx, c, func(ctx context.Context, node *sr.Client) ([]int, error) { return node.SubjectVersions(ctx, subject) })
	if err != nil && !isMissing(err) {
		return false, c.explain(err, "read "+versionName(subject, Latest))
	}
	return len(versions) > 0, nil
}

func versionName(subject string, version int) string {
	if version == Latest {
		return fmt.Sprintf("subject %q", subject)
	}
	return fmt.Sprintf("version %d of subject %q", version, subject)
}

func (c *Client) version(ctx context.Context, subject string, version int) (sr.SubjectSchema, *problem.Error) {
	found, err := ask(ctx, c, func(ctx context.Context, node *sr.Client) (sr.SubjectSchema, error) {
		return node.SchemaByVersion(ctx, subject, version)
	})
	switch {
	case isMissing(err):
		return found, problem.New(problem.Schema, "the registry has no %s: %s", versionName(subject, version), reason(err))
	case err != nil:
		return found, c.explain(err, "read "+versionName(subject, version))
	case found.ID < 1:
		return found, c.explain(errNoID, "")
	}
	return found, nil
}

func (c *Client) complete(ctx context.Context, name string, id int, root sr.Schema) (Schema, *problem.Error) {
	w := walk{client: c, seen: map[sr.SchemaReference]bool{}}
	if err := w.follow(ctx, root.References); err != nil {
		return Schema{}, err.At("the references of " + name)
	}
	return Schema{schema.Source{Name: name, Text: root.Schema, References: w.sources}, id, root.Type}, nil
}

// A walk collects references, each after those that it needs.
type walk struct {
	client  *Client
	seen    map[sr.SchemaReference]bool
	path    []sr.SubjectVersion
	sources []schema.Source
}

func (w *walk) follow(ctx context.Context, references []sr.SchemaReference) *problem.Error {
	for _, reference := range references {
		step := sr.SubjectVersion{Subject: reference.Subject, Version: reference.Version}
		switch {
		case slices.Contains(w.path, step):
			return problem.New(problem.Schema, "they form a cycle through %s", versionName(step.Subject, step.Version))
		case w.seen[reference]:
			continue
		case len(w.seen) == maxReferences:
			return problem.New(problem.Schema, "there are more than %d", maxReferences)
		}
		w.seen[reference] = true
		found, err := w.client.version(ctx, step.Subject, step.Version)
		if err != nil {
			return err
		}
		w.path = append(w.path, step)
		if err := w.follow(ctx, found.References); err != nil {
			return err
		}
		w.path = w.path[:len(w.path)-1]
		// As in Confluent's client, the first schema to take a name keeps it.
		if !slices.ContainsFunc(w.sources, func(s schema.Source) bool { return s.Name == reference.Name }) {
			w.sources = append(w.sources, schema.Source{Name: reference.Name, Text: found.Schema.Schema})
		}
	}
	return nil
}
