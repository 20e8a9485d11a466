package codegen

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
)

func TestSpecialConventionsAgreeWithLLVM(t *testing.T) {
	definition := regexp.MustCompile(`(?s)define (.*?) \{\n.*?\n\}`)
	half := func(odd bool) []byte {
		return definition.ReplaceAllFunc(must(os.ReadFile("testdata/conventions.ll")), func(text []byte) []byte {
			if head := string(definition.FindSubmatch(text)[1]); strings.Contains(head, "@odd") != odd {
				return []byte("declare " + head)
			}
			return text
		})
	}
	onEachMachine(t, func(t *testing.T, a machine) {
		const want = "500019500000 5 105 110\n"
		for _, odd := range []bool{false, true} {
			a.expect(t, want, a.link(t, a.compile(t, half(odd), tenon.CompileOptions{}), a.llc(t, half(!odd), "-O2")))
		}
	})
}

// The JIT's own tests run only on the host's architecture.
func TestLazyCompilationStartsOnEachMachine(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		m := load(t, []byte("define i32 @f() { ret i32 1 }"))
		if err := m.SetTarget(a.triple()); err != nil {
			t.Fatal(err)
		}
		if base := must(must(codegen.CompileLazily(m, codegen.Options{})).Base("table", 1<<40, false)); len(base.Symbols) != 2 {
			t.Errorf("the base has %d symbols, and should have the stub and the table", len(base.Symbols))
		}
	})
}
