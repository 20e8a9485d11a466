package wasm

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/sandbox"
	"github.com/tenon/tenon/tests/internal/wasi"
)

var (
	programs = flag.String("programs", "", "run the programs in this `folder` in every host")
	torture  = flag.String("torture", "", "run GCC's tests in this `folder`")
	level    = flag.Int("level", 0, "compile unoptimised programs at this `level`")
)

// inEveryHost runs a command under wazero, Node and, with cgo, wasmtime.
func inEveryHost(t *testing.T, program []byte, want string) {
	t.Run("wazero", func(t *testing.T) { compare(t, output(t, program), want) })
	t.Run("node", func(t *testing.T) {
		compare(t, string(testenv.Run(t, nil, "node", "--no-warnings", "--no-turbo-fast-api-calls", "testdata/wasi.js", write(t, "a.wasm", program))), want)
	})
	if !wasi.HasWasmtime {
		return
	}
	t.Run("wasmtime", func(t *testing.T) {
		out := must(os.Create(write(t, "out", nil)))
		process := wasi.Process{Args: []string{"program"}, Root: t.TempDir(), Stdin: must(os.Open(os.DevNull)), Stdout: out, Stderr: out}
		status, err := must(wasi.Wasmtime(program, wasi.Options{}))(process)
		if err = errors.Join(err, out.Close(), process.Stdin.Close()); status != 0 || err != nil {
			t.Fatal(status, err)
		}
		compare(t, read(out.Name()), want)
	})
}

func TestPrograms(t *testing.T) {
	if *programs == "" {
		t.Skip("skipped: it needs -programs")
	}
	for _, path := range must(filepath.Glob(filepath.Join(*programs, "*.bc"))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			name, _, _ := strings.Cut(filepath.Base(path), ".")
			options := tenon.WasmOptions{Libraries: libraries(t, "c", "c++", "c++abi")}
			if strings.Contains(path, ".raw.") {
				options.OptLevel = *level
			}
			inEveryHost(t, compile(t, options, read(path)), read(filepath.Join(*programs, name+".expected")))
		})
	}
}

func TestCoroutines(t *testing.T) {
	const folder = "../coro/testdata/programs/"
	// These are the ones that need no exceptions, threads or mmap.
	names := strings.Fields("symmetric_transfer byval_sret await_suspend_kinds overaligned custom_alloc generators protocol_parser server_handler throughput when_all")
	if *programs == "" {
		names = names[:3]
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := clang(t, folder+name+".cpp", "-std=c++20", "-fno-exceptions", "-O2", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
			// Two sums do not fit a long of 32 bits.
			want := strings.NewReplacer("500000500000", fmt.Sprint(500000500000%(1<<32)), "504003622624", fmt.Sprint(504003622624%(1<<32)))
			for level := range 2 {
				program := compile(t, tenon.WasmOptions{Libraries: libraries(t, "c", "c++", "c++abi"), OptLevel: level}, source)
				t.Run(fmt.Sprint("O", level), func(t *testing.T) { inEveryHost(t, program, want.Replace(read(folder+name+".expected"))) })
			}
		})
	}
}

// A test that fails counts only if LLVM's build of the same IR passes.
func TestTorture(t *testing.T) {
	if *torture == "" {
		t.Skip("skipped: it needs -torture")
	}
	libc, passed := libraries(t, "c"), 0
	passes := func(level int, extra []tenon.LinkInput, sources ...string) error {
		program, err := tryCompile(tenon.WasmOptions{Libraries: extra, OptLevel: level}, sources...)
		if err != nil {
			program, err = tryCompile(tenon.WasmOptions{Libraries: append(extra, libc...), OptLevel: level}, sources...)
		}
		if status := 0; err == nil {
			if status, err = sandbox.Run(t.Context(), program, sandbox.Options{Timeout: 20 * time.Second}); status != 0 {
				err = sandbox.Exit(status)
			}
		}
		return err
	}
	for n, path := range must(filepath.Glob(filepath.Join(*torture, "*.c"))) {
		form := forms[n%len(forms)]
		source, err := exec.Command("clang-22", append(form, "--target=wasm32-wasi", "-w", "-std=gnu17", "-fpermissive", "-emit-llvm", "-c", "-o", "-", path)...).Output()
		if err != nil {
			continue
		}
		if err = passes(levelFor(form), nil, string(source)); err == nil {
			passed++
			continue
		}
		llc := exec.Command("llc-22", "-filetype=obj")
		llc.Stdin = bytes.NewReader(source)
		if object, failure := llc.Output(); failure == nil && passes(0, []tenon.LinkInput{{Name: "llvm.o", Data: object}}) == nil {
			t.Errorf("%s %s: %v", filepath.Base(path), form, err)
		} else {
			t.Logf("%s fails with LLVM too: %.200v", filepath.Base(path), err)
		}
	}
	t.Log(passed, "passed")
}

// Each program prints the same natively, with the system's C library, as with the built-in one.
func TestBuiltInLibrary(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/libc/*.c")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			native := filepath.Join(t.TempDir(), "native")
			testenv.Run(t, nil, "clang-22", "-w", "-fno-builtin", "-o", native, path, "-lm")
			program := compile(t, tenon.WasmOptions{}, clang(t, path, "-fno-builtin", "-O1", "-emit-llvm"))
			compare(t, output(t, program), string(testenv.Run(t, nil, native)))
		})
	}
}

// Tenon's objects link with wasm-ld, and clang's with Tenon, and each calls the other.
func TestObjectsCrossLinkers(t *testing.T) {
	flags := []string{"-std=c++20", "-fno-exceptions", "-fno-rtti", "-O1"}
	theirs := []byte(clang(t, "testdata/abi.cpp", append(flags, "-DSIDE=left", "-DOTHER=right", "-DMAIN")...))
	source := clang(t, "testdata/abi.cpp", append(flags, "-DSIDE=right", "-DOTHER=left", "-emit-llvm")...)
	ours := compile(t, tenon.WasmOptions{Kind: tenon.WasmObject}, source)
	const want = "start\nstart\nleft: 0 wrong\nright: 0 wrong\n2 calls\nend\nend\n"

	inputs := append([]tenon.LinkInput{{Name: "left.o", Data: theirs}, {Name: "right.o", Data: ours}}, libraries(t, "c")...)
	compare(t, output(t, compile(t, tenon.WasmOptions{Libraries: inputs})), want)
	// This start-up file leaves the constructors and destructors to the linker.
	inputs = append(inputs, tenon.LinkInput{Name: "crt1.o", Data: []byte(read(testenv.NeedWASI(t) + "/crt1-command.o"))})
	compare(t, output(t, compile(t, tenon.WasmOptions{Libraries: inputs})), want)

	linked := filepath.Join(t.TempDir(), "a.wasm")
	testenv.Run(t, nil, "clang-22", "--target=wasm32-wasi", "-w", "-Wl,--fatal-warnings", "-o", linked, write(t, "left.o", theirs), write(t, "right.o", ours))
	compare(t, output(t, []byte(read(linked))), want)
}
