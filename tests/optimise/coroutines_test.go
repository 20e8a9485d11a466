package optimise

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
)

var (
	all        = flag.Bool("all", false, "run every coroutine program, with debug info too")
	coroutines = flag.Int("coroutines", 10, "how many random C++ coroutines to run")
)

const coroData = "../coro/testdata"

var cxxLibraries = []string{"-lstdc++", "-lm", "-lpthread"}

func TestCoroutinePrograms(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(coroData, "programs", "*.expected"))
	check(t, err)
	for _, expected := range paths {
		path := strings.TrimSuffix(expected, ".expected")
		name := filepath.Base(path)
		module, err := os.ReadFile(path + ".ll")
		if err != nil && !*all && name != "generators" && name != "exceptions" && name != "symmetric_transfer" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pipeline := "default<O1>"
			if err != nil {
				module, pipeline = unoptimised(t, path+".cpp", "-g"), "default<O1;c++>"
			}
			m := read(t, module)
			optimiseDescribed(t, m, pipeline)
			program{module: m, link: cxxLibraries}.expect(t, string(readFile(t, expected)))
		})
	}
}

// Each program breaks if the optimiser does what LLVM's does. None needs to be known as C++ for that.
func TestRulesOfCoroutines(t *testing.T) {
	for name, prints := range map[string]string{
		"frame_outlives_caller": "first 41\nsecond 41\n", "thread_id": "another thread\n", "elided_frame_runs_off": "child\nlive 0\n",
		"first_write_after_join": "42\n", "hoisted_address": "1 1\n2 1\n3 1\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := read(t, unoptimised(t, filepath.Join(coroData, "rules", name+".cpp")))
			optimise(t, m, "default<O1>")
			program{module: m, link: cxxLibraries}.expect(t, prints)
		})
	}
}

func TestNestedGeneratorsCostNothing(t *testing.T) {
	t.Parallel()
	m := read(t, unoptimised(t, "testdata/chain.cpp", "-g"))
	report, err := tenon.Opt(m, "default<O1>", tenon.OptOptions{Remarks: func(kind pass.RemarkKind, name string) bool { return kind == pass.Missed && name == "coro-elide" }})
	check(t, err)
	if len(m.Definitions()) != 1 || strings.Contains(string(write(t, m, tenon.Text)), "= alloca") || m.Lookup("_Znwm") != nil {
		t.Errorf("%v\n%s", report.Remarks, write(t, m, tenon.Text))
	}
	program{module: m, link: cxxLibraries}.expect(t, "59431\n")
}

func TestRandomCoroutines(t *testing.T) {
	const batch = 25
	random := filepath.Join(coroData, "random")
	for first := *firstSeed; first < *firstSeed+*coroutines; first += batch {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			source, runtime := filepath.Join(t.TempDir(), "random.cpp"), filepath.Join(t.TempDir(), "runtime.o")
			check(t, os.WriteFile(source, []byte(corogen.RandomCXX(first, min(batch, *coroutines))), 0o666))
			testenv.Run(t, nil, "clang-22", "-std=c++20", "-c", "-o", runtime, filepath.Join(random, "runtime.cpp"))
			module := unoptimised(t, source, "-I"+random)
			p := program{module: read(t, module), link: append([]string{runtime}, cxxLibraries...)}
			optimise(t, p.module, "default<O0;c++>")
			want, err := p.run(t, "llc")
			check(t, err)
			p.module = read(t, module)
			optimise(t, p.module, "default<O1;c++>")
			p.expect(t, want)
		})
	}
}

func TestElidedFrameIsNeverFreed(t *testing.T) {
	t.Parallel()
	module := unoptimised(t, "testdata/detached.cpp")
	for _, pipeline := range []string{"default<O1>", "coro-early,presplit-opt,coro-split<leaves>,coro-elide,coro-split,coro-cleanup"} {
		m := read(t, module)
		optimise(t, m, pipeline)
		program{module: m, link: cxxLibraries}.expect(t, "child\ndone\n")
	}
}

// The coroutine takes the address on one thread, and is resumed on another.
func TestAThreadLocalsAddressOutlivesASuspend(t *testing.T) {
	for _, pipeline := range []string{"coro", "default<O1>"} {
		m := read(t, readFile(t, "testdata/thread_local_address.ll"))
		m.SetTriple(target.OfGo(runtime.GOOS, runtime.GOARCH).String())
		optimise(t, m, pipeline)
		program{module: m}.expect(t, "1 1 1\n")
	}
}
