package scalar_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/seeds"
)

var passNames = []string{
	"sroa", "sroa", "mem2reg", "instcombine", "instcombine", "sccp", "simplifycfg", "simplifycfg", "gvn", "gvn", "dse", "dce", "loop-rotate",
	"licm", "licm", "function-attrs", "inline", "inline<simplify>", "globalopt", "globaldce",
}

func randomPipeline(random *rand.Rand) []string {
	steps := make([]string, 4+random.IntN(16))
	for n := range steps {
		steps[n] = passNames[random.IntN(len(passNames))]
	}
	// Most passes find little to do while values are in memory.
	if random.IntN(4) > 0 {
		steps[0], steps[1] = "sroa", "instcombine"
	}
	return steps
}

func randomSource(seed uint64, debugInfo bool) string {
	random := rand.New(rand.NewPCG(seed, 0))
	if seed%4 == 0 && !debugInfo {
		return "target datalayout = \"e-i64:64\"\n" + irtest.RandomProgram(random)
	}
	return irtest.RandomModule(random, debugInfo)
}

func TestRandomProgramsInRandomOrders(t *testing.T) {
	events, undefined, counts := 0, uint64(0), map[string]int{}
	_, programs := seeds.Span(400)
	for seed := range seeds.Each(400) {
		source, steps := randomSource(seed, false), randomPipeline(rand.New(rand.NewPCG(seed, 1)))
		m := irtest.Parse(t, source)
		want := irtest.Run(m)
		if events += len(want.Events); errors.Is(want.End, irtest.ErrUndefined) {
			undefined++
		}
		ok := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, step := range steps {
				for _, s := range optimise(t, m, step).Statistics {
					counts[s.Name] += s.Value
				}
			}
			if irtest.Refines(m, want) != nil {
				blame(t, irtest.Parse(t, source), steps, want)
			}
		})
		if !ok {
			t.Fatal(strings.Join(steps, ","))
		}
	}
	t.Logf("%d events compared, %d programs with undefined behaviour; %v", events, undefined, counts)
	if undefined > programs/10 {
		t.Errorf("%d programs have undefined behaviour, and so test little", undefined)
	}
	for _, what := range []string{"allocas split", "edges threaded", "loads forwarded", "loops rotated", "instructions hoisted", "calls inlined", "stores removed"} {
		if programs >= 400 && counts[what] == 0 {
			t.Errorf("no %s", what)
		}
	}
}

// blame names the first pass after which a module goes wrong.
func blame(t *testing.T, m *ir.Module, steps []string, want irtest.Trace) {
	for _, step := range steps {
		before := text.String(m)
		if optimise(t, m, step); irtest.Refines(m, want) != nil {
			t.Fatalf("%s: %v\nbefore:\n%s\nafter:\n%s", step, irtest.Refines(m, want), before, text.String(m))
		}
	}
	t.Fatal("the module went wrong only once")
}

func TestDebugInfoChangesNoCode(t *testing.T) {
	for seed := range seeds.Each(100) {
		pipeline := strings.Join(randomPipeline(rand.New(rand.NewPCG(seed, 2))), ",")
		plain, described := irtest.Parse(t, randomSource(4*seed+1, false)), irtest.Parse(t, randomSource(4*seed+1, true))
		optimise(t, plain, pipeline)
		optimise(t, described, pipeline)
		described.StripDebugInfo()
		code := func(m *ir.Module) string {
			all, _, _ := strings.Cut(text.String(m), "\nattributes ")
			return strings.NewReplacer("0", "", "1", "", "2", "", "3", "", "4", "", "5", "", "6", "", "7", "", "8", "", "9", "").Replace(all)
		}
		if code(plain) != code(described) {
			t.Fatalf("seed %d, %s: without debug info\n%s\nand with it\n%s", seed, pipeline, text.String(plain), text.String(described))
		}
	}
}
