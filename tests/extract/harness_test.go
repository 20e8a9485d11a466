package extract

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func load(t *testing.T, source []byte) *ir.Module {
	t.Helper()
	m, _, err := tenon.Load("in.ll", source, tenon.Options{})
	check(t, err)
	return m
}

func write(t *testing.T, m *ir.Module, format tenon.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	check(t, tenon.Write(&out, m, format, tenon.Options{}))
	return out.Bytes()
}

// A change transforms a module, and returns the number of functions that it added.
type change struct {
	name  string
	apply func(*testing.T, *ir.Module) int
}

func passes(pipeline string) change {
	return change{pipeline, func(t *testing.T, m *ir.Module) int {
		before := len(m.Definitions())
		_, err := tenon.Opt(m, pipeline, tenon.OptOptions{})
		check(t, err)
		return len(m.Definitions()) - before
	}}
}

// atRandom extracts regions of each function, and then of each again, new ones included.
func atRandom(name string, seed uint64, aggregate bool) change {
	return change{name, func(t *testing.T, m *ir.Module) (made int) {
		random := rand.New(rand.NewPCG(seed, 0))
		options := extract.Options{AggregateArgs: aggregate, AllowAllocas: true, AllowVarArgs: true}
		for range 2 {
			for _, f := range m.Definitions() {
				x := extract.New(f)
				for range 4 {
					_, err := x.Extract(irtest.RandomRegion(random, f), options)
					if refusal, refused := errors.AsType[*extract.Refusal](err); !refused {
						made++
					} else if refusal.Cause == "" || refusal.Reason == "" {
						t.Errorf("a refusal in @%s has no name: %+v", f.Name(), refusal)
					}
				}
			}
		}
		irtest.Verify(t, m)
		return made
	}}
}

var changes = []change{passes("loop-extract"), passes("hotcoldsplit"), atRandom("random", 1, false), atRandom("random aggregate", 2, true)}

// verified returns a module as bitcode, which LLVM must accept without a warning.
func verified(t *testing.T, m *ir.Module) []byte {
	t.Helper()
	bitcode := write(t, m, tenon.Bitcode)
	if said := testenv.Run(t, bitcode, "sh", "-c", `"$0" -passes=verify -disable-output 2>&1`, testenv.Need(t, "opt-22")); len(said) > 0 {
		t.Fatalf("opt says: %.2000s", said)
	}
	return bitcode
}

// run compiles a module, and returns what it prints.
func run(t *testing.T, module []byte, flags string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, module, "clang-22", append([]string{"-w", "-x", "ir", "-", "-o", program}, strings.Fields(flags)...)...)
	return string(testenv.Run(t, nil, program))
}

func expectOutput(t *testing.T, m *ir.Module, flags, want string) {
	t.Helper()
	if diff := cmp.Diff(want, run(t, verified(t, m), flags)); diff != "" {
		t.Errorf("the output changed (-before +after):\n%s", diff)
	}
}
