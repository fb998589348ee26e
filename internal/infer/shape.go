package infer

import (
	"kfeed/internal/serde/schema"
)

const (
	// maxFields bounds the memory of an inferrer. A row may have half as many cells.
	maxFields = 200_000
	// An object with more names than these is a map, at the top of a value or inside it.
	maxTopNames, maxInnerNames = 10_000, 500
)

// A shape is what the values at one place have in common.
type shape struct {
	hasNull, hasBoolean bool
	// hasEmptyCell is of cells that the encoder takes for null wherever a type allows that.
	hasEmptyCell bool
	numbers      numbers
	texts        texts
	// items is nil until an array is seen, and object until an object is.
	items  *shape
	object *object
}

// An object has fields, until its names turn out to be data. Then it has values.
type object struct {
	count  int64
	fields []*field
	byName map[string]*field
	values *shape
}

type field struct {
	name  string
	count int64
	shape
}

// observe takes in the decoder's next value. A Checker has read it, so no read can fail.
func (in *Inferrer) observe(s *shape) {
	switch kind := in.decoder.PeekKind(); kind {
	case '{':
		in.observeObject(s)
	case '[':
		if s.items == nil {
			s.items = new(shape)
		}
		for in.skipToken(); in.decoder.PeekKind() != ']'; {
			in.observe(s.items)
		}
		in.skipToken()
	case '"':
		quoted, _ := in.decoder.ReadValue()
		in.observeString(s, quoted)
	case '0':
		number, _ := in.decoder.ReadValue()
		s.numbers.add(number)
	default:
		s.hasNull, s.hasBoolean = s.hasNull || kind == 'n', s.hasBoolean || kind != 'n'
		in.skipToken()
	}
}

func (in *Inferrer) skipToken() { _, _ = in.decoder.ReadToken() }

func (in *Inferrer) observeObject(s *shape) {
	if s.object == nil {
		s.object = &object{byName: map[string]*field{}}
	}
	o := s.object
	o.count++
	for in.skipToken(); in.decoder.PeekKind() != '}'; {
		quoted, _ := in.decoder.ReadValue()
		name, _ := schema.Unquote(quoted, &in.scratch)
		f := o.byName[string(name)]
		if f == nil && o.values == nil && in.fields <= maxFields {
			f = in.addField(o, string(name), s == &in.root)
		}
		switch {
		case f != nil:
			f.count++
			in.observe(&f.shape)
		case o.values != nil:
			in.observe(o.values)
		default:
			_ = in.decoder.SkipValue() // past maxFields, the run ends with this value
		}
	}
	in.skipToken()
}

// addField returns nil if the name shows that the object is a map.
func (in *Inferrer) addField(o *object, name string, isTop bool) *field {
	// At the top, names that Avro forbids are kept for the message about them.
	if isTop && !in.hasRows && len(o.fields) >= maxTopNames || !isTop && (len(o.fields) >= maxInnerNames || !isAvroName(name)) {
		in.fields -= o.fieldCount()
		o.becomeMap()
		in.fields += o.fieldCount()
		return nil
	}
	f := &field{name: name}
	o.add(f)
	in.fields++
	return f
}

func (o *object) add(f *field) { o.fields, o.byName[f.name] = append(o.fields, f), f }

func (o *object) becomeMap() {
	if o.values == nil {
		o.values = new(shape)
	}
	for _, f := range o.fields {
		o.values.absorb(&f.shape)
	}
	o.fields, o.byName = nil, nil
}

func (o *object) fieldCount() int {
	if o == nil {
		return 0
	}
	count := len(o.fields) + o.values.fieldCount()
	for _, f := range o.fields {
		count += f.fieldCount()
	}
	return count
}

func (s *shape) fieldCount() int {
	if s == nil {
		return 0
	}
	return s.items.fieldCount() + s.object.fieldCount()
}

// absorb makes s the shape of both, and takes over the parts of other.
func (s *shape) absorb(other *shape) {
	s.hasNull, s.hasBoolean = s.hasNull || other.hasNull, s.hasBoolean || other.hasBoolean
	s.hasEmptyCell = s.hasEmptyCell || other.hasEmptyCell
	s.numbers.absorb(other.numbers)
	s.texts.absorb(other.texts)
	if s.items == nil {
		s.items = other.items
	} else if other.items != nil {
		s.items.absorb(other.items)
	}
	if s.object == nil {
		s.object = other.object
	} else if other.object != nil {
		s.object.absorb(other.object)
	}
}

func (o *object) absorb(other *object) {
	o.count += other.count
	if o.values != nil || other.values != nil {
		o.becomeMap()
		other.becomeMap()
		o.values.absorb(other.values)
		return
	}
	for _, f := range other.fields {
		if ours := o.byName[f.name]; ours == nil {
			o.add(f)
		} else {
			ours.count += f.count
			ours.absorb(&f.shape)
		}
	}
	if len(o.fields) > maxInnerNames {
		o.becomeMap()
	}
}

// hasDataNames reports whether there are many names, of which an object has few.
func (o *object) hasDataNames() bool {
	const manyNames, fewInTen = 20, 1
	var members int64
	for _, f := range o.fields {
		members += f.count
	}
	return len(o.fields) >= manyNames && 10*members <= fewInTen*o.count*int64(len(o.fields))
}
