package codegen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
)

// A passedType is passed and returned in a calling convention, after some integers and as many doubles.
type passedType struct {
	convention, of string
	crowd          int
}

// A module that LLVM compiles may meet one of Tenon's, so they must also agree on types that C has no rule for.
func TestTypesPassToAndFromLLVM(t *testing.T) {
	const types = "i8;i24;i96;i128;i256;half;bfloat;fp128;<2 x float>;<8 x i8>;<4 x half>;<8 x i32>;<1 x i64>;<2 x ptr>;" +
		"<8 x i1>;<3 x i64>;<2 x i8>;<3 x i8>;<6 x i32>;<3 x i16>;<3 x double>;<16 x half>;[4 x <1 x half>];[4 x half];{i32, float};[2 x ptr];[2 x i32];[3 x i8];[2 x float];[2 x fp128];[2 x i128];" +
		"[3 x <2 x float>];[2 x <16 x i1>];[2 x {i64, double}];{i8, i128};[3 x double];[4 x float];[5 x double];[4 x i64]"
	onEachMachine(t, func(t *testing.T, a machine) {
		var cases []passedType
		for of := range strings.SplitSeq(types, ";") {
			// The crowd leaves all the registers, some, one or none.
			cases = append(cases, passedType{"ccc", of, 0}, passedType{"ccc", of, 5}, passedType{"ccc", of, 7}, passedType{"ccc", of, 9},
				passedType{"fastcc", of, 1}, passedType{"swiftcc", of, 3})
		}
		passBetweenCompilers(t, a, cases)
	})
}

func TestRandomTypesPassToAndFromLLVM(t *testing.T) {
	conventions := []string{"ccc", "ccc", "fastcc", "swiftcc"}
	onEachMachine(t, func(t *testing.T, a machine) {
		for _, random := range seeds.Each(2) {
			var cases []passedType
			for range 100 {
				cases = append(cases, passedType{conventions[random.IntN(len(conventions))], randomType(random, a, 2), random.IntN(10)})
			}
			passBetweenCompilers(t, a, cases)
		}
	})
}

func randomType(random *rand.Rand, a machine, depth int) string {
	scalars := []string{"i8", "i16", "i32", "i64", "ptr", "float", "double", "half", "bfloat", "float", "double", "i128", "fp128", "i24", "i96", "i192"}
	if a == x86 {
		scalars = append(scalars, "x86_fp80")
	}
	switch kind := random.IntN(3 + 2*depth); {
	case kind < 2:
		return scalars[random.IntN(len(scalars))]
	case kind == 2 && random.IntN(8) == 0:
		return fmt.Sprintf("<%d x i1>", 8<<random.IntN(3))
	case kind == 2 && a == aarch64: // LLVM crashes on <3 x float> on the stack
		return fmt.Sprintf("<%d x %s>", 1<<random.IntN(4), scalars[random.IntN(9)])
	case kind == 2:
		return fmt.Sprintf("<%d x %s>", 1+random.IntN(8), scalars[random.IntN(9)])
	case kind%2 == 0:
		return fmt.Sprintf("[%d x %s]", random.IntN(5), randomType(random, a, depth-1))
	}
	fields := make([]string, 1+random.IntN(4))
	for n := range fields {
		fields[n] = randomType(random, a, depth-1)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// passBetweenCompilers has a caller load arguments from @in, and a callee store them to @out. Either may be Tenon's.
func passBetweenCompilers(t *testing.T, a machine, cases []passedType) {
	var callees, callers, main strings.Builder
	for k, c := range cases {
		params := append(slices.Repeat([]string{"i64", "double"}, c.crowd), c.of, "i32", c.of, "float")
		var args []string
		var loads, stores strings.Builder
		for n, p := range params {
			args = append(args, fmt.Sprintf("%s %%a%d", p, n))
			fmt.Fprintf(&loads, "%%a%d = load %s, ptr getelementptr ([1024 x i8], ptr @in, i32 %[1]d)\n", n, p)
			fmt.Fprintf(&stores, "store %s, ptr getelementptr ([1024 x i8], ptr @out, i32 %d)\n", args[n], n)
		}
		head := fmt.Sprintf("%s %s @callee%d(%s)", c.convention, c.of, k, strings.Join(args, ", "))
		fmt.Fprintf(&callees, "define %s {\n%sret %s\n}\n", head, &stores, args[2*c.crowd])
		fmt.Fprintf(&callers, "declare %s\ndefine void @caller%d() {\n%s%%r = call %[1]s\n"+
			"store %[4]s %%r, ptr getelementptr ([1024 x i8], ptr @out, i32 30)\nret void\n}\n", head, k, &loads, c.of)
		fmt.Fprintf(&main, "void caller%d(void); try(caller%[1]d);\n", k)
	}
	const variables = "@in = external global i8, align 64\n@out = external global i8, align 64\n"
	driver := a.compile(t, testenv.Run(t, []byte(`
		int dprintf(int, const char *, ...);
		_Alignas(64) unsigned long in[4096], out[4096];
		__attribute__((constructor)) static void fill(void) {
			for (int n = 0; n < sizeof in; n++) ((char *)in)[n] = 129 + n % 61;
		}
		static void try(void (*call)(void)) {
			unsigned long sum = 0;
			call();
			for (int n = 0; n < 4096; n++) sum = 31 * sum + out[n] + (sum >> 40), out[n] = 0;
			dprintf(1, "%lx\n", sum);
		}
		int main(void) {`+main.String()+"}"), "clang-22", "--target="+a.triple(), "-c", "-emit-llvm", "-xc", "-", "-o", "-"), tenon.CompileOptions{})
	callee, caller := []byte(variables+callees.String()), []byte(variables+callers.String())
	ourCallee, ourCaller := a.compile(t, callee, tenon.CompileOptions{}), a.compile(t, caller, tenon.CompileOptions{})
	theirCallee, theirCaller := a.llc(t, callee, "-O1"), a.llc(t, caller, "-O1")
	run := func(objects ...[]byte) []string {
		out, err := a.try(t, patience, t.TempDir(), a.link(t, append(objects, driver)...))
		if err != nil || strings.Count(out, "\n") != len(cases) {
			t.Fatalf("%v at %v", err, cases[min(len(cases)-1, strings.Count(out, "\n"))])
		}
		return strings.Fields(out)
	}
	want, called, calling := run(theirCallee, theirCaller), run(ourCallee, theirCaller), run(theirCallee, ourCaller)
	for k, c := range cases {
		if called[k] != want[k] || calling[k] != want[k] {
			t.Errorf("%v: LLVM alone gives %s, with Tenon's callee %s, and with Tenon's caller %s", c, want[k], called[k], calling[k])
		}
	}
}
