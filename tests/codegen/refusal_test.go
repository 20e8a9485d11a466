package codegen

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native/driver"
)

func function(attributes, body string) string {
	return "define void @f(ptr %p) " + attributes + " {\n" + body + "\nret void\n}"
}

var refusals = []struct {
	only         machine
	name, source string
}{
	{"", "the type ppc_fp128", function("", "load volatile ppc_fp128, ptr %p")},
	{aarch64, "the type x86_fp80", function("", "load volatile x86_fp80, ptr %p")},
	{"", "the type <vscale x 4 x i32>", function("", "load volatile <vscale x 4 x i32>, ptr %p")},
	{"", "the type <vscale x 4 x i32>", function("", "%q = getelementptr <vscale x 4 x i32>, ptr %p, i64 1\nstore i8 0, ptr %q")},
	{"", "the type <vscale x 4 x i32>", function("", "%q = alloca <vscale x 4 x i32>\nstore ptr %q, ptr %p")},
	{x86, "the type ptr addrspace(257)", function("", "load volatile i64, ptr addrspace(257) null")},
	{x86, "the type ptr addrspace(256)", function("", "store i8 0, ptr addrspace(256) inttoptr (i64 40 to ptr addrspace(256))")},
	{"", "a value of 100000 elements", function("", "load volatile [100000 x i8], ptr %p")},
	{"", "an integer of 20000 bits", function("", "%x = load i20000, ptr %p\n%y = mul i20000 %x, %x\nstore i20000 %y, ptr %p")},
	{"", "a stack frame of more than", function("", "%q = alloca [4000000000 x i8]\nstore ptr %q, ptr %p")},
	{"", "the intrinsic llvm.get.rounding", function("", "call i32 @llvm.get.rounding()")},
	{"", "llvm.aarch64.neon.faddp on float", function("", "call float @llvm.aarch64.neon.faddp.f32(float 1.0, float 2.0)")},
	{"", "llvm.aarch64.neon.uaddv on <2 x float>", function("", "call i32 @llvm.aarch64.neon.uaddv.i32.v2f32(<2 x float> poison)")},
	{"", `the operand bundle "deopt"`, function("", `call void %p() ["deopt"()]`)},
	{"", "the calling convention ghccc", function("", "call ghccc void %p()")},
	{"", "landingpad on i32", function("personality ptr @f", "invoke void %p() to label %ok unwind label %pad\npad: %e = landingpad i32 cleanup\nresume i32 %e\nok:")},
	{"", "the type token", function("personality ptr @f", "invoke void %p() to label %ok unwind label %pad\npad: cleanuppad within none []\nunreachable\nok:")},
	{"", "a musttail call with variadic arguments", "define void @f(ptr %p, ...) {\nmusttail call void (ptr, ...) %p(ptr %p, ...)\nret void\n}"},
	{"", "the attribute naked", "define void @f() naked {\nunreachable\n}"},
	{"", `the attribute "split-stack"`, function(`"split-stack"`, "")},
	{"", `the attribute "patchable-function-entry"`, function(`"patchable-function-entry"="4"`, "")},
	{x86, `the inline assembly constraint "A"`, function("", `call i64 asm "rdtsc", "=A"()`)},
	{x86, `the inline assembly constraint "~{rbp}"`, function(`"frame-pointer"="all"`, `call void asm "xor %ebp, %ebp", "~{rbp}"()`)},
	{x86, `the inline assembly constraint "={xmm15}"`, function("", `call double asm "", "={xmm15}"()`)},
	{"", "prefix or prologue data", function("prefix i32 1", "")},
	{x86, "passing an AVX register", `define void @f(<8 x float> %v) "target-features"="+avx" {` + "\nret void\n}"},
	{"", `the assembly statement "frobnicate"`, function("", `call void asm "nop; frobnicate", ""()`)},
	{"", "a variable of 4000000000 bytes", "@f = global [4000000000 x i8] zeroinitializer"},
	{"", "which no relocation can express", "@f = global i64 xor (i64 ptrtoint (ptr @f to i64), i64 1)"},
	{"", "an address in 2 bytes", "@f = global i16 ptrtoint (ptr @f to i16)"},
	{"", "a value of more than 65536 elements", function("", "load volatile [300 x [300 x i8]], ptr %p")},
	{"", "a value of 131072 elements", function("", "load volatile i8388608, ptr %p")},
	{"", "a value of 2147483648 elements", function("", "load volatile <2147483648 x i1>, ptr %p")},
	{"", "arguments of more than 65536 elements", function("", "call void %p([40000 x i8] poison, [40000 x i8] poison)")},
	{"", "take more than 1048576 instructions", function("", "%x = load [60000 x i8], ptr %p"+strings.Repeat("\nstore volatile [60000 x i8] %x, ptr %p", 10))},
	{"", "bytes of arguments", function("", "call void %p(ptr byval([2000000000 x i8]) %p)")},
	{"", "more than 1 MiB of arguments", "define void @f(ptr byval([2000000 x i8]) %p) {\nmusttail call void @f(ptr byval([2000000 x i8]) %p)\nret void\n}"},
	{"", "an alignment of 4294967296", function("", "call void %p(ptr byval(i8) align 4294967296 %p)")},
	{"", "an alignment of 4294967296", function("", "%n = load i64, ptr %p\n%q = alloca i8, i64 %n, align 4294967296\nstore ptr %q, ptr %p")},
	{"", "an alignment of 1073741824", function("align 1073741824", "")},
	{"", "an alignment of 1073741824", "@f = global i8 1, align 1073741824"},
	{"", "bytes of initialised variables", "@f = constant [2000000000 x i8] zeroinitializer"},
	{"", "bytes of initialised variables", "@e = global i8 1, align 268435456\n@f = global i8 1, align 268435456"},
	{x86, "the target feature -sse2", function(`"target-features"="+cx8,-sse2"`, "")},
	{"", "appending linkage", "@f = appending global [1 x i32] [i32 1]"},
}

func TestRefusalsNameTheConstructAndItsPlace(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		for _, c := range refusals {
			if c.only != "" && c.only != a {
				continue
			}
			_, err := tenon.Compile(load(t, []byte(c.source)), tenon.CompileOptions{Target: a.triple()})
			refusal, ok := errors.AsType[*codegen.Unsupported](err)
			if !ok || !strings.Contains(refusal.Construct, c.name) || !strings.Contains(err.Error(), "@f: ") {
				t.Errorf("got %v, want a refusal of %s in\n%s", err, c.name, c.source)
			}
		}
	})
}

func TestRefusalsOfWholeModules(t *testing.T) {
	for want, source := range map[string]string{
		"bytes of code":                       "define void @f() align 268435456 { ret void }\ndefine void @g() align 268435456 { ret void }",
		"calling fmod, in that very function": "define double @fmod(double %x, double %y) {\n%r = frem double %x, %y\nret double %r\n}",
	} {
		_, err := tenon.Compile(load(t, []byte(source)), tenon.CompileOptions{Target: x86.triple()})
		if refusal, ok := errors.AsType[*codegen.Unsupported](err); !ok || !strings.Contains(refusal.Construct, want) {
			t.Errorf("got %v, want a refusal of %s", err, want)
		}
	}
}

// Work that doubled with each level of this type would never end.
func TestASharedTypeIsSearchedOnce(t *testing.T) {
	source := "%t0 = type {}\n" + function("ssp", "%q = alloca %t100\nstore ptr %q, ptr %p")
	for n := range 100 {
		source += fmt.Sprintf("\n%%t%d = type {%%t%d, %%t%[2]d}", n+1, n)
	}
	if object := x86.compile(t, []byte(source), tenon.CompileOptions{}); strings.Contains(string(object), "__stack_chk_fail") {
		t.Error("a function with no buffer has a stack protector")
	}
}

func TestLLVMCompilesWhatIsRefused(t *testing.T) {
	const source = `
		define i32 @main() {
		  %mode = call i32 @llvm.get.rounding()
		  %status = sub i32 %mode, 1
		  ret i32 %status
		}`
	testenv.Need(t, "llc-22")
	for _, a := range []machine{x86, aarch64} {
		input, notes, err := driver.Compile(t.Context(), "input.ll", load(t, []byte(source)), driver.Options{Target: a.triple()})
		if err != nil || len(notes) != 1 || !strings.Contains(notes[0].Message, "llvm.get.rounding, so the installed LLVM compiles") {
			t.Fatalf("got %v, with the notes %v", err, notes)
		}
		a.expect(t, "", a.link(t, input.Data))
	}

	t.Setenv("PATH", t.TempDir())
	_, _, err := driver.Compile(t.Context(), "input.ll", load(t, []byte(source)), driver.Options{Target: x86.triple()})
	if _, refused := errors.AsType[*codegen.Unsupported](err); !refused {
		t.Errorf("with no LLVM: got %v, want the refusal", err)
	}
}
