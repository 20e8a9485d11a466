package codegen

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro"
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

func TestGDBPrintsAGeneratorsVariablesAfterASuspend(t *testing.T) {
	t.Parallel()
	a, m := host(t), ir.NewModule()
	d := m.NewDebugBuilder(ir.DebugUnit{File: "generator.src"})
	number := d.BasicType("number", ir.I64, ir.EncodingSigned)
	g := coro.NewGenerator(m, "generator", ir.I64, ir.Ptr)
	scope := d.Function(g.F, "generator", 1, d.FunctionType(0))
	g.SetLocation(scope, 2, 1)
	// No code reads any of them after a suspend.
	g.Declare(d.Variable(scope, "captured", 2, number), g.Offset(ir.Arg(0), 8))
	for n, name := range []string{"plain", "marked"} {
		slot := g.Local(ir.I64)
		if name == "marked" {
			g.LifetimeStart(slot)
		}
		g.Declare(d.Variable(scope, name, 2, number), slot)
		g.Store(m.Int(ir.I64, int64(1001+n)), slot, 0)
	}
	g.Yield(m.Int(ir.I64, 1))
	g.SetLocation(scope, 3, 1)
	g.Yield(m.Int(ir.I64, 2))
	g.Return()

	environment := m.AddVariable("environment", m.Aggregate(m.ArrayType(2, ir.I64), m.Int(ir.I64, 0), m.Int(ir.I64, 1003)))
	b := m.AddFunction("main", m.FunctionType(ir.I32, nil, false)).Build()
	handle := g.Start(b, environment.Value())
	handle.Resume(b)
	// It overwrites the stack that the generator used.
	b.Call(m.AddFunction("printf", m.FunctionType(ir.I32, []ir.Type{ir.Ptr}, true)), m.AddString("format", "%f\n").Value(), m.Float64(1))
	handle.Resume(b)
	b.Ret(m.Int(ir.I32, 0))

	if _, err := tenon.Compile(m, tenon.CompileOptions{}); !strings.Contains(fmt.Sprint(err), "set CompileOptions.Target") {
		t.Errorf("with no target: %v", err)
	}
	debug(t, a.link(t, must(tenon.CompileObject(m, tenon.CompileOptions{Target: a.triple()}))),
		[]string{"break generator.src:3"}, []string{"run"},
		[]string{"info locals", "plain = 1001\n", "marked = 1002\n", "captured = 1003\n"},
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
