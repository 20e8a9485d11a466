package heap

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/ircorpus"
)

func load(t *testing.T, name string, data []byte) *ir.Module {
	t.Helper()
	m, _, err := tenon.Load(name, data, tenon.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// move runs the pass, and returns the result's file and how many blocks moved. With sanitize, every function is marked for AddressSanitizer.
func move(t *testing.T, m *ir.Module, format tenon.Format, sanitize bool) (path string, moved int) {
	t.Helper()
	result, err := pass.Pipeline{{Pass: allocopt.HeapToStack()}}.Run(m, pass.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range result.Statistics {
		if s.Name == "allocations moved to the stack" {
			moved = s.Value
		}
	}
	for _, f := range m.Definitions() {
		if sanitize {
			f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(m.FunctionAttrs(f.Attrs), ir.AttrSanitizeAddress))
		}
	}
	var out bytes.Buffer
	if err := tenon.Write(&out, m, format, tenon.Options{}); err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(t.TempDir(), map[tenon.Format]string{tenon.Text: "moved.ll", tenon.Bitcode: "moved.bc"}[format])
	if err := os.WriteFile(path, out.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, nil, testenv.Need(t, "opt-22"), "-disable-output", path)
	return path, moved
}

func compileAndRun(t *testing.T, compiler string, args ...string) []byte {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, nil, compiler, append(args, "-w", "-o", program)...)
	return testenv.Run(t, nil, program)
}

func TestPrograms(t *testing.T) {
	t.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	for _, c := range []struct{ compiler, linker, source string }{
		{"clang-22", "clang-22", "blocks.c"}, {"clang-16", "clang-22", "blocks.c"}, {"clang++-22", "clang++-22", "objects.cpp"},
	} {
		t.Run(c.compiler, func(t *testing.T) {
			linker, source := testenv.Need(t, c.linker), filepath.Join("testdata", c.source)
			input := testenv.Run(t, nil, testenv.Need(t, c.compiler), "-O2", "-g", "-fwrapv", "-S", "-emit-llvm", "-o", "-", source)
			checkVerdicts(t, load(t, c.source, input))
			original := filepath.Join(t.TempDir(), "original.ll")
			if err := os.WriteFile(original, input, 0o644); err != nil {
				t.Fatal(err)
			}
			want := compileAndRun(t, linker, original)
			for _, flags := range [][]string{{"-O2"}, {"-O0", "-fsanitize=address"}} {
				path, _ := move(t, load(t, c.source, input), tenon.Text, len(flags) > 1)
				if diff := cmp.Diff(string(want), string(compileAndRun(t, linker, append(flags, path)...))); diff != "" {
					t.Errorf("with %v the output differs (-before +after):\n%s", flags, diff)
				}
			}
		})
	}
}

func checkVerdicts(t *testing.T, m *ir.Module) {
	t.Helper()
	report, err := tenon.ExplainAllocs(m, "", tenon.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range m.Definitions() {
		prefix, _, _ := strings.Cut(f.Name(), "_")
		want, isCase := map[string]allocopt.Verdict{"moved": allocopt.Stack, "kept": allocopt.Heap}[prefix]
		n := slices.IndexFunc(report.Allocs, func(a tenon.Alloc) bool { return a.Function == f.Name() })
		if isCase && n < 0 {
			t.Errorf("%s has no allocation left to test", f.Name())
		} else if isCase && report.Allocs[n].Verdict != want {
			t.Errorf("%s: the verdict is %s: %s", f.Name(), report.Allocs[n].Verdict, report.Allocs[n].Reason)
		}
	}
}

func TestCorpus(t *testing.T) {
	t.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	for _, c := range ircorpus.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			input, expected := c.Load(t)
			for _, sanitize := range []bool{false, true} {
				path, moved := move(t, load(t, c.Name, input), tenon.Bitcode, sanitize)
				if !sanitize {
					t.Logf("%d blocks moved", moved)
				}
				if !c.Runnable || sanitize && moved == 0 {
					return
				}
				args := append([]string{path}, c.Link...)
				if sanitize {
					args = append(args, "-fsanitize=address")
				}
				if got := compileAndRun(t, testenv.Need(t, "clang-22"), args...); !bytes.Equal(got, expected) {
					t.Errorf("the program prints something else (sanitized: %v)", sanitize)
				}
			}
		})
	}
}
