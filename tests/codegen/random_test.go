package codegen

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/tests/internal/irgen"
)

// features returns those of the baseline and of a newer CPU, in turn.
func (a machine) features(seed uint64) target.Features {
	if a != x86 || seed%2 == 0 {
		return 0
	}
	return must(target.Parse(a.triple()).CPU("x86-64-v3"))
}

func TestOperationsAgreeWithFolding(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		const functions = 500
		floats := []ir.Type{ir.Half, ir.BFloat, ir.FP128}
		if a == x86 {
			floats = append(floats, ir.X86FP80)
		}
		var main strings.Builder
		main.WriteString("@format = constant [6 x i8] c\"@f%d \\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {\n")
		for n := range functions {
			fmt.Fprintf(&main, `%%wrong%d = call i1 @f%[1]d()
				br i1 %%wrong%[1]d, label %%say%[1]d, label %%next%[1]d
				say%[1]d: call i32 (ptr, ...) @printf(ptr @format, i32 %[1]d)
				br label %%next%[1]d
				next%[1]d:
				`, n)
		}
		main.WriteString("ret i32 0\n}\n")
		for seed, random := range seeds.Each(10) {
			source := []byte(text.String(irgen.Operations(random, functions, floats...)) + main.String())
			if !a.expect(t, "", a.link(t, a.compile(t, source, tenon.CompileOptions{Features: a.features(seed)}))) {
				t.Fatalf("seed %d: those functions are wrong in %s", seed, keep(source))
			}
		}
	})
}

// LLVM 22's own builds of about one program in fifteen crash with tailcc on x86-64. A few more are wrong at -O0 on AArch64.
func withoutTailCC(source string) []byte {
	return []byte(strings.ReplaceAll(source, "tailcc", "fastcc"))
}

// Each program is compiled whole, and then with every other function left to LLVM, so that calls and exceptions cross.
func TestRandomProgramsAgreeWithLLVM(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		for seed, random := range seeds.Each(12) {
			p := irgen.NewProgram(random, 8)
			whole := []byte(p.Text(func(int) bool { return true }))
			want, err := a.try(t, patience, "", a.link(t, a.llc(t, withoutTailCC(string(whole)), "-O1")))
			if err != nil {
				t.Fatalf("seed %d: LLVM's build of %s: %v", seed, keep(whole), err)
			}
			for _, options := range []tenon.CompileOptions{{}, {Passes: "mem2reg"}, {Passes: "mem2reg,simplifycfg"}, {OptLevel: 1}} {
				if options.Features = a.features(seed); !a.expect(t, want, a.link(t, a.compile(t, whole, options))) {
					t.Fatalf("seed %d with %+v: %s", seed, options, keep(whole))
				}
			}
			ours, theirs := withoutTailCC(p.Text(func(n int) bool { return n%2 == 0 })), withoutTailCC(p.Text(func(n int) bool { return n%2 == 1 }))
			if !a.expect(t, want, a.link(t, a.compile(t, ours, tenon.CompileOptions{Passes: "mem2reg"}), a.llc(t, theirs, "-O1"))) {
				t.Fatalf("seed %d: %s with LLVM's %s", seed, keep(ours), keep(theirs))
			}
		}
	})
}

func TestCsmithAgreesWithLLVM(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		compared := 0
		for seed := range seeds.Each(5) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				module := irgen.Csmith(t, seed, "--target="+a.triple(), []string{"-O2", "-O0", "-O1", "-O3", "-Os"}[seed%5])
				// Nearly all that end do so at once.
				if want, err := a.try(t, time.Second, "", a.link(t, a.llc(t, module, "-O0"))); err == nil {
					compared++
					a.expect(t, want, a.link(t, a.compile(t, module, tenon.CompileOptions{Features: a.features(seed)})))
				}
			})
		}
		t.Log(compared, "programs compared")
	})
}
