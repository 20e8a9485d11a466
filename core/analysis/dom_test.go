package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// graphOf returns a function of n blocks, numbered from 1, with the given edges.
func graphOf(n int, successors func(b int) []ir.Block) *ir.Function {
	m := ir.NewModule()
	f := m.AddFunction("f", m.FunctionType(ir.Void, nil, false))
	for range n {
		f.NewBlock("")
	}
	for b := range f.Blocks() {
		f.BuildAt(f.End(b)).IndirectBr(m.Zero(ir.Ptr), successors(int(b))...)
	}
	return f
}

// reachedAvoiding returns the blocks that paths from the roots reach without entering one block.
func reachedAvoiding(roots []ir.Block, next func(ir.Block) []ir.Block, avoid ir.Block) map[ir.Block]bool {
	reached := map[ir.Block]bool{}
	for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
		if b := work[0]; b != avoid && !reached[b] {
			reached[b], work = true, append(work, next(b)...)
		}
	}
	return reached
}

func TestDominatorsFollowTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var g analysis.CFG
	var tree analysis.DomTree
	for range 400 {
		n := 2 + random.IntN(24)
		g.Compute(graphOf(n, func(b int) (succs []ir.Block) {
			if b < n && random.IntN(5) > 0 {
				succs = append(succs, ir.Block(b+1))
			}
			for range random.IntN(4) / 2 {
				succs = append(succs, ir.Block(2+random.IntN(n-1)))
			}
			return succs
		}))
		blocks := g.ReversePostorder()
		if len(blocks) != len(reachedAvoiding([]ir.Block{1}, g.Succs, 0)) {
			t.Fatalf("reverse postorder %v lacks a reachable block", blocks)
		}
		tree.Compute(&g)
		checkTree(t, random, &tree)
	}
}

func checkTree(t *testing.T, random *rand.Rand, tree *analysis.DomTree) {
	t.Helper()
	blocks, next := tree.CFG.ReversePostorder(), tree.CFG.Succs
	frontier := map[ir.Block][]ir.Block{}
	for _, a := range blocks {
		free := reachedAvoiding(blocks[:1], next, a)
		for _, b := range blocks {
			if got := tree.Dominates(a, b); got == free[b] || got != slices.Contains(tree.Subtree(a), b) {
				t.Fatalf("Dominates(%d, %d) = %v in\n%s", a, b, got, text.String(tree.CFG.F.Module))
			}
			common := a
			for !tree.Dominates(common, b) {
				common = tree.IDom(common)
			}
			if got := tree.Common(a, b); got != common {
				t.Fatalf("Common(%d, %d) = %d, want %d", a, b, got, common)
			}
			for _, to := range next(b) {
				if !free[b] && (free[to] || to == a) {
					frontier[a] = append(frontier[a], to)
				}
			}
		}
		if parent := tree.IDom(a); parent != 0 && !tree.StrictlyDominates(parent, a) {
			t.Fatalf("block %d is not under its dominator", a)
		}
	}
	for range 4 {
		defs, dead := []ir.Block{blocks[random.IntN(len(blocks))], blocks[random.IntN(len(blocks))]}, blocks[random.IntN(len(blocks))]
		want := reachedAvoiding(slices.Concat(frontier[defs[0]], frontier[defs[1]]), func(b ir.Block) []ir.Block { return frontier[b] }, dead)
		got := tree.IteratedFrontier(nil, defs, func(b ir.Block) bool { return b != dead })
		if len(got) != len(want) || slices.ContainsFunc(got, func(b ir.Block) bool { return !want[b] }) {
			t.Fatalf("IteratedFrontier(%v) = %v, want %v", defs, got, want)
		}
	}
}

// Loops nested this deep overflow a recursive walk, and their frontiers add up to the square of their number.
func TestDeeplyNestedLoops(t *testing.T) {
	const depth = 100_000
	f := graphOf(2*depth+2, func(b int) []ir.Block {
		switch {
		case b == 2*depth+2:
			return nil
		case b > depth+1:
			return []ir.Block{ir.Block(b + 1), ir.Block(2*depth + 3 - b)}
		}
		return []ir.Block{ir.Block(b + 1)}
	})
	tree := analysis.NewDomTree(analysis.NewCFG(f))
	if got := len(tree.IteratedFrontier(nil, []ir.Block{depth + 1}, nil)); got != depth {
		t.Errorf("the innermost loop needs %d phis, want %d", got, depth)
	}
}

func TestInvokeIsDefinedOnItsNormalEdge(t *testing.T) {
	m, err := text.ParseString(`
define i32 @f(i1 %c) personality ptr null {
entry:
  br i1 %c, label %try, label %join
try:
  %x = invoke i32 @f(i1 %c) to label %join unwind label %pad
join:
  %p = phi i32 [ %x, %try ], [ 0, %entry ]
  ret i32 %p
pad:
  %e = landingpad i32 cleanup
  %y = invoke i32 @f(i1 %c) to label %done unwind label %pad
done:
  ret i32 %y
}`)
	if err != nil {
		t.Fatal(err)
	}
	f := m.LookupFunction("f")
	named := map[string]ir.Value{}
	for i := range f.AllInsts() {
		named[f.NameOf(i.Value())], named[f.NameOf(f.BlockOf(i).Value())] = i.Value(), f.BlockOf(i).Value()
	}
	tree := analysis.NewDomTree(analysis.NewCFG(f))
	for _, c := range []struct {
		value, block string
		want         bool
	}{{"x", "join", false}, {"x", "pad", false}, {"y", "pad", false}, {"y", "done", true}, {"e", "done", true}, {"p", "join", true}} {
		if got := tree.DominatesPoint(named[c.value], f.End(named[c.block].Block())); got != c.want {
			t.Errorf("%%%s dominates the end of %%%s: %v", c.value, c.block, got)
		}
	}
	if !tree.DominatesUse(named["x"], ir.Use{User: named["p"].Inst()}) {
		t.Error("a phi cannot use an invoke's result on its normal edge")
	}
	ret := f.Last(named["join"].Block())
	if added := f.BuildBefore(ret).Neg(named["p"]).Inst(); !tree.InstDominates(added, ret) || tree.InstDominates(added, named["p"].Inst()) {
		t.Error("a new instruction is out of order")
	}
}

func ExampleDomTree() {
	m, _ := text.ParseString(`
define void @f(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  ret void
}`)
	f := m.LookupFunction("f")
	tree := analysis.NewDomTree(analysis.NewCFG(f))
	then := f.NextBlock(f.Entry())
	for _, b := range tree.IteratedFrontier(nil, []ir.Block{then}, nil) {
		fmt.Println(f.NameOf(b.Value()), "needs a phi, and is dominated by", f.NameOf(tree.IDom(b).Value()))
	}
	// Output: join needs a phi, and is dominated by entry
}
