package optimise

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/tests/internal/ircorpus"
	"github.com/tenon/tenon/tests/internal/irgen"
)

var (
	programs  = flag.String("programs", "", "a folder of NAME.raw.bc, NAME.expected and cases.tsv")
	torture   = flag.String("torture", "", "a folder of NAME.bc, each of which exits with status 0")
	csmith    = flag.Int("csmith", 30, "how many Csmith programs to run")
	firstSeed = flag.Int("seed", 1, "the seed of the first random program")
)

func TestPrograms(t *testing.T) {
	if *programs == "" {
		t.Skip("give -programs")
	}
	for _, row := range ircorpus.Table(t, filepath.Join(*programs, "cases.tsv")) {
		path := filepath.Join(*programs, row["name"])
		if _, err := os.Stat(path + ".raw.bc"); err != nil {
			path += ".O2" // a program whose compiler has no raw form is optimised again
		} else {
			path += ".raw"
		}
		t.Run(row["name"], func(t *testing.T) {
			t.Parallel()
			m := read(t, readFile(t, path+".bc"))
			optimise(t, m, "default<O1>")
			p := program{module: m, link: strings.Fields(row["libraries"]), args: strings.Fields(row["arguments"]), dir: *programs}
			p.expect(t, string(readFile(t, filepath.Join(*programs, row["name"]+".expected"))))
		})
	}
}

func TestDebugInfoChangesNoProgram(t *testing.T) {
	if *programs == "" {
		t.Skip("give -programs")
	}
	paths, err := filepath.Glob(filepath.Join(*programs, "*.O0.bc"))
	check(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m := read(t, readFile(t, path))
			allowOptimising(m)
			optimiseDescribed(t, m, "default<O1>")
		})
	}
}

// allowOptimising takes back what clang -O0 says of every function.
func allowOptimising(m *ir.Module) {
	for _, f := range m.Functions() {
		if f.HasAttr(ir.AttrOptNone) {
			f.Attrs = m.WithFunctionAttrs(f.Attrs, m.RemoveAttrs(m.FunctionAttrs(f.Attrs), ir.AttrOptNone, ir.AttrNoInline))
		}
	}
}

func TestTorture(t *testing.T) {
	if *torture == "" {
		t.Skip("give -torture")
	}
	paths, err := filepath.Glob(filepath.Join(*torture, "*.bc"))
	check(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			m, fail := read(t, readFile(t, path)), t.Errorf
			allowOptimising(m)
			if twin, err := os.ReadFile(strings.Replace(path, ".O0.bc", ".O2.bc", 1)); err != nil {
				// LLVM's optimiser breaks it too: most such tests overflow on purpose, and need -fwrapv.
				fail = t.Logf
			} else {
				keepNoInline(m, read(t, twin))
			}
			optimise(t, m, "default<O1>")
			for backEnd := range strings.SplitSeq(*backEnds, ",") {
				if _, err := tenon.Compile(m.Clone(), tenon.CompileOptions{}); backEnd == "tenon" && errors.As(err, new(*codegen.Unsupported)) {
					t.Log(err)
				} else if _, err := (program{module: m, link: []string{"-lm", "-latomic"}, limit: 20 * time.Second}).run(t, backEnd); err != nil {
					fail("through %s: %v", backEnd, err)
				}
			}
		})
	}
}

// keepNoInline gives back the noinline that the source asks for, which an optimised form of the module still shows.
func keepNoInline(m, optimised *ir.Module) {
	for _, twin := range optimised.Definitions() {
		if f := m.LookupFunction(twin.Name()); f != nil && twin.HasAttr(ir.AttrNoInline) {
			f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(m.FunctionAttrs(f.Attrs), ir.AttrNoInline))
		}
	}
}

func TestCsmith(t *testing.T) {
	const batch = 50
	for first := *firstSeed; first < *firstSeed+*csmith; first += batch {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			var seeds []uint64
			p := program{args: []string{"10"}}
			for seed := first; seed < min(first+batch, *firstSeed+*csmith); seed++ {
				seeds, p.args = append(seeds, uint64(seed)), append(p.args, fmt.Sprint(seed))
			}
			flags := []string{"-O2", "-Xclang", "-disable-llvm-passes"}
			if first/batch%8 == 0 {
				flags = append(flags, "-g")
			}
			p.module = read(t, irgen.CsmithBatch(t, seeds, flags...))
			want, err := p.run(t, "tenon")
			check(t, err)
			p.args = []string{"5000"}
			for line := range strings.Lines(want) {
				p.args = append(p.args, strings.Fields(line)[0])
			}
			if t.Logf("%d programs end", len(p.args)-1); len(p.args)-1 < len(seeds)/2 {
				t.Errorf("too few programs end:\n%s", want)
			}
			if slices.Contains(flags, "-g") {
				optimiseDescribed(t, p.module, "default<O1>")
			} else {
				optimise(t, p.module, "default<O1>")
			}
			p.expect(t, want)
		})
	}
}

// BenchmarkDefault times the passes alone, on one core.
func BenchmarkDefault(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(*programs, "*.raw.bc"))
	check(b, err)
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			module := readFile(b, path)
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				m := read(b, module)
				b.StartTimer()
				_, err := tenon.Opt(m, "default<O1>", tenon.OptOptions{Jobs: 1, DisableVerify: true})
				check(b, err)
			}
		})
	}
}

func TestLocalContainersLeaveTheHeap(t *testing.T) {
	t.Parallel()
	m := read(t, unoptimised(t, "testdata/containers.cpp"))
	if optimise(t, m, "default<O1>"); m.Lookup("_Znwm") != nil || m.Lookup("_Znam") != nil {
		t.Errorf("an allocation is left:\n%s", write(t, m, tenon.Text))
	}
	program{module: m, link: cxxLibraries}.expect(t, "85344\n6\n5\n")
}

func TestAlwaysInlineHolds(t *testing.T) {
	t.Parallel()
	source := unoptimised(t, "testdata/always_inline.cpp", "-g", "-fstack-protector-all")
	for _, pipeline := range []string{"default<O0>", "default<O1>"} {
		m := read(t, source)
		optimise(t, m, pipeline)
		for _, f := range m.Functions() {
			if f.HasAttr(ir.AttrAlwaysInline) {
				t.Errorf("%s leaves @%s", pipeline, f.Name())
			}
		}
		program{module: m, link: cxxLibraries}.expect(t, "2000 2000 1000 7 1 10000000\n")
	}
}
