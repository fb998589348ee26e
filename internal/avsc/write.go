package avsc

import (
	"fmt"
	"strings"
)

// String prints the schema with a line for each field. A named type is defined at its
// first use, and gets a number if its name is taken.
func (t *Type) String() string { return written(t).String() + "\n" }

// JSON is String with no spaces.
func (t *Type) JSON() string { return compact(t.String()) }

// SettleNames gives each named type within t the name that it is printed under.
func (t *Type) SettleNames() {
	for each, name := range written(t).names {
		if each.Name = name; !strings.Contains(name, ".") {
			each.Name = "." + name
		}
	}
}

func written(t *Type) *writer {
	w := &writer{names: map[*Type]string{}, wanted: map[string]int{}}
	w.write(t, "", "\n")
	return w
}

type writer struct {
	strings.Builder
	// names are those of the types that have been defined. wanted counts the types that asked for each.
	names  map[*Type]string
	wanted map[string]int
}

func (w *writer) add(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// write takes the namespace of the record around t, and the start of that record's lines.
func (w *writer) write(t *Type, namespace, newLine string) {
	switch {
	case w.names[t] != "":
		w.add(Quote(w.names[t]))
	case t.Kind == "":
		w.add("[")
		for i, branch := range t.Branches {
			if i > 0 {
				w.add(", ")
			}
			w.write(branch, namespace, newLine)
		}
		w.add("]")
	case t.Name == "" && t.Items == nil && len(t.Attributes) == 0:
		w.add(Quote(t.Kind))
	default:
		w.add(`{"type": `, Quote(t.Kind))
		if t.Name != "" {
			namespace = w.define(t, namespace)
		}
		w.attributes(t.Attributes)
		w.contents(t, namespace, newLine)
		w.add("}")
	}
}

// define writes a type's name, and returns its namespace. A name without one takes the outer.
func (w *writer) define(t *Type, outer string) string {
	name := fullName(t.Name, outer)
	for w.wanted[name]++; w.wanted[name] > 1; w.wanted[name]++ {
		name = fmt.Sprint(name, "_", w.wanted[name])
	}
	w.names[t] = name
	namespace, short := SplitName(name)
	if w.add(`, "name": `, Quote(short)); namespace != outer {
		w.add(`, "namespace": `, Quote(namespace))
	}
	return namespace
}

func (w *writer) attributes(all Attributes) {
	for _, a := range all {
		w.add(", ", Quote(a.Name), ": ", a.JSON)
	}
}

func (w *writer) contents(t *Type, namespace, newLine string) {
	switch t.Kind {
	case "array":
		w.add(`, "items": `)
		w.write(t.Items, namespace, newLine)
	case "map":
		w.add(`, "values": `)
		w.write(t.Items, namespace, newLine)
	case "record":
		w.add(`, "fields": [`)
		for i, f := range t.Fields {
			if i > 0 {
				w.add(",")
			}
			w.add(newLine, `  {"name": `, Quote(f.Name), `, "type": `)
			w.write(f.Of, namespace, newLine+"  ")
			w.attributes(f.Attributes)
			w.add("}")
		}
		w.add(newLine, "]")
	}
}
