package coro

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
)

const includeRandom = "-Itestdata/random"

var buildRuntime = sync.OnceValues(func() (string, error) {
	object := filepath.Join(scratch, "runtime.o")
	return object, exec.Command("clang++-22", "-std=c++20", "-O2", "-c", "testdata/random/runtime.cpp", "-o", object).Run()
})

func runtimeObject(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "clang++-22")
	object, err := buildRuntime()
	check(t, err)
	return object
}

// eachBatch runs a subtest for each file's worth of seeds.
func eachBatch(t *testing.T, sample, perFile int, test func(t *testing.T, first, count int)) {
	t.Helper()
	if *all {
		sample = 1000
	}
	start, count := seeds.Span(uint64(sample))
	for first, end := int(start), int(start+count); first < end; first += perFile {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			test(t, first, min(perFile, end-first))
		})
	}
}

// reference returns what random cases print when Tenon has no part in them: a line for each.
func reference(t *testing.T, module []byte, count int) string {
	t.Helper()
	return complete(t, run(t, link(t, 22, module, runtimeObject(t))), count)
}

// unoptimizedReference is reference for C++. LLVM's lowering of optimised coroutines is not always right.
func unoptimizedReference(t *testing.T, source string, count int) string {
	t.Helper()
	return reference(t, lowerByLLVM(t, compile(t, 22, "O0", source, includeRandom), "O0"), count)
}

func complete(t *testing.T, got result, count int) string {
	t.Helper()
	if got.Status != 0 || strings.Count(got.Stdout, "\n") != count || strings.Contains(got.Stdout, ":") {
		t.Fatalf("the reference itself fails: %+v", got)
	}
	return got.Stdout
}

// agrees runs lowered cases, with frames that are no better aligned than they have to be.
func agrees(t *testing.T, want, how string, lowered []byte, flags ...string) {
	t.Helper()
	got := run(t, link(t, 22, lowered, append(flags, runtimeObject(t))...), "misalign")
	if got != (result{Stdout: want}) {
		t.Errorf("%s %v: %s\n%.2000s", how, flags, firstDifference(want, got), got.Stderr)
	}
}

func firstDifference(want string, got result) string {
	lines := append(strings.Split(got.Stdout, "\n"), "")
	for i, line := range strings.Split(want, "\n") {
		if lines[i] != line {
			return fmt.Sprintf("want %q, got %q and status %d", line, lines[i], got.Status)
		}
	}
	return fmt.Sprint("status ", got.Status)
}

func TestRandomCXX(t *testing.T) {
	t.Parallel()
	eachBatch(t, 10, 25, func(t *testing.T, first, count int) {
		source := writeFile(t, t.TempDir(), "random.cpp", corogen.RandomCXX(first, count))
		want := unoptimizedReference(t, source, count)
		for _, form := range []corogen.Form{"O0", "raw", "opt"} {
			module := compile(t, 22, form, source, includeRandom)
			agrees(t, want, string(form), lower(t, 22, module, "coro"), "-O0")
			if form.Optimized() {
				// The optimiser acts on alias metadata and attributes, and so shows any that are wrong.
				agrees(t, want, "opt with elision", lower(t, 22, module, "coro-split<elide>"), "-O2")
			}
		}
		agrees(t, want, "prepared", lower(t, 22, prepared(t, 22, source, includeRandom), "coro-split<elide>"), "-O2")
		agrees(t, want, "without opt", lower(t, 22, compile(t, 22, "raw", source, includeRandom), withoutOpt), "-O2")
	})
}

// reshapers are passes that users' pipelines run before the split, and that give code shapes which -O2 does not.
var reshapers = []string{
	"sroa", "mem2reg", "instcombine<no-verify-fixpoint>", "early-cse<memssa>", "gvn", "newgvn", "gvn-hoist", "sccp", "adce", "dse", "memcpyopt",
	"simplifycfg", "simplifycfg<hoist-common-insts;sink-common-insts;switch-to-lookup;switch-range-to-icmp>", "jump-threading",
	"dfa-jump-threading", "correlated-propagation", "lower-switch", "break-crit-edges", "mergereturn", "mldst-motion", "sink", "reassociate",
	"lcssa", "loop-mssa(licm)", "loop(loop-rotate)", "loop(indvars)", "loop-mssa(simple-loop-unswitch<nontrivial>)", "loop-unroll<O3>",
	"loop-vectorize", "slp-vectorizer", "scalarizer", "tailcallelim", "speculative-execution", "fix-irreducible", "callsite-splitting",
	"separate-const-offset-from-gep", "consthoist", "move-auto-init", "infer-alignment",
}

func TestRandomCXXAfterRandomPasses(t *testing.T) {
	t.Parallel()
	eachBatch(t, 5, 10, func(t *testing.T, first, count int) {
		source := writeFile(t, t.TempDir(), "random.cpp", corogen.RandomCXX(first, count))
		want, module := unoptimizedReference(t, source, count), compile(t, 22, "raw", source, includeRandom)
		dice := rand.New(rand.NewPCG(uint64(first), 0))
		passes := []string{"coro-early"}
		for range 3 {
			for range 1 + dice.IntN(8) {
				passes = append(passes, "function("+reshapers[dice.IntN(len(reshapers))]+")")
			}
			pipeline := strings.Join(passes, ",")
			agrees(t, want, pipeline, lower(t, 22, testenv.Run(t, module, "opt-22", "-S", "-passes="+pipeline), "coro"), "-O0")
			passes = append(passes, "cgscc(inline,function-attrs,function(sroa))")
		}
	})
}

// TestRandomCXXOfOlderClangs takes its reference from clang 22, as the others' own lowering is not always right.
func TestRandomCXXOfOlderClangs(t *testing.T) {
	t.Parallel()
	eachBatch(t, 4, 25, func(t *testing.T, first, count int) {
		source := writeFile(t, t.TempDir(), "random.cpp", corogen.RandomCXX(first, count))
		want := unoptimizedReference(t, source, count)
		for _, version := range []int{16, 19} {
			agrees(t, want, fmt.Sprint("clang ", version), lower(t, version, compile(t, version, "opt", source, includeRandom), "coro"), "-O0")
		}
	})
}

// TestRandomCXXThroughCC meets ramps that were split and then inlined into other coroutines.
func TestRandomCXXThroughCC(t *testing.T) {
	t.Parallel()
	eachBatch(t, 5, 25, func(t *testing.T, first, count int) {
		dir := t.TempDir()
		// With elidable calls, all coroutines would be split at once.
		prelude := strings.Replace(string(readFile(t, "testdata/random/prelude.h")), "[[clang::coro_await_elidable]]", "", 1)
		writeFile(t, dir, "prelude.h", prelude)
		source := writeFile(t, dir, "random.cpp", corogen.RandomCXX(first, count))
		want := unoptimizedReference(t, source, count)
		module := quietly(t, "", "tenon cc clang++-22 -std=c++20 -w -O2 -g -S -emit-llvm -o - "+includeRandom+" "+source)
		agrees(t, want, "tenon cc", []byte(module), "-O1", "-Xclang", "-disable-llvm-passes")
	})
}

func TestRandomIR(t *testing.T) {
	t.Parallel()
	eachBatch(t, 40, 100, func(t *testing.T, first, count int) {
		want := reference(t, []byte(corogen.RandomIR(first, count, corogen.Plain)), count)
		for _, style := range []corogen.Style{corogen.Switch, corogen.Retcon} {
			module := []byte(corogen.RandomIR(first, count, style))
			agrees(t, want, string(style), lower(t, 22, module, "coro"), "-O0")
			promoted := lower(t, 22, testenv.Run(t, module, "opt-22", "-S", "-passes=mem2reg"), "coro")
			agrees(t, want, string(style)+" after mem2reg", promoted, "-O0")
			optimized, err := corogen.Optimize(t.Context(), 22, module)
			check(t, err)
			agrees(t, want, string(style)+" optimised", lower(t, 22, optimized, "coro"), "-O2")
		}
	})
}

// TestRandomIRThroughO2 leaves the typed helpers for clang to inline after the split.
func TestRandomIRThroughO2(t *testing.T) {
	t.Parallel()
	eachBatch(t, 40, 100, func(t *testing.T, first, count int) {
		want := reference(t, []byte(corogen.RandomIR(first, count, corogen.Plain)), count)
		agrees(t, want, "switch", lower(t, 22, []byte(corogen.RandomIR(first, count, corogen.Switch)), "mem2reg,coro"), "-O2")
	})
}

func TestRandomFrameSizes(t *testing.T) {
	t.Parallel()
	eachBatch(t, 10, 100, func(t *testing.T, first, count int) {
		source := writeFile(t, t.TempDir(), "random.cpp", corogen.RandomCXX(first, count))
		var sum tally
		sum.add(t, compile(t, 22, "opt", source, includeRandom), "opt")
		sum.ratios(t)
	})
}
