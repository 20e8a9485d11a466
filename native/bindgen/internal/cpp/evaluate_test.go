package cpp_test

import (
	"fmt"
	"go/parser"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native/bindgen/internal/cpp"
	"github.com/tenon/tenon/native/cdecl"
)

// evaluate returns the value of the macro X among definitions, one a line, or "".
func evaluate(definitions string) string {
	u := new(cdecl.Unit)
	for line := range strings.SplitSeq(definitions, "\n") {
		u.Macros = append(u.Macros, cdecl.Macro{Text: line})
	}
	if v, ok := cpp.NewScope(u, 8, true).Evaluate("X"); ok {
		return v.String()
	}
	return ""
}

var cases = map[string]string{
	"X (void *)-1": "18446744073709551615", "X 0x7fffffff + 1U": "2147483648", "X 0xffffffff > -1": "0", "X 4294967295 > -1": "1",
	"X 1e3": "1000.0", "X 0.1f": "0.10000000149011612", "X 0x1p-2": "0.25", `X '\377'`: "-1", `X "a" "\1012"`: `"aA2"`,
	"X F(F(1))\nF(a) (a + 1)": "3", "X J(1, 2)\nJ(a,b) a ## b ## U": "12", "X S(1.2.3)\nS(a) #a": `"1.2.3"`, "X Z()\nZ() 9": "9",
	"X X": "", "X Y\nY X": "", "X": "", "X(a) 1": "", "X 1 / 0": "", "X 1 << 32": "", "X (1": "", "X 1 2": "", "X int": "", "X 1e999": "", "X --1": "",
	"X S(a b)\nS(a) #a": "", "X (long double)1": "", "X sizeof(struct unknown)": "", "X L'a'": "",
	"X " + strings.Repeat("(", 1e4) + "1" + strings.Repeat(")", 1e4):               "",
	"X " + strings.Repeat("D(", 60) + "1" + strings.Repeat(")", 60) + "\nD(a) a+a": "",
}

func TestEvaluate(t *testing.T) {
	for definitions, want := range cases {
		if got := evaluate(definitions); got != want {
			t.Errorf("%.80q gives %q, want %q", definitions, got, want)
		}
	}
}

func TestRandomExpressionsMatchACompiler(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string { all := strings.Split(choices, ","); return all[random.IntN(len(all))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		switch n := random.IntN(8); {
		case depth == 0:
			return pick("0,1,7,31,0x7f,0377,65535,2147483647,0x80000000,4294967295,0x7fffffffffffffff") + pick(",,,U,L,ULL")
		case n == 0:
			return pick("- ,~,!,(signed char),(unsigned short),(int),(unsigned),(long long),(_Bool)") + expression(depth-1)
		case n == 1:
			return "(" + expression(depth-1) + " ? " + expression(depth-1) + " : " + expression(depth-1) + ")"
		case n == 2:
			return "(" + expression(depth-1) + ")"
		}
		return expression(depth-1) + " " + pick("+,-,*,/,%,<<,>>,<,>,<=,>=,==,!=,&,|,^,&&,||") + " " + expression(depth-1)
	}
	var source strings.Builder
	checked := 0
	for range 3000 {
		e := expression(1 + random.IntN(3))
		if value := evaluate("X " + e); value != "" {
			fmt.Fprintf(&source, "_Static_assert((unsigned long long)(%s) == %sULL && ((%[1]s) < 0) == %[3]d, %[1]q);\n", e, value, strings.Count(value, "-"))
			checked++
		}
	}
	if testenv.Run(t, []byte(source.String()), "x86_64-linux-gnu-gcc", "-w", "-fwrapv", "-fsyntax-only", "-x", "c", "-"); checked < 2000 {
		t.Errorf("only %d expressions have a value", checked)
	}
}

func FuzzMacros(f *testing.F) {
	for definitions := range cases {
		f.Add(definitions[:min(len(definitions), 200)])
	}
	f.Fuzz(func(t *testing.T, definitions string) {
		if value := evaluate(definitions); value != "" {
			if _, err := parser.ParseExpr(value); err != nil {
				t.Fatal(value, err)
			}
		}
	})
}
