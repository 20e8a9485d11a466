package optimise

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/ircorpus"
)

var (
	programs  = flag.String("programs", "", "a folder of NAME.raw.bc, NAME.expected and cases.tsv")
	torture   = flag.String("torture", "", "a folder of NAME.O0.bc, each of which exits with status 0")
	csmith    = flag.Int("csmith", 4, "how many Csmith programs to run")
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
	paths, err := filepath.Glob(filepath.Join(*torture, "*.O0.bc"))
	check(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			m := read(t, readFile(t, path))
			allowOptimising(m)
			optimise(t, m, "default<O1>")
			for backEnd := range strings.SplitSeq(*backEnds, ",") {
				if _, err := (program{module: m, link: []string{"-lm", "-latomic"}, limit: 20 * time.Second}).run(t, backEnd); err != nil {
					t.Errorf("through %s: %v", backEnd, err)
				}
			}
		})
	}
}

func TestCsmith(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*csmith; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			// Csmith leaves a file where it runs.
			testenv.Run(t, nil, "sh", "-c", `cd "$1" && "$2" --seed "$3" --max-funcs 6 -o random.c`, "sh", dir, testenv.Need(t, "csmith"), fmt.Sprint(seed))
			flags := []string{"-I/usr/include/csmith"}
			if seed%4 == 0 {
				flags = append(flags, "-g")
			}
			p := program{module: read(t, unoptimised(t, filepath.Join(dir, "random.c"), flags...)), limit: time.Second}
			want, err := p.run(t, strings.Split(*backEnds, ",")[0])
			if err != nil {
				t.Logf("the program does not end: %v", err)
				return
			}
			optimise(t, p.module, "default<O1>")
			p.limit = 0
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
