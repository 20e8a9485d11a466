package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

// A rotator turns `while (c) body` into `if (c) do body while (c)`, by giving the entry of a loop its own
// copy of the header. Each iteration then takes one branch, and the body is sure to run once it is entered.
type rotator struct {
	body
	duplicator transform.Duplicator
	tidier     transform.Simplifier
	headers    []rotation
	preds      []ir.Block
}

type rotation struct {
	loop *analysis.Loop
	// next is the successor of the header that becomes the new one.
	next ir.Block
}

const maxRotatedSize = 16 // instructions of a header

func (r *rotator) run(u *pass.Unit) {
	r.open(u)
	f := r.f
	if f.Entry() == f.LastBlock() || !r.reachableCFG().HasCycle() || f.HasAttr(ir.AttrMinSize) {
		return
	}
	forest := u.Analyses().Loops()
	r.headers = r.headers[:0]
	for _, loop := range forest.Loops {
		if next := r.nextHeader(forest, loop); next != 0 {
			r.headers = append(r.headers, rotation{loop, next})
		}
	}
	if len(r.headers) == 0 {
		return
	}
	// The entries get their blocks first, while the forest still describes every predecessor.
	entries := make([]ir.Block, len(r.headers))
	for n, h := range r.headers {
		entries[n] = r.makeEntry(forest, h.loop)
	}
	for n, h := range r.headers {
		// The new header must not be that of an inner loop too.
		if inner := forest.LoopOf(h.next); inner != h.loop {
			if edge := transform.Edge(f, h.loop.Header, h.next); edge.User != 0 {
				transform.SplitEdge(f, edge, "")
			}
		}
		r.duplicator.Duplicate(f, h.loop.Header, entries[n], 0)
	}
	u.Changed()
	r.duplicator.Repair(u.Analyses().DomTree())
	r.tidier.Tidy(f)
	u.Changed()
	r.count("loops rotated", len(r.headers))
}

// nextHeader returns the block that would head a loop after rotation, or 0 if it should not be rotated.
func (r *rotator) nextHeader(forest *analysis.LoopForest, loop *analysis.Loop) ir.Block {
	cfg := forest.Dom.CFG
	inside := func(b ir.Block) bool { return forest.Contains(loop, b) }
	succs := cfg.Succs(loop.Header)
	if len(succs) != 2 || inside(succs[0]) == inside(succs[1]) || !r.isSmall(loop.Header, maxRotatedSize) {
		return 0
	}
	for _, pred := range cfg.Preds(loop.Header) {
		exits := inside(pred) && slices.ContainsFunc(cfg.Succs(pred), func(b ir.Block) bool { return !inside(b) })
		if exits && r.f.Op(r.f.Last(pred)) == ir.OpBr || !transform.CanRedirect(r.f, pred) {
			return 0
		}
	}
	if inside(succs[0]) {
		return succs[0]
	}
	return succs[1]
}

// makeEntry returns a new block through which all the edges into a loop from outside go.
func (r *rotator) makeEntry(forest *analysis.LoopForest, loop *analysis.Loop) ir.Block {
	r.preds = outsidePreds(r.preds, forest, loop)
	return transform.SplitPredecessors(r.f, loop.Header, r.preds, "")
}

// outsidePreds returns the source of each edge into a loop, in the storage of a slice.
func outsidePreds(preds []ir.Block, forest *analysis.LoopForest, loop *analysis.Loop) []ir.Block {
	return slices.DeleteFunc(append(preds[:0], forest.Dom.CFG.Preds(loop.Header)...), func(b ir.Block) bool { return forest.Contains(loop, b) })
}
