package analysis

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A CFG is the control-flow graph of a function. Its methods take the blocks that the function
// had when the graph was computed, and return slices that must not be changed.
type CFG struct {
	F *ir.Function

	succs, preds adjacency
	order        []ir.Block // in reverse postorder
	rank         []int32    // position in order, plus 1
	stack        []visit
}

// An adjacency holds a list of blocks for each block.
type adjacency struct {
	starts []uint32
	blocks []ir.Block
}

func (a *adjacency) of(b ir.Block) []ir.Block {
	end := a.starts[b+1]
	return a.blocks[a.starts[b]:end:end]
}

// begin starts a counting sort into the lists of n blocks: count each entry, allot, then add each.
func (a *adjacency) begin(n int)         { a.starts = grow.Zeroed(a.starts, n+2) }
func (a *adjacency) count(list ir.Block) { a.starts[list+2]++ }

func (a *adjacency) allot() {
	var total uint32
	for i, n := range a.starts {
		total += n
		a.starts[i] = total
	}
	a.blocks = slices.Grow(a.blocks[:0], int(total))[:total]
}

func (a *adjacency) add(list, b ir.Block) {
	a.blocks[a.starts[list+1]] = b
	a.starts[list+1]++
}

// A visit is a block on the stack of a depth-first walk, with its next edge.
type visit struct {
	block ir.Block
	edge  uint32
}

// NewCFG returns the graph of a function.
func NewCFG(f *ir.Function) *CFG {
	g := new(CFG)
	g.Compute(f)
	return g
}

// Compute makes g the graph of f.
func (g *CFG) Compute(f *ir.Function) {
	n := f.NumBlocks()
	g.F = f
	g.succs.starts, g.succs.blocks = grow.Zeroed(g.succs.starts, n+1), grow.Room(g.succs.blocks[:0], n+n/2)
	g.preds.begin(n)
	for b := ir.Block(1); int(b) < n; b++ {
		if f.IsLive(b) {
			for succ := range f.Successors(b) {
				g.succs.blocks = append(g.succs.blocks, succ)
				g.preds.count(succ)
			}
		}
		g.succs.starts[b+1] = uint32(len(g.succs.blocks))
	}
	g.preds.allot()
	for b := range f.Blocks() {
		for _, succ := range g.Succs(b) {
			g.preds.add(succ, b)
		}
	}
	g.sort()
}

func (g *CFG) sort() {
	g.rank, g.order = grow.Zeroed(g.rank, g.F.NumBlocks()), grow.Room(g.order[:0], g.F.NumBlocks())
	entry := g.F.Entry()
	if entry == 0 {
		return
	}
	g.rank[entry] = 1
	stack := append(grow.Room(g.stack[:0], min(len(g.rank), 64)), visit{entry, g.succs.starts[entry]})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.edge == g.succs.starts[top.block+1] {
			g.order, stack = append(g.order, top.block), stack[:len(stack)-1]
			continue
		}
		succ := g.succs.blocks[top.edge]
		top.edge++
		if g.rank[succ] == 0 {
			g.rank[succ] = 1
			stack = append(stack, visit{succ, g.succs.starts[succ]})
		}
	}
	g.stack = stack
	slices.Reverse(g.order)
	for i, b := range g.order {
		g.rank[b] = int32(i + 1)
	}
}

// NumBlocks returns a bound on the blocks of the graph.
func (g *CFG) NumBlocks() int { return len(g.rank) }

// Succs returns the blocks that b branches to, once for each edge, in the order of its terminator's operands.
func (g *CFG) Succs(b ir.Block) []ir.Block { return g.succs.of(b) }

// Preds returns the blocks that branch to b, reachable or not, once for each edge, in the order of the function.
func (g *CFG) Preds(b ir.Block) []ir.Block { return g.preds.of(b) }

// ReversePostorder returns the reachable blocks, each before its successors except along back edges.
func (g *CFG) ReversePostorder() []ir.Block { return g.order }

// Rank returns a block's position in ReversePostorder, or -1 if it is not reachable.
func (g *CFG) Rank(b ir.Block) int { return int(g.rank[b]) - 1 }

// Reachable reports whether a path leads from the entry to a block. It is false for a block newer than the graph.
func (g *CFG) Reachable(b ir.Block) bool { return int(b) < len(g.rank) && g.rank[b] != 0 }

// HasCycle reports whether some reachable block can reach itself.
func (g *CFG) HasCycle() bool {
	for _, b := range g.order {
		for _, next := range g.Succs(b) {
			if g.rank[next] <= g.rank[b] {
				return true
			}
		}
	}
	return false
}
