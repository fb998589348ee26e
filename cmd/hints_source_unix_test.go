//go:build unix

package cmd

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// gap stands in a hint's text for what is known only when it is given.
const gap = "\x00"

var (
	// hintName matches the name of whatever holds or makes a hint, in any package: a
	// function, parameter, result, field or variable. To teach a new form, name it so.
	hintName   = regexp.MustCompile(`(^h|H)int(f|s|For\w*)?$`)
	formatVerb = regexp.MustCompile(`%(\[\d+\])?[-+#.\d]*[a-zA-Z%]`)
)

// A sourceHint is a hint, or a part of one, as the source has it.
type sourceHint struct{ place, text string }

// A hintFinder reads the source without its types, and so goes by names.
type hintFinder struct {
	files *token.FileSet
	// parameters and fields say where a function or a struct type has its hint.
	parameters, fields map[string][]int
	// values are what is assigned to each name, by folder.
	values map[string][]assignment
	seen   map[ast.Expr]bool
	hints  []sourceHint
}

type assignment struct {
	value ast.Expr
	scope ast.Decl
}

func hintsInSource(t *testing.T, root string) []sourceHint {
	f := &hintFinder{files: token.NewFileSet(), parameters: map[string][]int{}, fields: map[string][]int{},
		values: map[string][]assignment{}, seen: map[ast.Expr]bool{}}
	var declarations []ast.Decl
	must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(f.files, path, nil, parser.SkipObjectResolution)
		if err == nil {
			declarations = append(declarations, file.Decls...)
		}
		return err
	}))
	for _, pass := range []func(ast.Node, ast.Decl){f.learn, f.learnAliases, f.search} {
		for _, declaration := range declarations {
			for node := range ast.Preorder(declaration) {
				pass(node, declaration)
			}
		}
	}
	return f.hints
}

func (f *hintFinder) learn(node ast.Node, scope ast.Decl) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		f.parameters[n.Name.Name] = append(f.parameters[n.Name.Name], hintPositions(n.Type.Params)...)
	case *ast.TypeSpec:
		if fields, ok := n.Type.(*ast.StructType); ok {
			f.fields[n.Name.Name] = append(f.fields[n.Name.Name], hintPositions(fields.Fields)...)
		}
	}
	eachAssignment(node, func(name string, value ast.Expr) {
		key := f.folder(node) + name
		f.values[key] = append(f.values[key], assignment{value, scope})
		if function, ok := value.(*ast.FuncLit); ok {
			f.parameters[f.folder(scope)+strconv.Itoa(int(scope.Pos()))+name] = hintPositions(function.Type.Params)
		}
	})
}

// learnAliases sees through refuse := problems.add.
func (f *hintFinder) learnAliases(node ast.Node, scope ast.Decl) {
	eachAssignment(node, func(name string, value ast.Expr) {
		if method, ok := value.(*ast.SelectorExpr); ok && len(f.parameters[method.Sel.Name]) > 0 {
			f.parameters[f.folder(scope)+strconv.Itoa(int(scope.Pos()))+name] = f.parameters[method.Sel.Name]
		}
	})
}

func (f *hintFinder) search(node ast.Node, scope ast.Decl) {
	take := func(positions []int, from []ast.Expr) {
		for _, i := range positions {
			if i < len(from) {
				f.take(from[i], scope)
			}
		}
	}
	eachAssignment(node, func(name string, value ast.Expr) {
		if hintName.MatchString(name) {
			f.take(value, scope)
		}
	})
	switch n := node.(type) {
	case *ast.CallExpr:
		name := lastName(n.Fun)
		if positions, local := f.parameters[f.folder(scope)+strconv.Itoa(int(scope.Pos()))+name]; local {
			take(positions, n.Args)
		} else if take(f.parameters[name], n.Args); hintName.MatchString(name) {
			for _, argument := range n.Args {
				f.take(argument, scope)
			}
		}
	case *ast.KeyValueExpr:
		if hintName.MatchString(lastName(n.Key)) {
			f.take(n.Value, scope)
		}
	case *ast.CompositeLit:
		f.searchLiteral(n, n.Type, take)
	case *ast.FuncDecl:
		positions := hintPositions(n.Type.Results)
		if hintName.MatchString(n.Name.Name) {
			positions = []int{0}
		}
		for inner := range ast.Preorder(n) {
			if result, ok := inner.(*ast.ReturnStmt); ok {
				take(positions, result.Results)
			}
		}
	}
}

// searchLiteral finds hints in structs that are written without their fields' names, as in tables.
func (f *hintFinder) searchLiteral(literal *ast.CompositeLit, kind ast.Expr, take func([]int, []ast.Expr)) {
	var element ast.Expr
	switch k := kind.(type) {
	case *ast.ArrayType:
		element = k.Elt
	case *ast.MapType:
		element = k.Value
	}
	for _, each := range literal.Elts {
		pair, keyed := each.(*ast.KeyValueExpr)
		if keyed && element == nil {
			return
		} else if keyed {
			each = pair.Value
		}
		if row, ok := each.(*ast.CompositeLit); ok && row.Type == nil {
			f.searchLiteral(row, element, take)
		}
	}
	if fields, ok := kind.(*ast.StructType); ok {
		take(hintPositions(fields.Fields), literal.Elts)
	} else {
		take(f.fields[lastName(kind)], literal.Elts)
	}
}

// take notes the text of an expression that gives a hint, and follows the names in it.
func (f *hintFinder) take(value ast.Expr, scope ast.Decl) {
	if f.seen[value] {
		return
	}
	f.seen[value] = true
	if text := f.text(value, scope); strings.Trim(text, gap) != "" {
		at := f.files.Position(value.Pos())
		f.hints = append(f.hints, sourceHint{filepath.ToSlash(at.Filename) + ":" + strconv.Itoa(at.Line), text})
	}
}

func (f *hintFinder) text(value ast.Expr, scope ast.Decl) string {
	switch v := value.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(v.Value); err == nil {
			return formatVerb.ReplaceAllString(text, gap)
		}
	case *ast.BinaryExpr:
		return f.text(v.X, scope) + f.text(v.Y, scope)
	case *ast.CallExpr:
		if lastName(v.Fun) == "Sprintf" {
			return f.text(v.Args[0], scope)
		}
	case *ast.KeyValueExpr:
		f.take(v.Value, scope)
	case *ast.CompositeLit:
		for _, each := range v.Elts {
			f.take(each, scope)
		}
	case *ast.Ident:
		for _, assigned := range f.values[f.folder(v)+v.Name] {
			if _, global := assigned.scope.(*ast.GenDecl); global || assigned.scope == scope {
				f.take(assigned.value, assigned.scope)
			}
		}
	}
	return gap
}

func (f *hintFinder) folder(node ast.Node) string {
	return filepath.Dir(f.files.Position(node.Pos()).Filename) + " "
}

func eachAssignment(node ast.Node, visit func(name string, value ast.Expr)) {
	switch n := node.(type) {
	case *ast.ValueSpec:
		for i, value := range n.Values {
			visit(n.Names[i].Name, value)
		}
	case *ast.AssignStmt:
		for i, value := range n.Rhs {
			visit(lastName(n.Lhs[i]), value)
		}
	}
}

func hintPositions(list *ast.FieldList) (positions []int) {
	if list == nil {
		return nil
	}
	position := 0
	for _, field := range list.List {
		if i := slices.IndexFunc(field.Names, func(name *ast.Ident) bool { return hintName.MatchString(name.Name) }); i >= 0 {
			positions = append(positions, position+i)
		}
		position += max(len(field.Names), 1)
	}
	return positions
}

func lastName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	default:
		return ""
	}
}
