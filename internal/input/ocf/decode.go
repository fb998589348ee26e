package ocf

import (
	"encoding/binary"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"kfeed/internal/problem"
)

// maxDepth counts records, arrays, maps and unions.
const maxDepth = 10_000

// A decoder spells the datums of a block. Past the window's limit, it only
// measures a datum. Every value adds to the JSON, so maxJSON also bounds the time
// that a count of empty items can take.
type decoder struct {
	window
	maxJSON int64
	json    []byte
	// droppedJSON counts what an oversize datum had before json.
	droppedJSON int64
	// field is the label of the innermost field being read.
	field string
	// After err, every read gives nothing.
	err, flaw *problem.Error
}

func (d *decoder) datum(root *node) (Datum, error) {
	d.startDatum()
	d.json, d.droppedJSON, d.flaw = d.json[:0], 0, nil
	if d.value(root, 0); d.err != nil {
		return Datum{}, d.err
	}
	if size := max(d.droppedJSON+int64(len(d.json)), d.dropped+int64(len(d.taken()))); size > int64(d.limit) {
		return Datum{Oversize: size}, nil
	}
	return Datum{Binary: d.taken(), JSON: d.json, Flaw: d.flaw}, nil
}

func (d *decoder) value(n *node, depth int) {
	if depth > maxDepth {
		d.fail(problem.New(problem.Input, "the datum is nested more than %d levels deep", maxDepth).WithHint("flatten it, or leave it out of the file"))
		return
	}
	switch n.kind {
	case nullKind:
		d.json = append(d.json, "null"...)
	case booleanKind:
		// The bytes 0 and 1 are the numbers 0 and -1.
		b := d.long()
		if b != 0 && b != -1 {
			d.fail(damaged("a boolean is neither 0 nor 1"))
		}
		d.json = strconv.AppendBool(d.json, b != 0)
	case intKind, longKind:
		d.integer(n)
	case floatKind:
		if b := d.take(4); b != nil {
			d.json = appendFloat(d.json, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), 32)
		}
	case doubleKind:
		if b := d.take(8); b != nil {
			d.json = appendFloat(d.json, math.Float64frombits(binary.LittleEndian.Uint64(b)), 64)
		}
	case bytesKind:
		d.bytes(d.take(d.long()), n.logical)
	case fixedKind:
		d.bytes(d.take(n.size), n.logical)
	case stringKind:
		d.string()
	case enumKind:
		if i := d.index(len(n.labels), "symbol"); d.err == nil {
			d.json = append(d.json, n.labels[i]...)
		}
	case unionKind:
		if i := d.index(len(n.children), "branch"); d.err == nil {
			d.value(n.children[i], depth+1)
		}
	case arrayKind:
		d.items(n, '[', ']', depth+1)
	case mapKind:
		d.items(n, '{', '}', depth+1)
	case recordKind:
		d.record(n, depth+1)
	}
	d.reserve(0)
}

func (d *decoder) record(n *node, depth int) {
	outer := d.field
	d.json = append(d.json, '{')
	for i := 0; i < len(n.children) && d.err == nil; i++ {
		if i > 0 {
			d.json = append(d.json, ',')
		}
		d.field = n.labels[i]
		d.json = append(append(d.json, d.field...), ':')
		if d.reserve(0); d.err == nil {
			d.value(n.children[i], depth)
		}
	}
	d.field, d.json = outer, append(d.json, '}')
}

func (d *decoder) items(n *node, opening, closing byte, depth int) {
	d.json = append(d.json, opening)
	first := true
	for count := d.long(); count != 0; count = d.long() {
		if count < 0 {
			count = -max(count, -math.MaxInt64)
			d.long() // the size of the items
		}
		for d.reserve(count); count > 0 && d.err == nil; count-- {
			if !first {
				d.json = append(d.json, ',')
			}
			first = false
			if n.kind == mapKind {
				d.string()
				d.json = append(d.json, ':')
			}
			d.value(n.children[0], depth)
		}
	}
	d.json = append(d.json, closing)
}

func (d *decoder) integer(n *node) {
	value := d.long()
	switch {
	case n.kind == intKind && int64(int32(value)) != value:
		d.fail(damaged("%d is too large for an int", value))
	case n.logical.clock != nil:
		d.json = n.logical.clock.append(d.json, value)
	default:
		d.json = strconv.AppendInt(d.json, value, 10)
	}
}

func (d *decoder) string() {
	text := d.take(d.long())
	if d.reserve(int64(len(text))); d.err != nil {
		return
	}
	var err error
	if d.json, err = jsontext.AppendQuote(d.json, text); err != nil {
		d.flaw = d.inField(problem.New(problem.Input, "a string is not UTF-8").WithHint("mend the program that wrote it; other bytes need the type bytes"))
	}
}

func (d *decoder) bytes(b []byte, as logical) {
	d.reserve(int64(len(b)))
	switch {
	case d.err != nil:
	case d.dropped > 0: // the datum is oversize, and b may have been skipped
		d.droppedJSON += int64(len(b) + len(`""`))
	case as.decimal && len(b) > maxDecimalSize:
		d.fail(damaged("a decimal has more than %d bytes", maxDecimalSize))
	case as.decimal:
		d.json = appendDecimal(d.json, b, as.scale)
	case as.uuid:
		d.json = appendUUID(d.json, b)
	default:
		d.json = appendCodePoints(d.json, b)
	}
}

func (d *decoder) index(choices int, of string) int64 {
	i := d.long()
	if i < 0 || i >= int64(choices) {
		d.fail(damaged("the schema has no %s number %d", of, i))
	}
	return i
}

func (d *decoder) long() int64 {
	d.need(binary.MaxVarintLen64 + 1)
	value, size := binary.Varint(d.data)
	switch {
	case size > 0:
		d.data = d.data[size:]
		return value
	case size == 0:
		d.fail(errPastBlock)
	default:
		d.fail(damaged("a number has more than 64 bits"))
	}
	return 0
}

var errPastBlock = damaged("the datum runs past the end of its block")

// take gives nothing for more bytes than a datum may have, and only counts them.
func (d *decoder) take(size int64) (taken []byte) {
	switch {
	case size < 0 || size > d.left():
		d.fail(errPastBlock)
	case size > int64(d.limit):
		d.droppedJSON += size
		if err := d.skip(size); err != nil {
			d.fail(undecompressed(err))
		}
	default:
		if d.need(size); d.err == nil {
			taken, d.data = d.data[:size], d.data[size:]
		}
	}
	return taken
}

func (d *decoder) need(size int64) {
	if d.unread > 0 && size > int64(len(d.data)) {
		if err := d.extend(size); err != nil {
			d.fail(undecompressed(err))
		}
	}
}

// reserve fails unless the JSON may have that many more bytes.
func (d *decoder) reserve(size int64) {
	if len(d.json) > d.limit {
		d.json, d.droppedJSON = d.json[:0], d.droppedJSON+int64(len(d.json))
	}
	if size > d.maxJSON-d.droppedJSON-int64(len(d.json)) {
		d.fail(problem.New(problem.Input, "the datum is more than %d bytes as JSON; the rest is not read", d.maxJSON).
			WithHint("if the file is not damaged, split the datum into smaller ones"))
	}
}

func (d *decoder) fail(p *problem.Error) {
	if d.err == nil {
		d.err, d.window = d.inField(p), window{}
	}
}

func (d *decoder) inField(p *problem.Error) *problem.Error {
	if d.field == "" {
		return p
	}
	return p.At("field " + d.field)
}

// appendCodePoints spells each byte as the character of that number.
func appendCodePoints(dst, b []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, c := range b {
		switch {
		case c < ' ' || c >= 0x7f && c < 0xa0:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		default:
			dst = utf8.AppendRune(dst, rune(c))
		}
	}
	return append(dst, '"')
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}
