package expression

import (
	"fmt"
	"math"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"kfeed/internal/problem"
)

// An operation is arithmetic that can overflow.
type operation struct {
	builtIn func(a, b any) any
	// wrapped reports whether the result z of two ints has.
	wrapped func(x, y, z int) bool
}

var operations = map[string]operation{
	"+": {runtime.Add, func(x, y, z int) bool { return z > x != (y > 0) }},
	"-": {runtime.Subtract, func(x, y, z int) bool { return z < x != (y > 0) }},
	"*": {runtime.Multiply, func(x, y, z int) bool { return x != 0 && (z/x != y || x == -1 && y == math.MinInt) }},
}

var errOverflow = problem.New(problem.Input, "the result does not fit in 64 bits")

const stringName = "$string"

// exactValues are for an expression whose result is sent. Its integers never wrap
// around, and string() gives a fraction's own digits.
func exactValues() []expr.Option {
	options := []expr.Option{expr.Patch(valuePatcher{}), expr.Function(stringName, func(args ...any) (any, error) {
		if _, isFloat := args[0].(float64); !isFloat {
			return fmt.Sprint(args[0]), nil
		}
		text, err := args[1].(decimals).appendJSON(nil, args[0])
		return string(text), err
	}, new(func(any, decimals) string))}
	for name, op := range operations {
		options = append(options, expr.Function(name, func(args ...any) (any, error) { return op.apply(args[0], args[1]) }, op.apply))
	}
	return options
}

func (op operation) apply(a, b any) (any, error) {
	result := op.builtIn(a, b)
	x, isInt := a.(int)
	if y, bothAre := b.(int); isInt && bothAre && op.wrapped(x, y, result.(int)) {
		return nil, errOverflow
	}
	return result, nil
}

type valuePatcher struct{}

func (valuePatcher) Visit(node *ast.Node) {
	call := func(name string, arguments ...ast.Node) {
		ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: arguments})
	}
	switch n := (*node).(type) {
	case *ast.BinaryNode:
		if _, canOverflow := operations[n.Operator]; canOverflow {
			call(n.Operator, n.Left, n.Right)
		}
	case *ast.BuiltinNode:
		if n.Name == "string" {
			call(stringName, n.Arguments[0], &ast.IdentifierNode{Value: "$decimals"})
		}
	}
}
