package protobuf

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"kfeed/internal/serde/schema"
)

// Describe names fields as the .proto file does.
func (c *codec) Describe() *schema.Type { return types{}.of(layouts{}.of(c.message)) }

type types map[*layout]*schema.Type

func (known types) of(l *layout) *schema.Type {
	if known[l] == nil {
		t := new(schema.Type)
		known[l] = t
		*t = *known.message(l)
	}
	return known[l]
}

func (known types) message(l *layout) *schema.Type {
	switch l.form {
	case wrapperForm:
		return known.field(l.fields[0])
	case timestampForm:
		return schema.TextOf("date-time")
	case textForm:
		if l.name.Name() == "FieldMask" {
			return schema.TextOf(schema.Word)
		}
		return schema.TextOf(schema.Seconds)
	case valueForm:
		return schema.TextOf("")
	case anyForm: // nothing says which message it should hold
		return schema.OneOf("{}")
	}
	t := &schema.Type{Kind: schema.Object}
	for _, f := range l.fields {
		m := schema.Member{Name: f.name(), Type: known.field(f), Presence: schema.Usual}
		if l.byName[m.Name].field != f {
			m.Name = f.descriptor.JSONName()
		}
		switch {
		case f.required:
			m.Presence = schema.Required
		case f.oneof != nil && f.oneof.IsSynthetic():
			m.Presence = schema.Optional
		case f.oneof != nil:
			m.OneOf = string(f.oneof.Name())
		}
		t.Members = append(t.Members, m)
	}
	return t
}

func (known types) field(f *field) *schema.Type {
	switch {
	case f.isMap:
		keys := known.single(f.message.fields[0])
		if keys.Kind == schema.Text {
			keys.Format = schema.Word
		}
		return &schema.Type{Kind: schema.Object, Keys: keys, Items: known.single(f.message.fields[1]), Count: schema.AnyCount}
	case f.isList:
		return &schema.Type{Kind: schema.Array, Items: known.single(f), Count: schema.AnyCount}
	}
	return known.single(f)
}

func (known types) single(f *field) *schema.Type {
	switch f.kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return known.of(f.message)
	case protoreflect.EnumKind:
		return describeEnum(f)
	case protoreflect.BoolKind:
		return schema.Boolean()
	case protoreflect.StringKind:
		return schema.TextOf("")
	case protoreflect.BytesKind:
		return schema.TextOf(schema.Base64)
	case protoreflect.FloatKind:
		return schema.Float32()
	case protoreflect.DoubleKind:
		return &schema.Type{Kind: schema.Numeric}
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return schema.Integer(math.MinInt32, math.MaxInt32)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return schema.Integer(0, math.MaxUint32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return schema.Integer(0, math.MaxInt64)
	default:
		return schema.Integer(math.MinInt64, math.MaxInt64)
	}
}

// describeEnum leaves out aliases, and the zero that by convention stands for no value.
func describeEnum(f *field) *schema.Type {
	if f.holdsNull() {
		return schema.OneOf(schema.Null)
	}
	values := f.descriptor.Enum().Values()
	var names []string
	for i := range values.Len() {
		value := values.Get(i)
		isUnset := value.Number() == 0 && strings.HasSuffix(string(value.Name()), "UNSPECIFIED") && values.Len() > 1
		if !isUnset && values.ByNumber(value.Number()) == value {
			names = append(names, strconv.Quote(string(value.Name())))
		}
	}
	return schema.OneOf(names...)
}
