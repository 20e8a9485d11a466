package extract_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/seeds"
)

// randomModule returns a program with its variables in memory, or in SSA form but for the ones with lifetime markers.
func randomModule(t *testing.T, random *rand.Rand) *ir.Module {
	m := irtest.Parse(t, irtest.RandomProgram(random))
	f := m.LookupFunction("main")
	var allocas []ir.Inst
	for i := range f.Insts(f.Entry()) {
		if name := f.NameOf(i.Value()); f.Op(i) == ir.OpAlloca && name[0] == 'v' && random.IntN(8) > 0 {
			allocas = append(allocas, i)
		}
	}
	transform.PromoteAllocas(f, allocas)
	m.Triple = [...]string{"x86_64-pc-linux-gnu", "wasm32-unknown-unknown", "aarch64-linux-gnu"}[random.IntN(3)]
	return m
}

func TestRandomRegionsKeepTheTrace(t *testing.T) {
	extracted := 0
	for seed := range seeds.Each(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := randomModule(t, random)
		want, extractors := irtest.Run(m), map[*ir.Function]*extract.Extractor{}
		for range 8 {
			f := m.LookupFunction("main")
			if all := m.Definitions(); random.IntN(2) == 0 {
				f = all[random.IntN(len(all))]
			}
			if extractors[f] == nil || random.IntN(4) == 0 {
				extractors[f] = extract.New(f)
			}
			options := extract.Options{AggregateArgs: random.IntN(2) == 0, AllowAllocas: true, GlobalsAsInputs: random.IntN(4) == 0}
			blocks, before := irtest.RandomRegion(random, f), text.String(m)
			plan := extractors[f].Plan(blocks, options)
			if plan.Refusal == nil && text.String(m) != before {
				t.Fatalf("seed %d: planning changed the module", seed)
			}
			_, err := extractors[f].Extract(blocks, options)
			if refusal, refused := errors.AsType[*extract.Refusal](err); !refused {
				extracted++
			} else if plan.Refusal == nil || *refusal != *plan.Refusal || text.String(m) != before {
				t.Fatalf("seed %d: %v, but the plan said %v, or the module changed", seed, refusal, plan.Refusal)
			}
			irtest.Verify(t, m)
		}
		irtest.SameTrace(t, want, m)
	}
	if _, cases := seeds.Span(600); extracted < 5*int(cases) {
		t.Errorf("only %d regions were eligible", extracted)
	}
}

func TestPassesKeepTheTraceAndDoWhatIsExplained(t *testing.T) {
	var survey extract.Survey
	for seed := range seeds.Each(500) {
		m := randomModule(t, rand.New(rand.NewPCG(seed, 1)))
		want, before := irtest.Run(m), text.String(m)
		name, counted := "loop-extract", "loops extracted"
		if seed%2 == 0 {
			name, counted = "hotcoldsplit", "cold regions outlined"
		}
		promised := 0
		regions, _ := survey.Regions(m.LookupFunction("main"))
		for _, r := range regions {
			if r.Skipped == "" && (r.Depth > 0) == (name == "loop-extract") {
				promised++
			}
		}
		if text.String(m) != before {
			t.Fatalf("seed %d: explaining changed the module", seed)
		}
		if done := runPasses(t, m, name)[counted]; done != promised {
			t.Fatalf("seed %d: %s outlined %d regions, and %d were promised", seed, name, done, promised)
		} else if done == 0 && text.String(m) != before {
			t.Fatalf("seed %d: %s outlined nothing, and changed\n%s\nto\n%s", seed, name, before, text.String(m))
		}
		irtest.SameTrace(t, want, m)
	}
}
