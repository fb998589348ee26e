package expression

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"kfeed/internal/problem"
)

const (
	// maxWideDigits bounds the cost of comparing a wideNumber. widePrecision is
	// in bits, and holds that many digits.
	maxWideDigits = 150
	widePrecision = 512
)

// An operator is a comparison, given an order and as the language defines it.
type operator struct {
	holds   func(order int) bool
	builtIn func(a, b any) bool
	orders  bool
}

var (
	equal     = operator{func(o int) bool { return o == 0 }, runtime.Equal, false}
	operators = map[string]operator{
		"==": equal,
		"!=": {func(o int) bool { return o != 0 }, func(a, b any) bool { return !runtime.Equal(a, b) }, false},
		"<":  {func(o int) bool { return o < 0 }, runtime.Less, true},
		"<=": {func(o int) bool { return o <= 0 }, runtime.LessOrEqual, true},
		">":  {func(o int) bool { return o > 0 }, runtime.More, true},
		">=": {func(o int) bool { return o >= 0 }, runtime.MoreOrEqual, true},
	}
)

// exactComparisons replace each comparison with a call to a function of the same name.
func exactComparisons() []expr.Option {
	options := []expr.Option{expr.Patch(comparisonPatcher{})}
	define := func(name string, compare func(a, b any, cells bool) (bool, error)) {
		options = append(options, expr.Function(name, func(args ...any) (any, error) {
			return compare(args[0], args[1], args[2] == true)
		}, compare))
	}
	for name, op := range operators {
		define(name, op.apply)
	}
	define("in", isIn)
	return options
}

type comparisonPatcher struct{}

func (comparisonPatcher) Visit(node *ast.Node) {
	n, ok := (*node).(*ast.BinaryNode)
	if !ok {
		return
	}
	_, compares := operators[n.Operator]
	// "line in 1..1000000" is left to the optimizer, which builds no list.
	if compares || n.Operator == "in" && n.Left.Type() != reflect.TypeFor[int]() {
		ast.Patch(node, &ast.CallNode{
			Callee:    &ast.IdentifierNode{Value: n.Operator},
			Arguments: []ast.Node{n.Left, n.Right, &ast.IdentifierNode{Value: "$cells"}},
		})
	}
}

func (op operator) apply(a, b any, cells bool) (bool, error) {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			return op.holds(cmp.Compare(x, y)), nil
		}
	}
	kindA, kindB := kindOf(a), kindOf(b)
	switch {
	case kindA != kindB && kindA != other && kindB != other, op.orders && (a == nil || b == nil):
		return false, problem.New(problem.Input, "cannot compare %s with %s", show(a), show(b))
	case cells && op.orders && spellsNumber(a) && spellsNumber(b):
		return false, problem.New(problem.Input, "%s and %s would be ordered as text, not as numbers", show(a), show(b))
	case kindA == numeric && kindB == numeric && (!fitsFloat(a) || !fitsFloat(b)):
		x, y := exact(a), exact(b)
		if x == nil || y == nil {
			return false, problem.New(problem.Input, "cannot compare %s with %s exactly", show(a), show(b))
		}
		return op.holds(x.Cmp(y)), nil
	}
	return op.builtIn(a, b), nil
}

// isIn fails only if nothing matches, so that a list may mix text and numbers.
func isIn(needle, collection any, cells bool) (bool, error) {
	list := reflect.ValueOf(collection)
	if list.Kind() != reflect.Slice {
		return runtime.In(needle, collection), nil
	}
	var mismatch error
	anyComparable := false
	for i := range list.Len() {
		found, err := equal.apply(needle, list.Index(i).Interface(), cells)
		if found {
			return true, nil
		}
		mismatch, anyComparable = cmp.Or(mismatch, err), anyComparable || err == nil
	}
	if anyComparable {
		return false, nil
	}
	return false, mismatch
}

// A kind of scalar is never equal to another, so comparing two is a mistake.
type kind uint8

const (
	other kind = iota
	textual
	numeric
	boolean
)

func kindOf(v any) kind {
	switch v.(type) {
	case string:
		return textual
	case int, int64, float64, wideNumber:
		return numeric
	case bool:
		return boolean
	}
	return other
}

func spellsNumber(v any) bool {
	text, ok := v.(string)
	if !ok {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func fitsFloat(v any) bool {
	switch n := v.(type) {
	case float64:
		return true
	case int:
		return max(int64(n), -int64(n)) <= 1<<53
	}
	return false
}

// exact returns a number without rounding, or nil if there is no such thing.
func exact(v any) *big.Float {
	switch n := v.(type) {
	case int:
		return new(big.Float).SetInt64(int64(n))
	case int64:
		return new(big.Float).SetInt64(n)
	case float64:
		if !math.IsNaN(n) {
			return big.NewFloat(n)
		}
	case wideNumber:
		if len(n.digits) <= maxWideDigits {
			f, _ := new(big.Float).SetPrec(widePrecision).SetString(n.digits)
			return f
		}
	}
	return nil
}

// show words a value for a message.
func show(v any) problem.Quote {
	switch kindOf(v) {
	case textual:
		return problem.Quote{Text: fmt.Sprintf("the text %.40q", v), Instead: "text"}
	case numeric:
		return problem.Quote{Text: fmt.Sprintf("%.40s", fmt.Sprint(v)), Instead: "a number"}
	case boolean:
		return problem.Quote{Text: fmt.Sprint(v), Instead: "a boolean"}
	case other:
	}
	if v == nil {
		return problem.Quote{Text: "nil (null or missing)"}
	}
	return problem.Quote{Text: "a list, an object or a time"}
}
