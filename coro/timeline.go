package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/coro/internal/layout"
)

// A timeline numbers the points of a coroutine, so that a live range is a list of intervals.
// An instruction runs at an even point, and the odd one after it is where spill code goes.
type timeline struct {
	f      *ir.Function
	dom    *analysis.DomTree
	points []uint32 // by instruction
	blocks []blockFacts
	// frameStart is the first point at which the frame exists.
	frameStart uint32
	beginBlock ir.Block
	// entries are the sites' blocks, in the order of their points.
	entries []siteEntry
	// An unwinding coro.end leads, in effect, to the final suspend's destroy block, unless it has a site of its own.
	finalDestroy ir.Block
	unwindEnds   []ir.Block
	components   []component
	stackSaves   []ir.Inst // in the order of their points
}

type blockFacts struct {
	layout.Range
	component int32 // strongly connected; in topological order
	isEntry   bool  // a site's resume or destroy block
	unwinds   bool  // it has an unwinding coro.end
	// returnsTo is where a block that suspends goes on to the caller, and afterReturn marks what that reaches.
	returnsTo   ir.Block
	afterReturn bool
	// freedFrom is the first point at which the frame may have been freed or left, or End.
	freedFrom uint32
}

type component struct {
	cyclic bool
	// suspendsSoFar counts the sites' blocks in this component and those before it.
	suspendsSoFar int
}

type siteEntry struct {
	point uint32
	block ir.Block
	site  int
}

func newTimeline(s *shape) *timeline {
	f := s.f
	cfg := analysis.NewCFG(f)
	t := &timeline{f: f, dom: analysis.NewDomTree(cfg), points: make([]uint32, f.NumInsts()), blocks: make([]blockFacts, f.NumBlocks())}
	point := uint32(0)
	for _, b := range cfg.ReversePostorder() {
		start := point
		for i := range f.Insts(b) {
			if !f.Op(i).IsDebug() {
				point += 2
			}
			if t.points[i] = point; f.CalledIntrinsic(i) == ir.IntrStacksave {
				t.stackSaves = append(t.stackSaves, i)
			}
		}
		point += 2
		t.blocks[b] = blockFacts{Range: layout.Range{Start: start, End: point}, freedFrom: point}
	}
	t.frameStart, t.beginBlock = t.points[s.begin]+1, f.BlockOf(s.begin)
	for n, site := range s.sites {
		for _, b := range [...]ir.Block{site.resume, site.destroy} {
			if b != 0 {
				t.blocks[b].isEntry = true
				t.entries = append(t.entries, siteEntry{t.blocks[b].Start, b, n})
			}
		}
		if site.final && s.suspendCount() == len(s.sites) {
			t.finalDestroy = site.destroy
		}
	}
	slices.SortFunc(t.entries, func(a, b siteEntry) int { return cmp.Compare(a.point, b.point) })
	leaves := slices.Clone(s.calls[ir.IntrCoroFree])
	for _, end := range s.ends {
		if s.unwinds(end) {
			t.unwindEnds, t.blocks[f.BlockOf(end)].unwinds = append(t.unwindEnds, f.BlockOf(end)), true
		} else {
			leaves = append(leaves, end)
		}
	}
	t.markFreed(leaves)
	var returns []ir.Block
	for _, site := range s.sites {
		if s.abi == Switch && !site.unwound {
			target := f.Operand(site.branch, 1).Block()
			t.blocks[f.BlockOf(site.branch)].returnsTo, t.blocks[target].afterReturn = target, true
			returns = append(returns, cmp.Or(site.exit, target))
		}
	}
	for _, b := range transform.Reachable(f, nil, returns...) {
		t.blocks[b].afterReturn = true
	}
	t.findComponents()
	return t
}

func (t *timeline) markFreed(leaves []ir.Inst) {
	var work []ir.Block
	for _, i := range leaves {
		b := t.f.BlockOf(i)
		t.blocks[b].freedFrom = min(t.blocks[b].freedFrom, t.points[i])
		work = append(work, b)
	}
	for n := 0; n < len(work); n++ {
		for _, next := range t.dom.CFG.Succs(work[n]) {
			if facts := &t.blocks[next]; facts.freedFrom != facts.Start && !facts.isEntry {
				facts.freedFrom, work = facts.Start, append(work, next)
			}
		}
	}
}

// findComponents is the second half of Kosaraju's algorithm; the reverse postorder is the first.
func (t *timeline) findComponents() {
	cfg := t.dom.CFG
	t.components = []component{{}}
	var work []ir.Block
	for _, head := range cfg.ReversePostorder() {
		if t.blocks[head].component != 0 {
			continue
		}
		number := int32(len(t.components))
		found := component{suspendsSoFar: t.components[number-1].suspendsSoFar}
		t.blocks[head].component, work = number, append(work[:0], head)
		for n := 0; n < len(work); n++ {
			if t.blocks[work[n]].isEntry {
				found.suspendsSoFar++
			}
			for _, pred := range cfg.Preds(work[n]) {
				if facts := &t.blocks[pred]; facts.component == 0 && cfg.Reachable(pred) {
					facts.component, work = number, append(work, pred)
				} else if facts.component == number {
					found.cyclic = true
				}
			}
		}
		t.components = append(t.components, found)
	}
}

// predecessors returns the blocks whose end liveness flows back to from the start of b.
func (t *timeline) predecessors(b ir.Block) []ir.Block {
	if b == t.finalDestroy {
		return slices.Concat(t.dom.CFG.Preds(b), t.unwindEnds)
	}
	return t.dom.CFG.Preds(b)
}

// entriesIn returns the sites' blocks that start in a range.
func (t *timeline) entriesIn(r layout.Range) []siteEntry {
	find := func(point uint32) int {
		n, _ := slices.BinarySearchFunc(t.entries, point, func(e siteEntry, point uint32) int { return cmp.Compare(e.point, point) })
		return n
	}
	return t.entries[find(r.Start):find(r.End)]
}

func (t *timeline) crossesSuspend(live []layout.Range) bool {
	return slices.ContainsFunc(live, func(r layout.Range) bool { return len(t.entriesIn(r)) > 0 })
}

// covers reports whether a live range holds a point.
func covers(live []layout.Range, point uint32) bool {
	n, _ := slices.BinarySearchFunc(live, point, func(r layout.Range, point uint32) int { return cmp.Compare(r.End, point+1) })
	return live == nil || n < len(live) && live[n].Start <= point
}

// reader returns the instruction before which a use needs its value: for a phi, the end of the incoming block.
func reader(f *ir.Function, use ir.Use) ir.Inst {
	if f.Op(use.User) == ir.OpPhi {
		return f.Last(f.UseBlock(use))
	}
	return use.User
}

func (t *timeline) componentOf(i ir.Inst) int32 { return t.blocks[t.f.BlockOf(i)].component }

func (t *timeline) inLoop(i ir.Inst) bool { return t.components[t.componentOf(i)].cyclic }

// isBeforeBegin is true of 0 too, which stands for the definition of an argument.
func (t *timeline) isBeforeBegin(i ir.Inst) bool { return i == 0 || t.points[i] < t.frameStart }

// hasFrame reports whether every path to the end of a block passes coro.begin.
func (t *timeline) hasFrame(b ir.Block) bool { return t.dom.Dominates(t.beginBlock, b) }

// canFollow reports whether code that uses the frame can be put at an exit.
func (t *timeline) canFollow(exit rangeExit) bool {
	f := t.f
	if exit.after == 0 {
		return exit.block != t.beginBlock && t.hasFrame(exit.block) && f.Op(f.Last(exit.block)) != ir.OpCatchSwitch
	}
	k := f.CalledIntrinsic(exit.after)
	leaves := isSuspend(k) || isEnd(k) || f.Op(exit.after) == ir.OpCall && f.Info(exit.after).Flags&ir.MustTail != 0
	return !leaves && !t.isBeforeBegin(exit.after) && t.hasFrame(f.BlockOf(exit.after))
}
