package protobuf

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"kfeed/internal/problem"
	"kfeed/internal/serde/schema"
)

// A decoder has the library parse a message, and writes its JSON itself: protojson
// drops unknown fields in silence, and quotes the 64-bit numbers that filters compare.
type decoder struct {
	*codec
	layouts layouts

	out []byte
	// limit is the most that out may hold. budget is what is left of maxValues.
	limit, budget int
	loss, err     *problem.Error
}

func (c *codec) NewDecoder(schema.Check) schema.Decoder {
	return &decoder{codec: c, layouts: layouts{}}
}

func (d *decoder) Append(dst, data []byte, indexes []int) (_ []byte, loss, err *problem.Error) {
	descriptor := messageAt(d.codec.message.ParentFile(), indexes)
	if descriptor == nil {
		return dst, nil, schema.BadValue("the schema has no message with the indexes %v", indexes)
	}
	d.out, d.limit, d.budget, d.loss, d.err = dst, len(dst)+schema.MaxDecodedSize(len(data)), maxValues, nil, nil
	if m := d.parse(descriptor, data, 0); d.err == nil {
		d.message(m, 0)
	}
	if d.err != nil {
		return dst, nil, d.err
	}
	return d.out, d.loss, nil
}

// messageAt is the inverse of Indexes.
func messageAt(file protoreflect.FileDescriptor, indexes []int) (found protoreflect.MessageDescriptor) {
	messages := file.Messages()
	for _, index := range indexes {
		found = nil
		for i := max(index, 0); i < messages.Len() && found == nil; i++ {
			if m := messages.Get(i); !m.IsMapEntry() && indexOf(m) == index {
				found = m
			}
		}
		if found == nil {
			return nil
		}
		messages = found.Messages()
	}
	return found
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = schema.BadValue(format, args...)
	}
}

func (d *decoder) parse(descriptor protoreflect.MessageDescriptor, data []byte, depth int) protoreflect.Message {
	m := dynamicpb.NewMessage(descriptor)
	if d.measure(descriptor, data, depth); d.err != nil {
		return m
	}
	if (proto.UnmarshalOptions{AllowPartial: true, Resolver: d.types}).Unmarshal(data, m) != nil {
		d.fail("it is not a valid %s", descriptor.FullName())
	}
	return m
}

func (d *decoder) message(m protoreflect.Message, depth int) {
	d.noteUnknown(m)
	switch d.layouts.of(m.Descriptor()).form {
	case objectForm:
		d.out = append(d.out, '{')
		d.members(m, depth)
		d.out = append(d.out, '}')
	case wrapperForm:
		f := m.Descriptor().Fields().Get(0)
		d.field(f, m.Get(f), depth)
	case anyForm:
		d.any(m, depth)
	default:
		d.wellKnown(m)
	}
}

func (d *decoder) noteUnknown(m protoreflect.Message) {
	if d.loss == nil && len(m.GetUnknown()) > 0 {
		d.loss = unknownField(m)
	}
}

// members writes the fields that are set, and those for which zero and unset are the same.
func (d *decoder) members(m protoreflect.Message, depth int) {
	l := d.layouts.of(m.Descriptor())
	for _, f := range l.fields {
		if d.err != nil || !f.implicit && !m.Has(f.descriptor) {
			continue
		}
		if l.byName[f.name()].field == f {
			d.name(f.name())
		} else { // its own name is another's JSON name
			d.name(f.descriptor.JSONName())
		}
		d.field(f.descriptor, m.Get(f.descriptor), depth)
	}
	if m.Descriptor().ExtensionRanges().Len() == 0 {
		return
	}
	var extensions []protoreflect.FieldDescriptor
	for f := range m.Range {
		if f.IsExtension() {
			extensions = append(extensions, f)
		}
	}
	slices.SortFunc(extensions, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
	for _, f := range extensions {
		d.name("[" + string(f.FullName()) + "]")
		d.field(f, m.Get(f), depth)
	}
}

func (d *decoder) name(name string) {
	if d.out[len(d.out)-1] != '{' {
		d.out = append(d.out, ',')
	}
	d.text(name)
	d.out = append(d.out, ':')
}

func (d *decoder) text(text string) {
	var err error
	if d.out, err = jsontext.AppendQuote(d.out, text); err != nil {
		d.fail("a string is not UTF-8")
	}
}

func (d *decoder) field(f protoreflect.FieldDescriptor, v protoreflect.Value, depth int) {
	switch {
	case f.IsMap():
		var keys []protoreflect.MapKey
		for key := range v.Map().Range {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return cmp.Compare(a.String(), b.String()) })
		d.out = append(d.out, '{')
		for i := 0; i < len(keys) && d.err == nil; i++ {
			d.name(keys[i].String())
			d.value(f.MapValue(), v.Map().Get(keys[i]), depth)
		}
		d.out = append(d.out, '}')
	case f.IsList():
		d.out = append(d.out, '[')
		for i, list := 0, v.List(); i < list.Len() && d.err == nil; i++ {
			if i > 0 {
				d.out = append(d.out, ',')
			}
			d.value(f, list.Get(i), depth)
		}
		d.out = append(d.out, ']')
	default:
		d.value(f, v, depth)
	}
	if len(d.out) > d.limit {
		d.fail("it is too large as JSON")
	}
}

func (d *decoder) value(f protoreflect.FieldDescriptor, v protoreflect.Value, depth int) {
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		d.message(v.Message(), depth+1)
	case protoreflect.StringKind:
		d.text(v.String())
	case protoreflect.BytesKind:
		d.out = append(base64.StdEncoding.AppendEncode(append(d.out, '"'), v.Bytes()), '"')
	case protoreflect.BoolKind:
		d.out = strconv.AppendBool(d.out, v.Bool())
	case protoreflect.FloatKind:
		d.out = schema.AppendFloat(d.out, v.Float(), 32)
	case protoreflect.DoubleKind:
		d.out = schema.AppendFloat(d.out, v.Float(), 64)
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		d.out = strconv.AppendUint(d.out, v.Uint(), 10)
	case protoreflect.EnumKind:
		switch symbol := f.Enum().Values().ByNumber(v.Enum()); {
		case symbol == nil:
			d.out = strconv.AppendInt(d.out, int64(v.Enum()), 10)
		case f.Enum().FullName() == "google.protobuf.NullValue":
			d.out = append(d.out, "null"...)
		default:
			d.text(string(symbol.Name()))
		}
	default:
		d.out = strconv.AppendInt(d.out, v.Int(), 10)
	}
}

func (d *decoder) any(m protoreflect.Message, depth int) {
	fields := m.Descriptor().Fields()
	url, data := m.Get(fields.ByName("type_url")).String(), m.Get(fields.ByName("value")).Bytes()
	if url == "" && len(data) == 0 {
		d.out = append(d.out, "{}"...)
		return
	}
	found, err := d.types.FindMessageByURL(url)
	if err != nil {
		found, err = protoregistry.GlobalTypes.FindMessageByURL(url)
	}
	d.out = append(d.out, `{"@type":`...)
	if d.text(url); err != nil {
		d.loss = schema.BadValue("an Any holds %s, which the schema neither declares nor imports", problem.Quote{Text: schema.Excerpt(url), Instead: "a type"})
	} else if inner := d.parse(found.Descriptor(), data, depth+1); d.err != nil {
		return
	} else if d.layouts.of(inner.Descriptor()).form == objectForm {
		d.noteUnknown(inner)
		d.members(inner, depth+1)
	} else {
		d.name("value")
		d.message(inner, depth+1)
	}
	d.out = append(d.out, '}')
}

// wellKnown writes a Timestamp, a Duration, a FieldMask or a Value.
func (d *decoder) wellKnown(m protoreflect.Message) {
	_ = protorange.Range(m, func(path protopath.Values) error { // only this could fail
		if inner, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			d.noteUnknown(inner)
		}
		return nil
	})
	text, err := protojson.Marshal(m.Interface())
	if err == nil {
		err = (*jsontext.Value)(&text).Compact()
	}
	if err != nil {
		d.fail("a %s is out of its range", m.Descriptor().FullName())
	}
	d.out = append(d.out, text...)
}
