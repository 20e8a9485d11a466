package extract

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
)

func compile(t *testing.T, source, flags string) []byte {
	t.Helper()
	args := append(strings.Fields(flags), "-w", "-S", "-emit-llvm", "-o", "-", filepath.Join("testdata", source))
	return testenv.Run(t, nil, "clang-22", args...)
}

// The result is optimised afterwards, so that a wrong attribute, marker or assumption shows.
func TestProgramsPrintTheSame(t *testing.T) {
	all := changes
	for seed := range seeds.Each(0) {
		all = append(all, atRandom(fmt.Sprint("seed ", seed), 100+seed, seed%2 == 0))
	}
	for _, source := range []string{"errors.cpp", "frames.c"} {
		for form, flags := range map[string]string{"raw": "-O2 -Xclang -disable-llvm-passes -g", "optimised": "-O2 -g"} {
			t.Run(source+"/"+form, func(t *testing.T) {
				t.Parallel()
				module := compile(t, source, flags)
				want := run(t, module, "-lstdc++")
				for _, c := range all {
					t.Run(c.name, func(t *testing.T) {
						m := load(t, module)
						if c.apply(t, m) == 0 {
							t.Error("nothing was extracted")
						}
						expectOutput(t, m, "-O2 -lstdc++", want)
					})
				}
			})
		}
	}
}

func TestOutlinedColdCodeRuns(t *testing.T) {
	m := load(t, compile(t, "errors.cpp", "-O2"))
	passes("hotcoldsplit").apply(t, m)
	puts := m.Declare("puts", m.FunctionType(ir.I32, []ir.Type{ir.Ptr}, false), 0)
	mark := m.AddVariable("mark", m.Bytes("entered cold code\x00"))
	for _, f := range m.Definitions() {
		if strings.Contains(f.Name(), ".cold.") {
			f.BuildAt(f.Start(f.Entry())).Call(puts, mark.Value())
		}
	}
	if entries := strings.Count(run(t, verified(t, m), "-lstdc++"), "entered cold code"); entries < 10 {
		t.Errorf("the program entered cold code %d times", entries)
	}
}

func TestCoroutinesStillSplit(t *testing.T) {
	module := compile(t, "coroutine.cpp", "-std=c++20 -O2 -Xclang -disable-llvm-passes")
	want := run(t, module, "-lstdc++")
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			m := load(t, module)
			c.apply(t, m)
			expectOutput(t, m, "-O1 -lstdc++", want)
		})
	}
}
