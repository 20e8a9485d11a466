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
	// born is the first point at which the frame exists.
	born uint32
	// entries are the sites' blocks, in the order of their points.
	entries []siteEntry
	// An unwinding coro.end leads, in effect, to the final suspend's destroy block.
	finalDestroy ir.Block
	unwindEnds   []ir.Block
	components   []component

	stamp uint32 // of the live range being computed
	work  []ir.Block
}

type blockFacts struct {
	layout.Range
	component int32 // strongly connected; in topological order
	isEntry   bool  // a site's resume or destroy block
	// returnsTo is where a block that suspends goes on to the caller, and afterReturn marks what that reaches.
	returnsTo   ir.Block
	afterReturn bool
	// goneFrom is the first point at which the frame may have been freed or left, or End.
	goneFrom uint32
	// Scratch, good if stamp is the timeline's.
	stamp           uint32
	liveIn, liveOut bool
	state           objectState
	events          []event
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

func (s *shape) newTimeline() *timeline {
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
			t.points[i] = point
		}
		point += 2
		t.blocks[b] = blockFacts{Range: layout.Range{Start: start, End: point}, goneFrom: point}
	}
	t.born = t.points[s.begin] + 1
	for n, site := range s.sites {
		for _, b := range [...]ir.Block{site.resume, site.destroy} {
			if b != 0 {
				t.blocks[b].isEntry = true
				t.entries = append(t.entries, siteEntry{t.blocks[b].Start, b, n})
			}
		}
		if site.final && s.declared.called(f, site.suspend) == coroSuspend {
			t.finalDestroy = site.destroy
		}
	}
	slices.SortFunc(t.entries, func(a, b siteEntry) int { return cmp.Compare(a.point, b.point) })
	leaves := slices.Clone(s.calls[coroFree])
	for _, end := range s.ends {
		if s.unwinds(end) {
			t.unwindEnds = append(t.unwindEnds, f.BlockOf(end))
		} else {
			leaves = append(leaves, end)
		}
	}
	t.markGone(leaves)
	var returns []ir.Block
	for _, site := range s.sites {
		if s.declared.called(f, site.suspend) == coroSuspend {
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

func (t *timeline) markGone(leaves []ir.Inst) {
	var work []ir.Block
	for _, i := range leaves {
		b := t.f.BlockOf(i)
		t.blocks[b].goneFrom = min(t.blocks[b].goneFrom, t.points[i])
		work = append(work, b)
	}
	for n := 0; n < len(work); n++ {
		for _, next := range t.dom.CFG.Succs(work[n]) {
			if facts := &t.blocks[next]; facts.goneFrom != facts.Start && !facts.isEntry {
				facts.goneFrom, work = facts.Start, append(work, next)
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

// touch returns a block's facts, with scratch that belongs to the current range, and lists it in visited the first time.
func (t *timeline) touch(b ir.Block, visited *[]ir.Block) *blockFacts {
	facts := &t.blocks[b]
	if facts.stamp != t.stamp {
		facts.stamp, facts.liveIn, facts.liveOut, facts.state, facts.events = t.stamp, false, false, 0, nil
		*visited = append(*visited, b)
	}
	return facts
}

// predecessors returns the blocks whose end liveness flows back to from the start of b.
func (t *timeline) predecessors(b ir.Block) []ir.Block {
	if b == t.finalDestroy {
		return slices.Concat(t.dom.CFG.Preds(b), t.unwindEnds)
	}
	return t.dom.CFG.Preds(b)
}

// tidy sorts and merges ranges, and drops what comes before the frame. The result is never nil, which would mean always.
func (t *timeline) tidy(ranges []layout.Range) []layout.Range {
	slices.SortFunc(ranges, func(a, b layout.Range) int { return cmp.Compare(a.Start, b.Start) })
	merged := ranges[:0]
	for _, r := range ranges {
		r.Start = max(r.Start, t.born)
		if last := len(merged) - 1; last >= 0 && r.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, r.End)
		} else if r.Start < r.End {
			merged = append(merged, r)
		}
	}
	return append(make([]layout.Range, 0, len(merged)), merged...)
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

// valueRange returns when a value's slot is in use: from the store after its definition to the reloads before the readers.
func (t *timeline) valueRange(v ir.Value, begin ir.Inst, readers []ir.Inst, scratch *rangeScratch) []layout.Range {
	def := v.Inst()
	if def == 0 || t.points[def] < t.born {
		def = begin
	}
	home := t.f.BlockOf(def)
	t.stamp++
	ranges, work := append(scratch.ranges[:0], layout.Range{Start: t.points[def] + 1, End: t.points[def] + 2}), t.work[:0]
	scratch.visited = scratch.visited[:0]
	enter := func(b ir.Block, until uint32) {
		facts := t.touch(b, &scratch.visited)
		ranges = append(ranges, layout.Range{Start: facts.Start, End: until})
		if !facts.liveIn {
			facts.liveIn, work = true, append(work, b)
		}
	}
	for _, i := range readers {
		enter(t.f.BlockOf(i), t.points[i])
	}
	for n := 0; n < len(work); n++ {
		for _, pred := range t.predecessors(work[n]) {
			facts := t.touch(pred, &scratch.visited)
			switch {
			case facts.liveOut || !t.dom.Dominates(home, pred):
			case pred == home:
				ranges = append(ranges, layout.Range{Start: t.points[def] + 1, End: facts.End})
			default:
				enter(pred, facts.End)
			}
			facts.liveOut = true
		}
	}
	scratch.ranges, t.work = ranges, work
	return t.tidy(ranges)
}

type rangeScratch struct {
	ranges  []layout.Range
	visited []ir.Block
}
