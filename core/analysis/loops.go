package analysis

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Loop is a natural loop: the blocks that its header dominates and that can reach the header.
type Loop struct {
	Header   ir.Block
	Parent   *Loop
	Children []*Loop
	// Blocks starts with the header, and holds the blocks of inner loops too.
	Blocks []ir.Block
	// Depth is 1 for an outermost loop.
	Depth int

	start, size int // of Blocks, in the forest's list
	own         int // how many of Blocks are in no inner loop; they come first
}

// A LoopForest holds the natural loops of a function. A cycle with several entries is not one.
type LoopForest struct {
	Dom *DomTree
	// Loops are in the reverse postorder of their headers, so each comes before those inside it.
	Loops []*Loop

	innermost []*Loop
	position  []int32

	blocks, merged, work []ir.Block
	spare                []*Loop // from earlier functions
}

// NewLoopForest finds the loops of a function in near-linear time, however deep they nest.
func NewLoopForest(dom *DomTree) *LoopForest {
	forest := new(LoopForest)
	forest.Compute(dom)
	return forest
}

// Compute makes forest the loops of another function. It overwrites the Loops that it had.
func (forest *LoopForest) Compute(dom *DomTree) {
	g := dom.CFG
	forest.spare = append(forest.spare, forest.Loops...)
	forest.Dom, forest.Loops, forest.innermost = dom, forest.Loops[:0], forest.innermost[:0]
	// merged is a union-find forest, which leads from a block to the header of the largest loop found around it.
	merged, work := forest.merged, forest.work
	for _, header := range slices.Backward(g.order) {
		for _, pred := range g.Preds(header) {
			if g.rank[pred] >= g.rank[header] && dom.Dominates(header, pred) {
				work = append(work, pred)
			}
		}
		if len(work) == 0 {
			continue
		}
		if len(forest.Loops) == 0 {
			merged, forest.innermost = grow.Zeroed(merged, g.NumBlocks()), grow.Zeroed(forest.innermost, g.NumBlocks())
		}
		if len(forest.spare) == 0 {
			forest.spare = append(forest.spare, new(Loop))
		}
		loop := grow.Pop(&forest.spare)
		*loop = Loop{Header: header, Children: loop.Children[:0], size: 1, own: 1}
		forest.Loops, forest.innermost[header] = append(forest.Loops, loop), loop
		for len(work) > 0 {
			b := representative(merged, work[len(work)-1])
			work = work[:len(work)-1]
			if b == header || !g.Reachable(b) {
				continue
			}
			merged[b], work = header, append(work, g.Preds(b)...)
			if inner := forest.innermost[b]; inner != nil {
				inner.Parent, loop.size = loop, loop.size+inner.size
			} else {
				forest.innermost[b], loop.size, loop.own = loop, loop.size+1, loop.own+1
			}
		}
	}
	slices.Reverse(forest.Loops)
	forest.merged, forest.work = merged, work
	forest.layOut()
}

func representative(merged []ir.Block, b ir.Block) ir.Block {
	for ; merged[b] != 0; b = merged[b] {
		if above := merged[merged[b]]; above != 0 {
			merged[b] = above
		}
	}
	return b
}

// layOut gives each loop a stretch of one list of blocks, with the stretches of inner loops inside it.
func (forest *LoopForest) layOut() {
	if len(forest.Loops) == 0 {
		return
	}
	g := forest.Dom.CFG
	blocks, total := grow.Zeroed(forest.blocks, len(g.order)), 0
	forest.blocks, forest.position = blocks, grow.Zeroed(forest.position, g.NumBlocks())
	for _, loop := range forest.Loops {
		switch parent := loop.Parent; {
		case parent == nil:
			loop.start, loop.Depth, total = total, 1, total+loop.size
		case len(parent.Children) == 0:
			loop.start = parent.start + parent.own
		default:
			sibling := parent.Children[len(parent.Children)-1]
			loop.start = sibling.start + sibling.size
		}
		if parent := loop.Parent; parent != nil {
			loop.Depth, parent.Children = parent.Depth+1, append(parent.Children, loop)
		}
		loop.Blocks = blocks[loop.start : loop.start : loop.start+loop.size]
	}
	for _, b := range g.order {
		if loop := forest.innermost[b]; loop != nil {
			forest.position[b], loop.Blocks = int32(loop.start+len(loop.Blocks)+1), append(loop.Blocks, b)
		}
	}
	for _, loop := range forest.Loops {
		loop.Blocks = loop.Blocks[:loop.size]
	}
}

// LoopOf returns the innermost loop around a block, or nil.
func (forest *LoopForest) LoopOf(b ir.Block) *Loop {
	if int(b) >= len(forest.innermost) {
		return nil
	}
	return forest.innermost[b]
}

// Contains reports whether a block is in a loop, or in one inside it.
func (forest *LoopForest) Contains(loop *Loop, b ir.Block) bool {
	return uint(int(forest.position[b])-1-loop.start) < uint(loop.size)
}

// OnCycles reports, for each block, whether control can come back to it, by a loop or any other cycle.
func (g *CFG) OnCycles() []bool {
	// Kosaraju's algorithm: going backwards from each block in reverse postorder finds its component.
	cyclic, root := make([]bool, g.NumBlocks()), make([]ir.Block, g.NumBlocks())
	var work []ir.Block
	for _, first := range g.order {
		if root[first] != 0 {
			continue
		}
		root[first] = first
		for work = append(work, first); len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, pred := range g.Preds(b) {
				if root[pred] == 0 && g.Reachable(pred) {
					root[pred], work = first, append(work, pred)
				}
				cyclic[b] = cyclic[b] || root[pred] == first
			}
		}
	}
	return cyclic
}
