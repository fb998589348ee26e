// Package expression runs users' expr-lang expressions over records. Where the
// language would round a number, or quietly find text unequal to a number, it
// compares exactly or fails.
package expression

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"kfeed/internal/problem"
)

// The limits on an expression. The memory budget is for one record, and is
// counted by the language in the elements and text that the expression builds.
const (
	maxLength    = 16 << 10
	maxNodes     = 10_000
	memoryBudget = 4_000_000
)

// A Purpose decides an expression's variables and its result.
type Purpose struct {
	flag string
	// number is the variable that it has beside those of the record.
	number  string
	result  string
	kinds   []reflect.Kind
	example string
}

// The purposes.
var (
	Filter    = Purpose{"--filter", "line", "true or false", []reflect.Kind{reflect.Bool}, "json.total > 100"}
	Partition = Purpose{"--partition-expr", "partitions", "a whole number", []reflect.Kind{reflect.Int, reflect.Int64, reflect.Float64}, "json.id % partitions"}
)

// A Program is a compiled expression, which goroutines may share.
type Program struct {
	purpose Purpose
	code    *vm.Program
	uses    usage
}

// Compile checks the syntax, names and types of an expression.
func Compile(source string, purpose Purpose) (*Program, error) {
	if len(source) > maxLength {
		return nil, problem.New(problem.Usage, "%s has %d bytes, and the limit is %d", purpose.flag, len(source), maxLength).WithHint("shorten it")
	}
	p := &Program{purpose: purpose, uses: usage{variables: map[string]int{}, members: map[string]bool{}}}
	// It is checked with key and value as text, and run with them as text or nil.
	declared := types.Map{
		"key": types.String, "value": types.String, "json": types.Any,
		"headers": types.TypeOf(map[string]any{}), purpose.number: types.Int,
	}
	checked, err := expr.Compile(source, expr.Env(declared), expr.MaxNodes(maxNodes), expr.Optimize(false))
	if err == nil {
		root := checked.Node()
		ast.Walk(&root, &p.uses)
		err = purpose.checkResult(root.Type())
	}
	if err == nil {
		p.code, err = expr.Compile(source, append(exactComparisons(), expr.Env(&variables{}), expr.MaxNodes(maxNodes))...)
	}
	if err != nil {
		return nil, problem.New(problem.Usage, "%s '%.200s': %s", purpose.flag, source, describe(err)).
			WithHint("write an expression over key, value, json, headers and %s, such as '%s'; text needs quotes", purpose.number, purpose.example)
	}
	return p, nil
}

// NamesKey reports whether the expression has the variable key in it.
func (p *Program) NamesKey() bool { return p.uses.variables["key"] > 0 }

// Reads reports whether the expression may look at a variable.
func (p *Program) Reads(variable string) bool { return p.uses.reads(variable) }

func (p Purpose) checkResult(result reflect.Type) error {
	if result == nil || result.Kind() == reflect.Interface || slices.Contains(p.kinds, result.Kind()) {
		return nil
	}
	return fmt.Errorf("the result is of type %s, not %s", result, p.result)
}

// describe words an error on one line, with its place in the expression.
func describe(err error) string {
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err.Error()
	case located.Line > 1:
		return fmt.Sprintf("%.200s, at line %d, column %d", located.Message, located.Line, located.Column+1)
	}
	return fmt.Sprintf("%.200s, at column %d", located.Message, located.Column+1)
}

// A usage is what an expression reads, so that nothing else is built for it.
type usage struct {
	variables map[string]int // how often each is named
	// members are those named in json.NAME, which occurs memberUses times.
	members    map[string]bool
	memberUses int
	// required are those among them that are not written json?.NAME.
	required []string
}

func (u *usage) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		u.variables[n.Value]++
	case *ast.MemberNode:
		owner, _ := n.Node.(*ast.IdentifierNode)
		if name, ok := n.Property.(*ast.StringNode); ok && owner != nil && owner.Value == "json" {
			u.members[name.Value] = true
			u.memberUses++
			if !n.Optional {
				u.required = append(u.required, name.Value)
			}
		}
	}
}

// allVariables is the language's name for them as one map.
const allVariables = "$env"

func (u *usage) reads(variable string) bool {
	return u.variables[variable]+u.variables[allVariables] > 0
}

// onlyMembers returns the members of json that are read, or nil if any may be.
func (u *usage) onlyMembers() map[string]bool {
	if u.variables["json"]+u.variables[allVariables] > u.memberUses {
		return nil
	}
	return u.members
}
