package layers_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
)

// strays returns the places where a file names an intrinsic by a string, or takes a triple apart, outside the package that knows them.
func strays(files *token.FileSet, folder string, file *ast.File) (found []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			if name, _ := strconv.Unquote(node.Value); folder != "core/ir" && ir.LookupIntrinsic(name).IsKnown() && !strings.Contains(name, " ") {
				found = append(found, files.Position(node.Pos()).String()+": use the id of "+name)
			}
		case *ast.CallExpr:
			if folder != "core/target" && searchesTriple(node) {
				found = append(found, files.Position(node.Pos()).String()+": use target.Parse")
			}
		}
		return true
	})
	return found
}

// searchesTriple reports whether a call of package strings has something named like a triple in its first argument.
func searchesTriple(call *ast.CallExpr) (found bool) {
	callee, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) < 2 {
		return false
	}
	if pkg, ok := callee.X.(*ast.Ident); ok && pkg.Name == "strings" {
		ast.Inspect(call.Args[0], func(node ast.Node) bool {
			name, ok := node.(*ast.Ident)
			found = found || ok && strings.EqualFold(name.Name, "triple")
			return true
		})
	}
	return found
}

func TestStraysAreFound(t *testing.T) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "a.go", `package a; var x = name == "llvm.memcpy.p0.p0.i64" || strings.HasPrefix(m.Triple, "arm")`, 0)
	if err != nil {
		t.Fatal(err)
	}
	if found := strays(files, "coro", file); len(found) != 2 {
		t.Errorf("found %q, want the intrinsic and the triple", found)
	}
}

func TestFactsHaveOneHome(t *testing.T) {
	eachFile(t, 0, func(files *token.FileSet, name string, file *ast.File) {
		if _, folder := place(path.Dir(name)); folder == "tests" || folder == "examples" {
			return
		}
		for _, stray := range strays(files, path.Dir(name), file) {
			t.Error(stray)
		}
	})
}
