package serde

import (
	"context"
	"math"
	"sync"

	"kfeed/internal/problem"
	"kfeed/internal/registry"
	"kfeed/internal/serde/schema"
)

// maxKeptSchemas bounds those that are kept for decoding. Others are fetched again.
const maxKeptSchemas = 1000

// A Schema is one that keys or values can be decoded under. All goroutines share it.
type Schema struct {
	name    string
	format  Format
	codec   schema.Codec
	framing Framing
	// indexes name the Protobuf message of a bare encoding.
	indexes []int
}

// SchemaOf returns the schema that the run writes a part of a topic's records under,
// even if it is bare or not registered, or nil if it has none.
func (s *Schemas) SchemaOf(part Part, topic string) *Schema {
	if len(s.resolvers()) == 0 {
		return nil
	}
	b := s.forTopic(topic).parts[part]
	if b == nil {
		return nil
	}
	format := s.options.Value.Format
	if part == Key {
		format = s.options.Key.Format
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.decodable == nil {
		b.decodable = &Schema{name: "the " + string(part) + "'s schema", format: format, codec: b.codec, framing: s.options.Framing, indexes: b.codec.Indexes()}
	}
	return b.decodable
}

// A Catalog keeps the schemas of a registry by their IDs. All goroutines share it.
type Catalog struct {
	ctx    context.Context
	client *registry.Client

	mu   sync.Mutex
	byID map[int]lookup
	// failure spares every later ID the wait for a registry that is gone.
	failure *problem.Error
}

type lookup struct {
	schema *Schema
	err    *problem.Error
}

// NewCatalog takes a client that nothing else uses, or nil for a catalog that is empty.
// The context bounds its questions.
func NewCatalog(ctx context.Context, client *registry.Client) *Catalog {
	return &Catalog{ctx: ctx, client: client, byID: map[int]lookup{}}
}

// ByID returns a schema with its references. Its problems are as a Decoder's.
func (c *Catalog) ByID(id int) (*Schema, *problem.Error) {
	if c.client == nil || id < 1 || id > math.MaxInt32 {
		return nil, schema.BadValue("no schema is known by the ID %d", id)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.byID[id]; ok {
		return known.schema, known.err
	}
	if c.failure != nil {
		return nil, c.failure
	}
	s, err := c.fetch(id)
	if err != nil && err.Kind != problem.Schema {
		c.failure = err
		return nil, err
	} else if err != nil {
		err = schema.BadValue("%s", err.Message).WithCause(err.Cause)
	}
	remember(c.byID, id, lookup{s, err})
	return s, err
}

func (c *Catalog) fetch(id int) (*Schema, *problem.Error) {
	found, err := c.client.ByID(c.ctx, id)
	if err != nil {
		return nil, err
	}
	format := FormatOf(found.Type)
	codec, err := languages[format].compile(found.Source, schema.Options{})
	if err != nil {
		return nil, problem.New(problem.Schema, "%w", err)
	}
	return &Schema{name: found.Name, format: format, codec: codec}, nil
}

// remember makes room by forgetting an entry at random.
func remember[K comparable, V any](kept map[K]V, key K, value V) {
	for other := range kept {
		if len(kept) < maxKeptSchemas {
			break
		}
		delete(kept, other)
	}
	kept[key] = value
}
