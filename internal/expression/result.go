package expression

import (
	"reflect"
	"time"

	"github.com/expr-lang/expr/ast"
)

// A Kind is what an expression gives when it does not give null.
type Kind uint8

// The kinds of result.
const (
	Unknown Kind = iota
	OnlyNull
	Text
	Integer
	Float
	Boolean
	Time
)

// FieldPath returns the steps to the field that the expression only names, if it does:
// a string for each member, and an int for each element.
func (p *Program) FieldPath() (steps []any, isField bool) { return p.steps, p.isField }

// NeededFields are those that a record must have.
func (p *Program) NeededFields() []string { return p.bare }

// Kind works out that of the result from those of the fields.
func (p *Program) Kind(ofField func(steps []any) Kind) Kind { return kindOfNode(p.root, ofField) }

func kindOfNode(node ast.Node, ofField func([]any) Kind) Kind {
	if steps, isField := stepsOf(node); isField {
		return ofField(steps)
	}
	switch n := node.(type) {
	case *ast.NilNode:
		return OnlyNull
	case *ast.ConditionalNode:
		return either(kindOfNode(n.Exp1, ofField), kindOfNode(n.Exp2, ofField))
	case *ast.UnaryNode:
		if n.Operator == "-" || n.Operator == "+" {
			return kindOfNode(n.Node, ofField)
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "+", "-", "*", "%", "??":
			kind := either(kindOfNode(n.Left, ofField), kindOfNode(n.Right, ofField))
			if kind == Time && n.Operator != "??" {
				return Unknown // a duration
			}
			return kind
		case "/", "**", "^":
			return Float
		}
	}
	return map[reflect.Type]Kind{
		reflect.TypeFor[string](): Text, reflect.TypeFor[int](): Integer, reflect.TypeFor[int64](): Integer,
		reflect.TypeFor[float64](): Float, reflect.TypeFor[bool](): Boolean, reflect.TypeFor[time.Time](): Time,
	}[node.Type()]
}

// either returns the kind that holds both.
func either(a, b Kind) Kind {
	switch a, b = min(a, b), max(a, b); {
	case a == b || a == OnlyNull || a == Integer && b == Float:
		return b
	default:
		return Unknown
	}
}
