package bindgen_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native/bindgen"
)

func compile(t testing.TB, source, compiler string, flags ...string) []byte {
	out := filepath.Join(t.TempDir(), "a.o")
	testenv.Run(t, []byte(source), compiler, append(flags, "-O1", "-c", "-o", out, "-x", "c", "-")...)
	data, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// generate returns the bindings of some objects. It checks their types and layouts, but for the uses of packages other than unsafe.
func generate(t *testing.T, objects ...[]byte) (string, error) {
	var inputs []bindgen.Input
	for _, data := range objects {
		inputs = append(inputs, bindgen.Input{Name: "a.o", Data: data})
	}
	files, _, err := bindgen.Generate(t.Context(), inputs, bindgen.Options{Package: "a", File: "a.go"})
	if err != nil {
		if strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		return "", err
	}
	source, positions := string(files[0].Data), token.NewFileSet()
	file, err := parser.ParseFile(positions, "a.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, goarch, _ := strings.Cut(source, `runtime.GOARCH != "`)
	config := types.Config{Importer: onlyUnsafe{}, Sizes: types.SizesFor("gc", goarch[:strings.IndexByte(goarch, '"')]), Error: func(err error) {
		if !strings.Contains(err.Error(), "could not import") {
			t.Fatalf("%v\n%s", err, source)
		}
	}}
	_, _ = config.Check("a", positions, []*ast.File{file}, nil) // Error has seen them
	return source, nil
}

type onlyUnsafe struct{}

func (onlyUnsafe) Import(path string) (*types.Package, error) {
	if path != "unsafe" {
		return nil, os.ErrNotExist
	}
	return importer.Default().Import(path)
}

func TestFilesThatDisagree(t *testing.T) {
	source, err := generate(t,
		compile(t, `#define SIZE 1
			struct node { int a; }; struct shared; typedef int number;
			number first(struct node *n, struct shared *s) { return n->a; }
			int Close(int lib, int Lib, int int32) { return lib; } int close_(void) { return 0; } int Load;`, "gcc", "-g3"),
		compile(t, `#define SIZE 2
			struct node { double b; }; struct shared { int x, X; }; typedef double number;
			__attribute__((visibility("hidden"))) int internal(void) { return 0; } _Thread_local int mine;
			number second(struct node *n, struct shared *s) { return n->b; }`, "gcc", "-g3"))
	for _, want := range []string{"First(n *Node, s *Shared) Number ", "Second(n *Node_, s *Shared) Number_ ", "X_ int32", "SIZE is left out", ") Close_(lib_ int32, lib_2 int32, int32_ int32)"} {
		if !strings.Contains(source, want) {
			t.Errorf("the bindings lack %q: %v\n%s", want, err, source)
		}
	}
	if strings.Contains(source, "Internal") || strings.Contains(source, "Mine") {
		t.Error("a hidden or thread-local symbol is bound")
	}
}

func FuzzDWARF(f *testing.F) {
	const source = `#define A(x) (x + 1)
		#define B A(sizeof(pair))
		enum e { X, Y = -1 }; typedef struct { float f; union { char c[3]; enum e e; }; int b : 3; } pair;
		struct list { struct list *next; int (*f)(pair, ...); char rest[]; } *head;
		pair f(pair p, struct list *l, _Complex float z) { return p; }`
	plain := []string{"-undef", "-nostdinc", "-fno-asynchronous-unwind-tables"} // small seeds
	f.Add(compile(f, source, "gcc", append(plain, "-g3")...))
	f.Add(compile(f, source, "arm-linux-gnueabihf-gcc", append(plain, "-g3", "-gdwarf-2", "-gstrict-dwarf")...))
	f.Add(compile(f, source, "clang-22", append(plain, "-g", "-fdebug-macro", "--target=aarch64-linux-gnu")...))
	f.Fuzz(func(t *testing.T, object []byte) { _, _ = generate(t, object) })
}
