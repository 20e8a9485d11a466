package coro

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
)

const includeFreestanding = "-Itestdata/freestanding"

func TestTargetsCompile(t *testing.T) {
	t.Parallel()
	wasmExceptions := []string{"-wasm-enable-eh", "-exception-model=wasm", "-mattr=+exception-handling"}
	for _, target := range []struct {
		name, triple string
		clang, llc   []string
		tailCalls    bool
		has          string
	}{
		{name: "windows", triple: "x86_64-pc-windows-msvc", tailCalls: true, has: "cleanuppad"},
		{name: "windows-arm64", triple: "aarch64-pc-windows-msvc", tailCalls: true, has: "catchswitch"},
		{name: "mingw", triple: "x86_64-w64-windows-gnu", tailCalls: true},
		{name: "macos", triple: "arm64-apple-macos14", tailCalls: true},
		{name: "i386", triple: "i386-linux-gnu", tailCalls: true},
		{name: "riscv32", triple: "riscv32-linux-gnu", tailCalls: true},
		{name: "ppc64le", triple: "powerpc64le-linux-gnu"},
		{name: "wasm", triple: "wasm32-wasip1"},
		{name: "wasm-tail-call", triple: "wasm32-wasip1", clang: []string{"-mtail-call"}, tailCalls: true},
		{name: "wasm-exceptions", triple: "wasm32-wasip1", clang: []string{"-fwasm-exceptions"}, llc: wasmExceptions, has: "catchswitch"},
	} {
		for _, form := range []corogen.Form{"O0g", "raw", "opt"} {
			count := 3
			if *all {
				count = 20
			} else if form != "opt" {
				continue
			}
			sampled(t, 1, target.name+"/"+string(form), func(t *testing.T) {
				source := writeFile(t, t.TempDir(), "random.cpp", corogen.RandomCXX(0, count))
				flags := append([]string{includeRandom, includeFreestanding, "--target=" + target.triple}, target.clang...)
				lowered := lower(t, 22, compile(t, 22, form, source, flags...), "coro")
				if got := bytes.Contains(lowered, []byte("musttail call")); got != target.tailCalls {
					t.Errorf("symmetric transfer uses musttail: %t, want %t", got, target.tailCalls)
				}
				mentions(t, string(lowered), target.has)
				testenv.Run(t, lowered, "llc-22", append([]string{"-O1", "-filetype=null"}, target.llc...)...)
			})
		}
	}
}

func TestOtherMachinesRun(t *testing.T) {
	t.Parallel()
	for emulator, triple := range map[string]string{"qemu-arm": "arm-linux-gnueabihf", "qemu-aarch64": "aarch64-linux-gnu"} {
		for _, p := range programs(".cpp") {
			for _, form := range []corogen.Form{"O0", "opt"} {
				if p.llvmGetsWrong() {
					continue
				}
				sampled(t, 20, triple+"/"+p.name()+"/"+string(form), func(t *testing.T) {
					testenv.Need(t, triple+"-g++")
					target := "--target=" + triple
					module := p.module(t, 22, form, target)
					lowered := lower(t, 22, module, "coro")
					// The output depends on the size of long, so it comes from LLVM's lowering.
					want := run(t, testenv.Need(t, emulator), link(t, 22, lowerByLLVM(t, module, form), target, "-O1", "-static"))
					expect(t, want.Stdout, emulator, link(t, 22, lowered, target, "-O1", "-static"))
				})
			}
		}
	}
}

// TestWindowsRuns throws through funclets. Wine's msvcrt has all that Microsoft's exceptions need.
func TestWindowsRuns(t *testing.T) {
	if _, asked := seeds.Span(0); !*all && asked == 0 {
		t.Skip("skipped: Wine runs only under -all or -seeds")
	}
	const target = "--target=x86_64-pc-windows-msvc"
	dir, wine := t.TempDir(), testenv.Need(t, "wine")
	env := []string{"WINEPREFIX=" + dir, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml="}
	t.Cleanup(func() { command{args: []string{"wineserver", "-w"}, env: env}.run(t) })
	imports := filepath.Join(dir, "msvcrt.lib")
	testenv.Run(t, nil, "llvm-dlltool-22", "-m", "i386:x86-64", "-d", "testdata/freestanding/msvcrt.def", "-l", imports)
	runOnWindows := func(t *testing.T, module []byte, level string) result {
		t.Helper()
		program := filepath.Join(t.TempDir(), "program.exe")
		testenv.Run(t, module, "clang++-22", target, level, "-std=c++20", "-w", "-fuse-ld=lld", "-nostdlib", "-Wl,-entry:start,-subsystem:console",
			"testdata/random/runtime.cpp", "testdata/freestanding/windows.cpp", imports, "-x", "ir", "-", "-o", program)
		return command{args: []string{wine, program}, env: env}.run(t)
	}
	eachBatch(t, 0, 25, func(t *testing.T, first, count int) {
		source := writeFile(t, t.TempDir(), "random.cpp", corogen.RandomCXX(first, count))
		for form, level := range map[corogen.Form]string{"O0": "-O0", "opt": "-O2"} {
			module := compile(t, 22, form, source, includeRandom, includeFreestanding, target)
			want := complete(t, runOnWindows(t, lowerByLLVM(t, module, form), level), count)
			if got := runOnWindows(t, lower(t, 22, module, "coro"), level); got.Stdout != want {
				t.Errorf("%s: %s\n%s", form, firstDifference(want, got), got.Stderr)
			}
		}
	})
}
