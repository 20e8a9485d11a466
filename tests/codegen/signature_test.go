package codegen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

// A module that LLVM compiles may meet one of Tenon's, so they must also agree on types that C has no rule for.
func TestTypesPassToAndFromLLVM(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		types := strings.Split("i8;i24;i96;i128;i256;half;bfloat;fp128;<2 x float>;<8 x i8>;<4 x half>;<8 x i32>;<1 x i64>;<2 x ptr>;"+
			"{i32, float};[2 x ptr];[2 x i32];[3 x i8];[2 x float];[2 x fp128];[3 x <2 x float>];[2 x {i64, double}]", ";")
		var callees, callers, main strings.Builder
		for _, of := range types {
			// The crowd leaves all the registers, some, one or none.
			for _, crowd := range []int{0, 5, 7, 9} {
				name := fmt.Sprintf(`@"%s after %d"`, of, crowd)
				params := append(slices.Repeat([]string{"i64", "double"}, crowd), of, "i32", of, "float")
				var args []string
				var loads, stores strings.Builder
				for n, p := range params {
					args = append(args, fmt.Sprintf("%s %%a%d", p, n))
					fmt.Fprintf(&loads, "%%a%d = load %s, ptr getelementptr (i512, ptr @in, i32 %[1]d)\n", n, p)
					fmt.Fprintf(&stores, "store %s, ptr getelementptr (i512, ptr @out, i32 %d)\n", args[n], n)
				}
				head := fmt.Sprintf("%s %s(%s)", of, name, strings.Join(args, ", "))
				fmt.Fprintf(&callees, "define %s {\n%sret %s\n}\n", head, &stores, args[2*crowd])
				fmt.Fprintf(&callers, "declare %s\ndefine void @\"call %s() {\n%s%%r = call %[1]s\nstore %[4]s %%r, ptr getelementptr (i512, ptr @out, i32 30)\nret void\n}\n",
					head, name[2:], &loads, of)
				fmt.Fprintf(&main, "void f%d(void) __asm__(\"call %s);\n__attribute__((constructor)) static void t%[1]d(void) { try(%[3]s, f%[1]d); }\n", main.Len(), name[2:], name[1:])
			}
		}
		const variables = "@in = external global i8, align 64\n@out = external global i8, align 64\n"
		driver := a.compile(t, testenv.Run(t, []byte(`
			int printf(const char *, ...);
			_Alignas(64) unsigned char in[2048], out[2048];
			static void try(const char *name, void (*call)(void)) {
				unsigned long sum = 0;
				for (int n = 0; n < 2048; n++) in[n] = 129 + n % 61, out[n] = 0;
				call();
				for (int n = 0; n < 2048; n++) sum = 31 * sum + out[n];
				printf("%s: %lx\n", name, sum);
			}
			int main(void) {}
			`+main.String()), "clang-22", "--target="+a.triple(), "-c", "-emit-llvm", "-xc", "-", "-o", "-"), tenon.CompileOptions{})
		callee, caller := []byte(variables+callees.String()), []byte(variables+callers.String())
		theirCallee, theirCaller := a.llc(t, callee, "-O1"), a.llc(t, caller, "-O1")
		want, err := a.try(t, patience, "", a.link(t, driver, theirCallee, theirCaller))
		if err != nil || strings.Count(want, "\n") != 4*len(types) {
			t.Fatalf("LLVM's build printed %q: %v", want, err)
		}
		a.expect(t, want, a.link(t, driver, a.compile(t, callee, tenon.CompileOptions{}), theirCaller))
		a.expect(t, want, a.link(t, driver, theirCallee, a.compile(t, caller, tenon.CompileOptions{})))
	})
}
