package serde

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// headerSize is that of Confluent's framing: a zero and the schema's ID.
const headerSize = 5

// IsFramed reports whether data starts as Confluent's framing does. Other bytes may
// too, such as a big-endian number, so only decoding can tell for certain.
func IsFramed(data []byte) bool { return len(data) >= headerSize && data[0] == 0 }

// SchemaID returns the ID in data, which IsFramed.
func SchemaID(data []byte) int { return int(binary.BigEndian.Uint32(data[1:])) }

// Decoded describes a key or value that was turned into JSON.
type Decoded struct {
	// ID is 0 for a bare encoding, and for a schema that a dry run has not registered.
	ID     int
	Format Format
	// Loss, unless nil, says what the bytes hold and the JSON does not.
	Loss *problem.Error

	body *bodyDecoder
}

// A bodyDecoder decodes what follows the framing, under one schema.
type bodyDecoder struct {
	schema.Decoder
	codec schema.Codec
	// encoder is made when it is first needed.
	encoder schema.Encoder
}

// IsWord reports whether the JSON string that was decoded is encoded the same from its bare
// text, which the schema gives a type. Under ["long","string"], 12 would be a number.
func (d Decoded) IsWord(quoted []byte) bool {
	if text, err := jsontext.AppendUnquote(nil, quoted); err != nil || !isWord(text) {
		return false
	}
	if d.Format == Protobuf { // whose encoder may be for another message of the file
		return true
	}
	if d.body.encoder == nil {
		d.body.encoder = d.body.codec.NewEncoder()
	}
	// What the schema refuses is refused either way.
	asString, _ := d.body.encoder.Append(nil, quoted, schema.Literal)
	asWord, _ := d.body.encoder.Append(nil, quoted, schema.CellsWithNulls)
	return bytes.Equal(asString, asWord)
}

// A Decoder turns keys and values into the JSON that their formats take. It belongs to
// one goroutine. Its problems are of the kind Input if the bytes are at fault, or name
// no usable schema. Any other kind is a failure of the registry, which ends a run.
type Decoder struct {
	catalog *Catalog
	check   schema.Check
	byID    map[int]*Schema
	bodies  map[*Schema]*bodyDecoder
}

// NewDecoder returns a decoder that looks IDs up in c.
func (c *Catalog) NewDecoder(check schema.Check) *Decoder {
	return &Decoder{catalog: c, check: check, byID: map[int]*Schema{}, bodies: map[*Schema]*bodyDecoder{}}
}

// Append adds the JSON of framed data to dst, on one line.
func (d *Decoder) Append(dst, data []byte) ([]byte, Decoded, *problem.Error) {
	if !IsFramed(data) {
		return dst, Decoded{}, errNotFramed
	}
	id := SchemaID(data)
	s := d.byID[id]
	if s == nil {
		var err *problem.Error
		if s, err = d.catalog.ByID(id); err != nil {
			return dst, Decoded{ID: id}, err
		}
		remember(d.byID, id, s)
	}
	return d.AppendUnder(dst, data, s)
}

var errNotFramed = schema.BadValue("it does not start with a zero byte and a schema's ID")

// AppendUnder is Append for data that is known to be written under s, whatever ID it has.
func (d *Decoder) AppendUnder(dst, data []byte, s *Schema) ([]byte, Decoded, *problem.Error) {
	decoded := Decoded{Format: s.format}
	indexes := s.indexes
	if s.framing == Confluent {
		if !IsFramed(data) {
			return dst, decoded, errNotFramed
		}
		decoded.ID, data = SchemaID(data), data[headerSize:]
		if s.format == Protobuf {
			var err error
			if indexes, data, err = cutIndexes(data); err != nil {
				return dst, decoded, s.refuse(schema.BadValue("%w", err))
			}
		}
	}
	body := d.bodies[s]
	if body == nil {
		body = &bodyDecoder{Decoder: s.codec.NewDecoder(d.check), codec: s.codec}
		remember(d.bodies, s, body)
	}
	out, loss, err := body.Append(dst, data, indexes)
	if err != nil {
		return dst, decoded, s.refuse(err)
	}
	decoded.Loss, decoded.body = loss, body
	return out, decoded, nil
}

func (s *Schema) refuse(err *problem.Error) *problem.Error {
	return err.At(fmt.Sprintf("as %s under %s", s.format, s.name))
}

// maxIndexes is how deep a message may be declared within others.
const maxIndexes = 100

var (
	firstMessage  = []int{0}
	errBadIndexes = errors.New("its message indexes are damaged")
)

// cutIndexes reads the path to a Protobuf message. sr's reader would allocate for any count.
func cutIndexes(data []byte) (indexes []int, rest []byte, _ error) {
	count, size := binary.Varint(data)
	if size <= 0 || count < 0 || count > maxIndexes {
		return nil, nil, errBadIndexes
	}
	if data = data[size:]; count == 0 {
		return firstMessage, data, nil
	}
	for range count {
		index, size := binary.Varint(data)
		if size <= 0 {
			return nil, nil, errBadIndexes
		}
		indexes, data = append(indexes, int(index)), data[size:]
	}
	return indexes, data, nil
}
