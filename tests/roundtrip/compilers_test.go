package roundtrip

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
)

var modules = flag.String("modules", "", "also check each pair of NAME.ll and NAME.bc in this `folder`")

const (
	macOS   = " --target=arm64-apple-macos12"
	windows = " --target=x86_64-pc-windows-msvc"
	linux   = " --target=x86_64-linux-gnu"
)

// compilations are a source of testdata with flags, and the first release of clang that takes them.
var compilations = []struct {
	since   int
	command string
}{
	{14, "plain.c -O0 -g -fno-discard-value-names" + linux},
	{14, "plain.c -O2 -g3 -gembed-source -gdwarf-5" + linux},
	{14, "plain.c -O3 -ffast-math -march=skylake-avx512 -fstack-protector-all -fPIC" + linux},
	{14, "plain.c -O2 -flto=thin" + linux},
	{14, "plain.c -O1 -ffp-model=strict -fprofile-instr-generate -fcoverage-mapping" + linux},
	{14, "plain.c -O1 -g -fsanitize=address,undefined -fsanitize-coverage=trace-pc-guard" + linux},
	{14, "plain.c -O1 -fsanitize=memory" + linux},
	{14, "plain.c -O1 -fsanitize=thread -fxray-instrument" + linux},
	{14, "plain.c -O1 -g -fsanitize=hwaddress --target=aarch64-linux-gnu"},
	{16, "plain.c -O2 -fsanitize=kcfi" + linux},
	{22, "plain.c -O1 -g -fsanitize=type -fextend-variable-liveness -gkey-instructions" + linux},
	{14, "plain.c -O2 -g" + macOS},
	{14, "plain.c -O2 -g -gcodeview" + windows},
	{14, "plain.c -O2 -g --target=armv7-linux-gnueabihf"},
	{14, "plain.c -O2 --target=i386-linux-gnu"},
	{14, "plain.c -O2 --target=powerpc64-linux-gnu"},
	{14, "plain.c -O2 -g --target=riscv64-linux-gnu -march=rv64gcv"},
	{14, "plain.c -O2 --target=s390x-linux-gnu"},
	{14, "plain.c -O2 --target=mips-linux-gnu"},
	{14, "plain.c -O2 -g --target=wasm32"},
	{14, "plain.c -Os --target=avr -mmcu=atmega328"},
	{14, "plain.c -Os --target=msp430"},
	{14, "classes.cpp -std=c++17 -O0 -g" + linux},
	{14, "classes.cpp -std=c++17 -O2 -g -fstrict-vtable-pointers" + linux},
	{14, "classes.cpp -std=c++17 -O2 -flto -fvisibility=hidden -fsanitize=cfi -fno-sanitize-ignorelist -fwhole-program-vtables" + linux},
	{14, "classes.cpp -std=c++17 -O1 -fsanitize=undefined" + linux},
	{16, "classes.cpp -std=c++17 -O2 --target=x86_64-fuchsia"},
	{14, "classes.cpp -std=c++17 -O1 -g -gcodeview" + windows},
	{19, "classes.cpp -std=c++17 -O1 -g --target=aarch64-linux-pauthtest"},
	{14, "funclets.cpp -std=c++17 -O2 -g" + windows},
	{14, "funclets.cpp -std=c++17 -O0 --target=wasm32 -fwasm-exceptions"},
	{14, "simd.c -O2 -g -ffreestanding --target=aarch64-linux-gnu -march=armv8.2-a+sve"},
	{14, "objects.m -O0 -g -fobjc-arc" + macOS},
	{14, "objects.m -O2 -g -fobjc-arc" + macOS},
	{14, "objects.m -O1 -fobjc-arc -fblocks -fobjc-runtime=gnustep-2.0" + linux},
	{14, "kernels.cl -cl-std=CL2.0 -O2 -g --target=spir64"},
	{16, "kernels.cl -cl-std=CL2.0 -O0 --target=spirv64"},
	{14, "kernels.cl -cl-std=CL2.0 -O0 -g -nogpulib --target=amdgcn-amd-amdhsa -mcpu=gfx900"},
	{14, "kernels.cl -cl-std=CL2.0 -O2 --target=nvptx64-nvidia-nvcl"},
	{14, "parallel.c -fopenmp=libomp -O0 -g" + linux},
	{14, "parallel.c -fopenmp=libomp -O2" + linux},
}

func TestWhatClangWrites(t *testing.T) {
	for _, release := range []int{14, 15, 16, 19, 22} {
		for _, c := range compilations {
			name := fmt.Sprintf("%d %s", release, c.command)
			if release < c.since || !sampled(name, 6) {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				args := strings.Fields("testdata/" + c.command + " -w -c -emit-llvm -o -")
				asBitcode := testenv.Run(t, nil, tool("clang", release), args...)
				checkAllDirections(t, testenv.Run(t, asBitcode, tool("llvm-dis", release)), asBitcode, release)
			})
		}
	}
}

func TestTheSameClangCompilesWhatComesBack(t *testing.T) {
	for _, release := range []int{16, 19, 22} {
		t.Run(strconv.Itoa(release), func(t *testing.T) {
			t.Parallel()
			clang := tool("clang", release)
			source := testenv.Run(t, nil, clang, strings.Fields("testdata/classes.cpp -std=c++17 -O1 -g -S -emit-llvm -o -"+linux)...)
			compile := func(module []byte) []byte {
				return testenv.Run(t, module, clang, strings.Fields("-x ir - -c -o -"+linux)...)
			}
			want, got := compile(source), mustConvert(t, source)
			if !bytes.Equal(compile(got.text), want) || !bytes.Equal(compile(got.bitcode), want) {
				t.Error("the object file differs from the original's")
			}
		})
	}
}

func TestRandomModules(t *testing.T) {
	for seed := range 200 {
		if !sampled(strconv.Itoa(seed), 25) {
			continue
		}
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			asText := testenv.Run(t, nil, "llvm-stress-22", "-size=300", "-seed="+strconv.Itoa(seed))
			checkAllDirections(t, asText, testenv.Run(t, asText, "llvm-as-22"), ir.DefaultVersion)
		})
	}
}

func TestGivenModules(t *testing.T) {
	if *modules == "" {
		return
	}
	paths, err := filepath.Glob(filepath.Join(*modules, "*.bc"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s holds no bitcode (error: %v)", *modules, err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".bc")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			asBitcode := readFile(t, path)
			m, err := parse(asBitcode, 0)
			if err != nil {
				t.Fatal(err)
			}
			release := m.Dialect.Version
			back := checkAllDirections(t, readFile(t, stem+".ll"), asBitcode, release)
			testenv.Run(t, back.text, tool("clang", release), "-w", "--target="+m.Triple, "-x", "ir", "-", "-c", "-emit-llvm", "-o", os.DevNull)
		})
	}
}
