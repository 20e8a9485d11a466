package codegen

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
	"github.com/tenon/tenon/tests/internal/ircorpus"
)

var (
	programs = flag.String("programs", "", "run the whole programs in this `folder`")
	torture  = flag.String("torture", "", "run the modules in this `folder`")
	all      = flag.Bool("all", false, "run every coroutine program, and not a sample")
)

func modulesIn(t *testing.T, folder *string, name string) []string {
	if *folder == "" {
		t.Skip("skipped: it needs -" + name)
	}
	return must(filepath.Glob(filepath.Join(*folder, "*.bc")))
}

func TestPrograms(t *testing.T) {
	for _, path := range modulesIn(t, programs, "programs") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			name, _, _ := strings.Cut(filepath.Base(path), ".")
			source := must(os.ReadFile(path))
			a := machineOf(load(t, source))
			args := []string{a.link(t, a.compile(t, source, tenon.CompileOptions{}))}
			for _, row := range ircorpus.Table(t, filepath.Join(*programs, "cases.tsv")) {
				if row["name"] == name {
					args = append(args, strings.Fields(row["arguments"])...)
				}
			}
			if got, err := a.try(t, patience, *programs, args...); err != nil || got != string(must(os.ReadFile(filepath.Join(*programs, name+".expected")))) {
				t.Errorf("%v; it printed\n%.1000s", err, got)
			}
		})
	}
}

func TestTorture(t *testing.T) {
	for _, path := range modulesIn(t, torture, "torture") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			m := load(t, must(os.ReadFile(path)))
			object, err := tenon.CompileObject(m, tenon.CompileOptions{Jobs: 1})
			if _, refused := errors.AsType[*codegen.Unsupported](err); refused {
				t.Skip(err)
			}
			a := machineOf(m)
			if _, err := a.try(t, time.Minute, "", a.link(t, must(object, err))); err != nil {
				// Clang makes unreachable of some undefined behaviour that GCC's tests have.
				if _, theirs := a.try(t, time.Minute, "", a.link(t, a.llc(t, must(os.ReadFile(path)), "-O0"))); theirs != nil {
					t.Skipf("%v, and LLVM's code fails too: %v", err, theirs)
				}
				t.Error(err)
			}
		})
	}
}

func TestModulesOfRealCompilers(t *testing.T) {
	t.Parallel()
	for _, c := range ircorpus.Cases(t) {
		if !c.Runnable {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			source, want := c.Load(t)
			a := machineOf(load(t, source))
			object := a.compile(t, source, tenon.CompileOptions{Jobs: 1})
			a.expect(t, string(want), a.link(t, object))
			verifyDWARF(t, object)
			if string(a.compile(t, source, tenon.CompileOptions{Jobs: 5})) != string(object) {
				t.Error("the object depends on the number of threads")
			}
		})
	}
}

func TestCoroutines(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		for _, expected := range must(filepath.Glob("../coro/testdata/programs/*.expected")) {
			stem, want := strings.TrimSuffix(expected, ".expected"), string(must(os.ReadFile(expected)))
			name := filepath.Base(stem)
			if source, err := os.ReadFile(stem + ".ll"); err == nil {
				t.Run(name, func(t *testing.T) {
					m := load(t, source)
					m.SetTriple(a.triple())
					a.expect(t, want, a.link(t, must(tenon.CompileObject(m, tenon.CompileOptions{}))))
				})
				continue
			}
			for _, form := range corogen.Forms {
				if *all || name+"/"+string(form) == "symmetric_transfer/O0" || name+"/"+string(form) == "exceptions/opt" {
					t.Run(name+"/"+string(form), func(t *testing.T) {
						a.expect(t, want, a.link(t, a.compile(t, a.coroutines(t, stem+".cpp", form), tenon.CompileOptions{})))
					})
				}
			}
		}
	})
}

func (a machine) coroutines(t *testing.T, path string, form corogen.Form) []byte {
	testenv.Need(t, "clang++-22")
	testenv.Need(t, "opt-22")
	return must(form.Compile(t.Context(), 22, path, "--target="+a.triple()))
}
