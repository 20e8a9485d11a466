package analysis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/internal/seeds"
)

// reachedWithin returns the blocks that one or more edges lead to from a block, through those that allowed accepts.
func reachedWithin(g *analysis.CFG, from ir.Block, allowed func(ir.Block) bool) (found []ir.Block) {
	for work := slices.Clone(g.Succs(from)); len(work) > 0; work = work[1:] {
		if b := work[0]; allowed(b) && !slices.Contains(found, b) {
			found, work = append(found, b), append(work, g.Succs(b)...)
		}
	}
	return found
}

func TestLoopsMatchTheirDefinition(t *testing.T) {
	for seed := range seeds.Each(300) {
		g := analysis.NewCFG(irtest.Parse(t, irtest.RandomProgram(rand.New(rand.NewPCG(seed, 0)))).LookupFunction("main"))
		dom := analysis.NewDomTree(g)
		forest, cyclic := analysis.NewLoopForest(dom), g.OnCycles()
		for _, header := range g.ReversePostorder() {
			if slices.Contains(reachedWithin(g, header, g.Reachable), header) != cyclic[header] {
				t.Fatalf("seed %d: block %d is on a cycle: %v", seed, header, cyclic[header])
			}
			var want, got []ir.Block
			for _, b := range dom.Subtree(header) {
				if slices.Contains(reachedWithin(g, b, func(b ir.Block) bool { return dom.Dominates(header, b) }), header) {
					want = append(want, b)
				}
			}
			if loop := forest.LoopOf(header); loop != nil && loop.Header == header {
				got = slices.DeleteFunc(slices.Clone(dom.Preorder()), func(b ir.Block) bool { return !forest.Contains(loop, b) })
				if loop.Blocks[0] != header || !slices.Equal(slices.Sorted(slices.Values(loop.Blocks)), slices.Sorted(slices.Values(got))) {
					t.Fatalf("seed %d: loop %v contains %v", seed, loop.Blocks, got)
				}
			}
			if !slices.Equal(want, got) {
				t.Fatalf("seed %d: the loop at %d is %v, want %v", seed, header, got, want)
			}
		}
	}
}

func TestFrequenciesFollowWeights(t *testing.T) {
	f := irtest.Parse(t, `
define void @f(i1 %c) {
entry: br i1 %c, label %outer, label %out, !prof !{!"branch_weights", i32 1, i32 1}
outer: br label %inner
inner: switch i1 %c, label %inner [ i1 0, label %latch  i1 1, label %out ], !prof !{!"branch_weights", i32 8, i32 1, i32 1}
latch: br label %outer
out: br label %guessed
guessed: br i1 %c, label %guessed, label %end
end: ret void
}`).LookupFunction("f")
	q := analysis.NewFrequencies(analysis.NewLoopForest(analysis.NewDomTree(analysis.NewCFG(f))))
	for name, want := range map[string]float64{"entry": 1, "outer": 1, "inner": 5, "latch": 0.5, "out": 1, "guessed": 32, "end": 1} {
		if got := q.Of(irtest.Block(t, f, name)); math.Abs(got-want) > 1e-9 {
			t.Errorf("%%%s runs %v times, want %v", name, got, want)
		}
	}
}

func TestReusedStorageGivesTheSameLoopsAndFrequencies(t *testing.T) {
	var loops analysis.LoopForest
	var frequencies analysis.Frequencies
	for seed, random := range seeds.Each(100) {
		dom := analysis.NewDomTree(analysis.NewCFG(irtest.Parse(t, irtest.RandomProgram(random)).LookupFunction("main")))
		loops.Compute(dom)
		frequencies.Compute(&loops)
		fresh := analysis.NewFrequencies(analysis.NewLoopForest(dom))
		for _, b := range dom.Preorder() {
			got, want := loops.LoopOf(b), fresh.Loops.LoopOf(b)
			if frequencies.Of(b) != fresh.Of(b) || (got == nil) != (want == nil) ||
				got != nil && (!slices.Equal(got.Blocks, want.Blocks) || got.Depth != want.Depth || len(got.Children) != len(want.Children)) {
				t.Fatalf("seed %d, block %d: %+v at %v, want %+v at %v", seed, b, got, frequencies.Of(b), want, fresh.Of(b))
			}
		}
	}
}
