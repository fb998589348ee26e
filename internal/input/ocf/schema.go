package ocf

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type kind uint8

const (
	nullKind kind = iota
	booleanKind
	intKind
	longKind
	floatKind
	doubleKind
	bytesKind
	stringKind
	fixedKind
	enumKind
	arrayKind
	mapKind
	unionKind
	recordKind
)

var kindsByName = map[string]kind{
	"null": nullKind, "boolean": booleanKind, "int": intKind, "long": longKind, "float": floatKind, "double": doubleKind,
	"bytes": bytesKind, "string": stringKind, "fixed": fixedKind, "enum": enumKind, "array": arrayKind, "map": mapKind,
	"record": recordKind, "error": recordKind,
}

func (k kind) primitive() bool { return k <= stringKind }

// A node holds only what reading needs. Defaults, aliases and the spelling of
// names are not checked, as writers let files out with any of them wrong.
type node struct {
	kind kind
	// children are the fields of a record, the branches of a union, or the one
	// type of an array's or map's items.
	children []*node
	// labels are the names of fields, or symbols, as JSON strings.
	labels  []string
	size    int64
	logical logical
}

// A jsonObject is part of a schema, whose members may be of any shape.
type jsonObject = map[string]any

type namedTypes map[string]*node

func parseSchema(text string) (*node, error) {
	var schema any
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, err
	}
	return namedTypes{}.parse(schema, "")
}

func (named namedTypes) parse(schema any, namespace string) (*node, error) {
	switch schema := schema.(type) {
	case string:
		if k, known := kindsByName[schema]; known && k.primitive() {
			return &node{kind: k}, nil
		}
		for _, name := range []string{fullName(schema, namespace), schema} {
			if n := named[name]; n != nil {
				return n, nil
			}
		}
		return nil, fmt.Errorf("the type %.80q is not defined", schema)
	case []any:
		n := &node{kind: unionKind}
		return n, named.addChildren(n, namespace, schema...)
	case jsonObject:
		return named.parseObject(schema, namespace)
	}
	return nil, errors.New("a type is missing, or is not a name, list or object")
}

func (named namedTypes) addChildren(n *node, namespace string, schemas ...any) error {
	for _, schema := range schemas {
		child, err := named.parse(schema, namespace)
		if err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	return nil
}

func (named namedTypes) parseObject(schema jsonObject, namespace string) (n *node, err error) {
	typeName, _ := schema["type"].(string)
	k, known := kindsByName[typeName]
	if !known {
		return named.parse(schema["type"], namespace)
	}
	n = &node{kind: k}
	if k == fixedKind || k == enumKind || k == recordKind {
		if namespace, err = named.define(n, schema, namespace); err != nil {
			return nil, err
		}
	}
	switch k {
	case arrayKind:
		return n, named.addChildren(n, namespace, schema["items"])
	case mapKind:
		return n, named.addChildren(n, namespace, schema["values"])
	case recordKind:
		return n, named.addFields(n, schema["fields"], namespace)
	case enumKind:
		symbols, _ := schema["symbols"].([]any)
		for _, symbol := range symbols {
			if err := n.addLabel(symbol); err != nil {
				return nil, err
			}
		}
	case fixedKind:
		var isCount bool
		if n.size, isCount = count(schema["size"]); !isCount {
			return nil, errors.New("a fixed type has no size")
		}
	default:
	}
	n.logical, err = logicalOf(n, schema)
	return n, err
}

// maxNameSize keeps the full names of many types in one namespace small.
const maxNameSize = 1024

// define returns the namespace of the types inside n.
func (named namedTypes) define(n *node, schema jsonObject, namespace string) (string, error) {
	if own, given := schema["namespace"].(string); given {
		namespace = own
	}
	name, _ := schema["name"].(string)
	name = fullName(name, namespace)
	switch {
	case len(name) > maxNameSize:
		return "", fmt.Errorf("the name %.80q goes on for more than %d bytes", name, maxNameSize)
	case named[name] != nil:
		return "", fmt.Errorf("the type %q is defined twice", name)
	}
	named[name] = n
	return name[:max(0, strings.LastIndexByte(name, '.'))], nil
}

func (named namedTypes) addFields(n *node, list any, namespace string) error {
	fields, isList := list.([]any)
	if !isList {
		return errors.New("a record has no list of fields")
	}
	for _, each := range fields {
		field, _ := each.(jsonObject)
		if err := n.addLabel(field["name"]); err != nil {
			return err
		}
		if err := named.addChildren(n, namespace, field["type"]); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) addLabel(label any) error {
	text, isText := label.(string)
	if !isText {
		return errors.New("a field or symbol has no name")
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // encoding/json gives only UTF-8
	n.labels = append(n.labels, string(quoted))
	return nil
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func count(attribute any) (n int64, isCount bool) {
	number, isNumber := attribute.(float64)
	return int64(number), isNumber && number >= 0 && float64(int64(number)) == number
}
