// Package layers_test checks that imports point one way, as docs/architecture.md draws them, and that intrinsics and triples have one home.
package layers_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/tenon/tenon"

// A layer is some folders, with those inside them, and the layers right below it. A package may import
// from its own folder and from any layer below, but not from another folder of its own layer.
type layer struct {
	name           string
	folders, below string
	// pure layers touch no file, process, clock or environment variable.
	pure bool
}

var layers = []layer{
	{"helpers", "internal", "", false},
	{"diag", "core/diag core/target core/internal", "helpers", true},
	{"ir", "core/ir", "diag", true},
	{"fold", "core/fold core/cabi core/upgrade", "ir", true},
	{"formats", "core/text core/bitcode core/analysis", "fold", true},
	{"transform", "core/verify core/transform", "formats", true},
	{"irtest", "core/irtest", "transform", false},
	{"pass", "core/pass", "transform", true},
	{"corotest", "coro/corotest", "passes irtest", false},
	{"passes", "core/scalar core/extract core/allocopt core/merge coro", "pass", true},
	{"linker", "linker", "diag", true},
	{"codegen", "codegen", "linker transform", true},
	{"tenon", ".", "passes codegen", false},
	{"hosts", "native sandbox", "tenon", false},
	{"cmd", "cmd", "hosts", false},
	{"programs", "wasmbuild examples julia site", "hosts", false},
	{"tests", "tests", "cmd programs corotest", false},
}

// impure are the packages that a pure layer does without.
var impure = []string{"os", "os/exec", "syscall", "net", "math/rand", module + "/internal/mapfile", module + "/internal/heap"}

// place returns the layer of a package, and the folder by which it is in it.
func place(pkg string) (layer, string) {
	for _, l := range layers {
		for folder := range strings.FieldsSeq(l.folders) {
			if pkg == folder || strings.HasPrefix(pkg, folder+"/") {
				return l, folder
			}
		}
	}
	return layer{}, ""
}

func isAbove(upper, lower layer) bool {
	return slices.ContainsFunc(layers, func(l layer) bool {
		return slices.Contains(strings.Fields(upper.below), l.name) && (l == lower || isAbove(l, lower))
	})
}

// mayImport takes two folders of the repository.
func mayImport(from, to string) bool {
	upper, own := place(from)
	lower, other := place(to)
	return own != "" && (own == other || isAbove(upper, lower))
}

func TestTheRuleRefuses(t *testing.T) {
	for _, pair := range [][2]string{{"internal/par", "core/ir"}, {"linker/elf", "core/ir"}, {"coro", "core/extract"}, {"core/text", "."}, {"new", "core/ir"}} {
		if mayImport(pair[0], pair[1]) {
			t.Errorf("%s may import %s", pair[0], pair[1])
		}
	}
}

// eachFile parses each Go file of the repository that is not a test.
func eachFile(t *testing.T, mode parser.Mode, do func(files *token.FileSet, name string, file *ast.File)) {
	t.Helper()
	files, count := token.NewFileSet(), 0
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{"testdata", "node_modules", "build", ".git"}, entry.Name()) && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, "../../"+name, nil, mode|parser.SkipObjectResolution)
		if count++; err == nil {
			do(files, name, file)
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatal(count, err)
	}
}

func TestImportsPointOneWay(t *testing.T) {
	eachFile(t, parser.ImportsOnly, func(_ *token.FileSet, name string, file *ast.File) {
		own, _ := place(path.Dir(name))
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if own.pure && slices.Contains(impure, imported) && file.Name.Name != "main" {
				t.Errorf("%s imports %s, but must behave the same in every host", name, imported)
			}
			if rest, ours := strings.CutPrefix(imported, module); ours && !mayImport(path.Dir(name), path.Clean("./"+rest)) {
				t.Errorf("%s imports %s, which is not in a layer below it", name, imported)
			}
		}
	})
}
