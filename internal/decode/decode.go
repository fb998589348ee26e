// Package decode gives later stages the JSON of a topic's keys and values that are in
// Confluent's framing, and keeps a schema's ID from reaching another registry's readers.
package decode

import (
	"kfeed/internal/jsonscan"
	"kfeed/internal/problem"
	"kfeed/internal/record"
	"kfeed/internal/serde"
	"kfeed/internal/serde/schema"
)

// A Use says what a run does with the framed keys, or values, that it reads.
type Use struct {
	// Decodes says that their JSON is needed.
	Decodes bool
	// AsText takes the quotes off a string, for what does not read JSON.
	AsText bool
	Sent   Sent
	// Verbatim says that the user has asked for the bytes, whatever they hold.
	Verbatim bool
}

// Sent says what is sent of a key or value.
type Sent uint8

// What may be sent.
const (
	ItsBytes Sent = iota
	ItsJSON       // or a field of that, through any format
	Nothing
)

// Options are shared by all stages of a run. The zero Options do nothing.
type Options struct {
	Key, Value Use
	// Catalog has the source's schemas. It is nil if their registry is not known.
	Catalog *serde.Catalog
	// OwnFlag says that the registry was named by --from-registry.
	OwnFlag bool
	// ForeignIDs says that the destination has a registry, which may not be the source's.
	ForeignIDs bool
	// IgnoreUnknown lets a value be sent without the fields that its own schema lacks.
	IgnoreUnknown bool
}

// Decodes reports whether the options have a use for the source's registry.
func (o *Options) Decodes() bool { return o.Key.Decodes || o.Value.Decodes }

// Acts reports whether a stage has anything to do.
func (o *Options) Acts() bool { return o.Decodes() || o.ForeignIDs }

// A Stage belongs to one goroutine. It has two steps, around those that read JSON.
type Stage struct {
	options Options
	decoder *serde.Decoder
	// losses are those of the chunk at hand, in order.
	losses []loss
}

// A loss is a record whose JSON lacks something, with the bytes that have it.
type loss struct {
	index int
	part  serde.Part
	bytes []byte
	err   *problem.Error
}

// New returns a stage.
func New(options Options) *Stage {
	s := &Stage{options: options}
	if options.Catalog != nil {
		s.decoder = options.Catalog.NewDecoder(schema.CheckFirst)
	}
	return s
}

// isFramed passes over the ID 0, which no registry gives and small numbers start with.
func isFramed(data []byte) bool { return serde.IsFramed(data) && serde.SchemaID(data) != 0 }

// Decode puts their JSON in place of the live records' framed keys and values.
func (s *Stage) Decode(chunk *record.Chunk) {
	if !s.options.Decodes() {
		return
	}
	s.losses = s.losses[:0]
	for i := range chunk.Records {
		var kept record.Framed
		var err *problem.Error
		if r := &chunk.Records[i]; r.Fate == record.Live {
			if kept.Key, err = s.decode(chunk, i, serde.Key, s.options.Key, &r.Key); err == nil {
				kept.Value, err = s.decode(chunk, i, serde.Value, s.options.Value, &r.Value)
			}
			if err != nil {
				r.Reject(err)
			}
		}
		chunk.Framed = append(chunk.Framed, kept)
	}
}

// decode replaces data, and returns the bytes that it had if they are to be sent.
func (s *Stage) decode(chunk *record.Chunk, i int, part serde.Part, use Use, data *[]byte) (kept []byte, _ *problem.Error) {
	framed := *data
	switch {
	case !use.Decodes || !isFramed(framed) || s.decoder == nil && use.Verbatim:
		return nil, nil
	case s.decoder == nil:
		return nil, noRegistry(part, framed)
	}
	start := len(chunk.Scratch)
	out, decoded, err := s.decoder.Append(chunk.Scratch, framed)
	if err != nil {
		return nil, s.explain(part, err)
	}
	chunk.Scratch = out
	if *data = chunk.Since(start); use.AsText && (*data)[0] == '"' {
		start = len(chunk.Scratch)
		chunk.Scratch, _ = jsonscan.AppendUnquoted(chunk.Scratch, *data) // decoders write no half of a pair
		*data = chunk.Since(start)
	}
	if use.Sent == ItsBytes {
		return framed, nil
	}
	if lost := decoded.Loss; lost != nil && use.Sent == ItsJSON && (!s.options.IgnoreUnknown || lost.Hint != schema.UnknownFieldHint) {
		s.losses = append(s.losses, loss{i, part, framed, lost.At("the " + string(part))})
	}
	return nil, nil
}

// Finish follows the filter, so that it refuses only what would be sent. It puts back
// the bytes that were decoded only to be looked at.
func (s *Stage) Finish(chunk *record.Chunk) {
	if !s.options.Acts() {
		return
	}
	if len(chunk.Framed) > 0 {
		chunk.KeepPlain()
	}
	for _, l := range s.losses {
		if r := &chunk.Records[l.index]; r.Fate == record.Live {
			r.Reject(l.err)
			if l.part == serde.Key {
				chunk.Framed[l.index].Key = l.bytes
			} else {
				chunk.Framed[l.index].Value = l.bytes
			}
		}
	}
	for i := range chunk.Records {
		r := &chunk.Records[i]
		if r.Fate != record.Live {
			continue
		}
		r.Key, r.Value = chunk.ReplayAt(i)
		switch {
		case s.isForeign(s.options.Key, r.Key):
			r.Reject(s.foreign(serde.Key, r.Key))
		case s.isForeign(s.options.Value, r.Value):
			r.Reject(s.foreign(serde.Value, r.Value))
		}
	}
}

func (s *Stage) isForeign(use Use, data []byte) bool {
	return s.options.ForeignIDs && use.Sent == ItsBytes && !use.Verbatim && isFramed(data)
}
