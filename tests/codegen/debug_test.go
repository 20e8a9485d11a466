package codegen

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

func verifyDWARF(t *testing.T, object []byte) {
	t.Helper()
	testenv.Run(t, nil, "llvm-dwarfdump-22", "--verify", write(t, "object.o", object))
}

// debug has gdb run some commands on a program. Each is followed by text that it must print.
func debug(t *testing.T, program string, steps ...[]string) {
	t.Helper()
	const separator = "-- next --"
	args := []string{"-q", "-batch", "-nx", program}
	for _, step := range steps {
		args = append(args, "-ex", step[0], "-ex", `echo `+separator+`\n`)
	}
	printed := strings.Split(string(testenv.Run(t, nil, "gdb", args...)), separator)
	for n, step := range steps {
		for _, want := range step[1:] {
			if !strings.Contains(printed[n], want) {
				t.Errorf("%s printed\n%s\nwant %s", step[0], printed[n], want)
			}
		}
	}
}

func host(t *testing.T) machine {
	for _, a := range []machine{x86, aarch64} {
		if a.isHost() {
			return a
		}
	}
	t.Skip("skipped: it needs Linux on x86-64 or AArch64")
	return ""
}

const debugged = "testdata/debug.cpp"

// at returns the command for a breakpoint at the line that ends with a comment.
func at(comment string) []string {
	lines := strings.Split(string(must(os.ReadFile(debugged))), "\n")
	return []string{fmt.Sprint("tbreak debug.cpp:", 1+slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// "+comment) }))}
}

func TestGDBStepsAndPrints(t *testing.T) {
	t.Parallel()
	a := host(t)
	object := a.compile(t, a.clang(t, debugged, "-std=c++20", "-g"), tenon.CompileOptions{})
	debug(t, a.link(t, object),
		[]string{"break shapes::Square::sides"}, []string{"break sum"}, at("inner"), at("continue"), at("print"),
		[]string{"run", "// method"},
		[]string{"print *this", "id = 7", "corners = 4, side = 1.5, low = 5, high = -17, colour = shapes::Colour::green"},
		[]string{"backtrace", "main (argc=1)"},
		[]string{"continue", "n=4", `"xyz`, "// first"},
		[]string{"print big", "{a = {10, 20, 30, 40}}"},
		[]string{"continue", "// inner"},
		[]string{"info locals", "n = 100\ntotal_so_far = 0\ni = 0\ntotal = 0\ncalls = 3\n"},
		[]string{"continue", "// continue"},
		[]string{"print n", "= 4"},
		[]string{"next", "for (int i"},
		[]string{"next", "if (i == 1)"},
		[]string{"finish", "= 508"},
		[]string{"continue", "// print"},
		[]string{"info locals", `word = {whole = 6382179, bytes = "cba"}`, "grid = {{1, 2, 3}, {4, 5, 6}}", `sized = "xyz"`},
		[]string{"print shapes::made + perThread", "= 53"},
	)
}

func TestGDBShowsInlinedCalls(t *testing.T) {
	t.Parallel()
	a := host(t)
	source := write(t, "inlined.c", []byte(`#include <stdlib.h>
		static inline void inner(int n) { if (n) abort(); }
		static inline void outer(int n) {
			inner(n);
		}
		int main(int argc, char **argv) {
			outer(argc);
		}`))
	debug(t, a.link(t, a.compile(t, a.clang(t, source, "-O2", "-g"), tenon.CompileOptions{})),
		[]string{"run", "SIGABRT"}, []string{"backtrace", "inner (", "inlined.c:2", "outer (", "inlined.c:4", "main (", "inlined.c:7"})
}

func TestGDBFindsValuesOfUnoptimisedCode(t *testing.T) {
	t.Parallel()
	a := host(t)
	source := write(t, "values.c", []byte(`int main(int argc, char **argv) {
			long total = 5;
			for (int i = 0; i < argc + 3; i++)
				total += i;
			return total != 11;
		}`))
	module := a.clang(t, source, "-g", "-Xclang", "-disable-O0-optnone")
	debug(t, a.link(t, a.compile(t, module, tenon.CompileOptions{Passes: "mem2reg"})),
		[]string{"break 4 if i == 3"}, []string{"run", "argc=1"}, []string{"info locals", "i = 3\ntotal = 8\n"})
}

func TestDWARFIsValid(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		for _, level := range []string{"-O0", "-O2"} {
			verifyDWARF(t, a.compile(t, a.clang(t, debugged, "-std=c++20", "-g", level), tenon.CompileOptions{}))
		}
	})
}
