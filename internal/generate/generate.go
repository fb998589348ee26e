// Package generate makes JSON values that fit a schema. A value depends only on the
// schema, a seed and its number: no clock, float or map order has a say in it.
package generate

import (
	"encoding/hex"
	"fmt"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// Version must rise with any change to what is generated, the word lists included.
// A job that was started under another version is refused.
const Version = 2

const (
	// probes is how many values must be found before a schema counts as satisfiable.
	probes = 8
	// A value whose JSON is this many times smaller than the limit is not encoded to measure it.
	safeGrowth = 16
	// maxEncoded keeps a value within Kafka's usual limit. It is no setting, since a
	// job's records must not change with its settings.
	maxEncoded = 1_000_000
)

// Values makes the values of one schema. It belongs to one goroutine.
type Values struct {
	root    *node
	writer  writer
	encoder schema.Encoder
	encoded []byte
	// spares are known to fit, and stand in for the rare value that is not found.
	spares      [][]byte
	repeats     int64
	fingerprint string
}

// New returns the values of a schema, or says what in it stands in the way.
func New(codec schema.Codec) (*Values, *problem.Error) {
	g := newGraph()
	v := &Values{root: g.compile(codec.Describe()), encoder: codec.NewEncoder()}
	if v.root.height == endless {
		return nil, problem.New(problem.Schema, "%s", v.root.explain())
	}
	v.writer.maxSize = 2 * maxEncoded
	for i := range int64(probes) {
		text, ok := v.find(nil, newRandom(0, probeStream, i), request{number: i + 1}, true)
		if !ok {
			return nil, problem.New(problem.Schema, "%s", v.writer.obstacle)
		}
		v.spares = append(v.spares, text)
	}
	v.fingerprint = hex.EncodeToString(g.digest.Sum(nil)[:8])
	return v, nil
}

// Example returns one value of a schema, as JSON on one line. As far as the schema
// allows, it has every field, no null, and one item in each array and map.
func Example(codec schema.Codec) ([]byte, *problem.Error) {
	v, err := New(codec)
	if err != nil {
		return nil, err.At("cannot make an example")
	}
	return v.append(nil, newRandom(1, valueStream, 0), request{number: 1, complete: true}), nil
}

// Fingerprint differs between schemas whose fields, types or bounds differ.
func (v *Values) Fingerprint() string { return v.fingerprint }

// Append adds value i, from 0, to dst.
func (v *Values) Append(dst []byte, seed, i int64) []byte {
	return v.append(dst, newRandom(seed, valueStream, i), request{number: i + 1})
}

func (v *Values) append(dst []byte, r random, wanted request) []byte {
	if out, ok := v.find(dst, r, wanted, false); ok {
		return out
	}
	v.repeats++
	return append(dst, pick(&r, v.spares)...)
}

// Repeats counts the values that were not found, for which an earlier one stood in.
func (v *Values) Repeats() int64 { return v.repeats }

// Obstacle says what stood in the way of the last such value, until the next is made.
func (v *Values) Obstacle() string { return v.writer.obstacle }

// find tries for a usual value, and then for ever smaller ones.
func (v *Values) find(dst []byte, r random, wanted request, alwaysEncodes bool) (_ []byte, ok bool) {
	w := &v.writer
	w.random = r
	for _, room := range [...]int{usualSize, usualSize, 0, 0} {
		if !w.write(dst, v.root, wanted, room) {
			continue
		}
		if text := w.out[len(dst):]; !alwaysEncodes && len(text) <= maxEncoded/safeGrowth || v.fits(text) {
			return w.out, true
		}
	}
	return dst, false
}

func (v *Values) fits(text []byte) bool {
	var err *problem.Error
	switch v.encoded, err = v.encoder.Append(v.encoded[:0], text, schema.Literal); {
	case err != nil:
		return v.writer.fail(err.Message)
	case len(v.encoded) > maxEncoded:
		return v.writer.fail(fmt.Sprintf("its smallest values take about %d bytes, and a record has room for %d", len(v.encoded), maxEncoded))
	}
	return true
}
