package optimise

import (
	"bytes"
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
)

var (
	backEnds = flag.String("backends", "tenon,llc", "what compiles the optimised modules: llc, tenon or both, with a comma")
	llcLevel = flag.String("llc", "-O0", "the level of llc")
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func read(t testing.TB, module []byte) *ir.Module {
	t.Helper()
	m, err := tenon.Read("input", module, tenon.Options{})
	check(t, err)
	return m
}

func write(t testing.TB, m *ir.Module, format tenon.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	check(t, tenon.Write(&out, m, format, tenon.Options{}))
	return out.Bytes()
}

func optimise(t testing.TB, m *ir.Module, pipeline string) tenon.Report {
	t.Helper()
	report, err := tenon.Opt(m, pipeline, tenon.OptOptions{})
	check(t, err)
	return report
}

// unoptimised compiles C or C++ as for -O2, with no pass run.
func unoptimised(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	if filepath.Ext(source) == ".cpp" {
		flags = append(flags, "-std=c++20")
	}
	return testenv.Run(t, nil, "clang-22", append(flags, "-w", "-O2", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-o", "-", source)...)
}

// A program is a module with what it takes to run it.
type program struct {
	module     *ir.Module
	link, args []string
	dir        string
	limit      time.Duration // 0 for a minute
}

// run builds a program with a back end and runs it. llc verifies the module by LLVM's rules first.
func (p program) run(t testing.TB, backEnd string) (string, error) {
	t.Helper()
	object, executable := filepath.Join(t.TempDir(), "program.o"), filepath.Join(t.TempDir(), "program")
	if backEnd == "llc" {
		testenv.Run(t, write(t, p.module, tenon.Bitcode), "llc-22", *llcLevel, "-relocation-model=pic", "-filetype=obj", "-o", object)
	} else {
		check(t, os.WriteFile(object, compile(t, p.module.Clone()), 0o666))
	}
	testenv.Run(t, nil, "gcc", append([]string{"-o", executable, object}, p.link...)...)
	if p.limit == 0 {
		p.limit = time.Minute
	}
	ctx, cancel := context.WithTimeout(t.Context(), p.limit)
	defer cancel()
	command := exec.CommandContext(ctx, executable, p.args...)
	command.Dir = p.dir
	out, err := command.Output()
	return string(out), err
}

// expect checks what a program prints, with each back end.
func (p program) expect(t testing.TB, want string) {
	t.Helper()
	for backEnd := range strings.SplitSeq(*backEnds, ",") {
		if got, err := p.run(t, backEnd); err != nil || got != want {
			t.Errorf("through %s: %v; printed\n%.2000s\nand not\n%.2000s", backEnd, err, got, want)
		}
	}
}

func compile(t testing.TB, m *ir.Module) []byte {
	t.Helper()
	object, err := tenon.CompileObject(m, tenon.CompileOptions{})
	check(t, err)
	return object
}

// optimiseDescribed optimises a module that has debug info, and checks that it would get the same code without, on one core.
func optimiseDescribed(t testing.TB, m *ir.Module, pipeline string) {
	t.Helper()
	plain := m.Clone()
	plain.StripDebugInfo()
	_, err := tenon.Opt(plain, pipeline, tenon.OptOptions{Jobs: 1})
	check(t, err)
	optimise(t, m, pipeline)
	stripped := m.Clone()
	stripped.StripDebugInfo()
	with, without := definitions(t, stripped), definitions(t, plain)
	if len(with) != len(without) {
		t.Fatalf("%d functions with debug info, and %d without", len(with), len(without))
	}
	for n := range with {
		if with[n] != without[n] {
			t.Fatalf("with debug info:\n%s\nand without:\n%s", with[n], without[n])
		}
	}
}

// definitions returns the text of a module's functions, without local names, comments and the numbers of metadata and attributes.
func definitions(t testing.TB, m *ir.Module) []string {
	t.Helper()
	for _, f := range m.Definitions() {
		for b := range f.Blocks() {
			f.SetName(b.Value(), "")
			for i := range f.Insts(b) {
				f.SetName(i.Value(), "")
			}
		}
	}
	var code strings.Builder
	for line := range strings.SplitSeq(string(write(t, m, tenon.Text)), "\n") {
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "define ") || strings.Contains(line, "; preds") {
			if end := strings.IndexAny(line, ";!#"); end >= 0 {
				line = strings.TrimRight(line[:end], ", ")
			}
			code.WriteString(line + "\n")
		}
	}
	return strings.Split(code.String(), "define ")
}
