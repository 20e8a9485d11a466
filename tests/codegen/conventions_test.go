package codegen

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon"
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
