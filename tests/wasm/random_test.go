package wasm

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/sandbox"
	"github.com/tenon/tenon/tests/internal/irgen"
)

// keep writes a failing module where it outlives the test.
func keep(source string) string {
	file := must(os.CreateTemp("", "wasm-*.ll"))
	must(file.WriteString(source))
	return must(file.Name(), file.Close())
}

func features(seed uint64) string { return []string{"", "+simd128,+tail-call"}[seed%2] }

func TestOperationsAgreeWithFolding(t *testing.T) {
	const functions = 400
	for seed, random := range seeds.Each(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			options, floats := tenon.WasmOptions{Features: features(seed)}, []ir.Type{ir.Half, ir.BFloat}
			if seed%4 >= 2 { // the built-in library has no sqrtl, fmodl and the like
				options.Libraries, floats = libraries(t, "c"), append(floats, ir.FP128)
			}
			source := text.String(irgen.Operations(random, functions, floats...))
			program, err := tryCompile(options, source)
			if err != nil {
				t.Fatalf("%v\nin %s", err, keep(source))
			}
			instance := start(t, program)
			for n := range functions {
				if differs, err := instance.Call(t.Context(), fmt.Sprint("f", n)); differs != int32(0) {
					t.Fatalf("@f%d gives %v, %v in %s", n, differs, err, keep(source))
				}
			}
		})
	}
}

// A program has no target, so LLVM's native build of it says what it prints.
func TestRandomProgramsAgreeWithLLVM(t *testing.T) {
	for seed, random := range seeds.Each(4) {
		p := irgen.NewProgramThatNeverThrows(random, 8)
		part := func(rest, of int) string { return p.Text(func(n int) bool { return n%of == rest }) }
		whole, native := part(0, 1), filepath.Join(t.TempDir(), "native")
		// LLVM 22's own builds of about one program in fifteen crash with tailcc.
		testenv.Run(t, []byte(strings.ReplaceAll(whole, "tailcc", "fastcc")), "clang++-22", "-w", "-o", native, "-xir", "-")
		want := string(testenv.Run(t, nil, native))
		for _, options := range []tenon.WasmOptions{{}, {Passes: "mem2reg"}, {Passes: "mem2reg,simplifycfg"}, {OptLevel: 1}} {
			options.Features = features(seed)
			sources := []string{whole}
			if options.Passes == "mem2reg" {
				sources = []string{part(0, 2), part(1, 2)}
			}
			if compare(t, output(t, compile(t, options, sources...)), want); t.Failed() {
				t.Fatalf("seed %d with %+v: %s", seed, options, keep(whole))
			}
		}
	}
}

// forms are the flags of clang that C programs are compiled with, in turn.
var forms = [][]string{{"-O2"}, {"-O0"}, {"-O1"}, {"-O3", "-msimd128"}, {"-Os", "-mtail-call"}, {"-O2", "-Xclang", "-disable-llvm-passes"}}

// levelFor has Tenon optimise the form that clang has left raw.
func levelFor(form []string) int {
	if slices.Contains(form, "-disable-llvm-passes") {
		return 1
	}
	return 0
}

func TestCsmithAgreesWithLLVM(t *testing.T) {
	testenv.NeedWASI(t)
	compared := 0
	for seed := range seeds.Each(6) {
		form := forms[seed%uint64(len(forms))]
		source := irgen.Csmith(t, seed, append(form, "--target=wasm32-wasi")...)
		object := testenv.Run(t, source, "llc-22", "-O0", "-filetype=obj")
		var want bytes.Buffer
		reference := compile(t, tenon.WasmOptions{Libraries: []tenon.LinkInput{{Name: "llvm.o", Data: object}}})
		if _, err := sandbox.Run(t.Context(), reference, sandbox.Options{Stdout: &want, Timeout: 300 * time.Millisecond}); err != nil {
			continue // some never end
		}
		if compared++; !strings.HasPrefix(want.String(), "checksum = ") {
			t.Fatalf("seed %d: LLVM's build printed %q", seed, &want)
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			compare(t, output(t, compile(t, tenon.WasmOptions{OptLevel: levelFor(form)}, string(source))), want.String())
		})
	}
	if t.Log(compared, "programs compared"); compared == 0 {
		t.Error("no program ended")
	}
}
