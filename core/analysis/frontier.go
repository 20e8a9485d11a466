package analysis

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A frontierIndex finds dominance frontiers in time proportional to their size, not the function's.
//
// An edge from S to T puts T in the frontier of each dominator of S that is deeper in the tree than
// T's immediate dominator. So each edge is stored with the least such depth, sorted by the preorder
// number of S. The edges that leave the blocks that B dominates are then one range, and B's frontier is
// the targets of those whose depth is at most B's. A segment tree of minimum depths finds them.
type frontierIndex struct {
	built   bool
	starts  []uint32 // the first edge of each position in preorder
	targets []ir.Block
	depths  []uint32
	minima  []uint32 // a complete binary tree over depths
	sources []ir.Block
	found   []bool // by block
	taken   []uint32
	work    []ir.Block
}

const noDepth = math.MaxUint32

func (x *frontierIndex) build(t *DomTree) {
	x.built, x.starts, x.targets, x.depths = true, x.starts[:0], x.targets[:0], x.depths[:0]
	x.sources, x.found = grow.Zeroed(x.sources, len(t.nodes)), grow.Zeroed(x.found, len(t.nodes))
	for _, from := range t.preorder {
		x.starts = append(x.starts, uint32(len(x.targets)))
		for _, to := range t.CFG.Succs(from) {
			depth := t.nodes[to].depth
			// Skip the depths at which an earlier edge already puts the same target in the frontier.
			if earlier := x.sources[to]; earlier != 0 {
				depth = max(depth, t.nodes[t.Common(from, earlier)].depth+1)
			}
			if t.nodes[to].first != 0 && depth <= t.nodes[from].depth {
				x.targets, x.depths, x.sources[to] = append(x.targets, to), append(x.depths, depth), from
			}
		}
	}
	x.starts = append(x.starts, uint32(len(x.targets)))
	leaves := 1 << bits.Len(uint(len(x.targets)))
	x.minima = grow.Zeroed(x.minima, 2*leaves)
	copy(x.minima[leaves:], x.depths)
	for i := leaves - 1; i > 0; i-- {
		x.minima[i] = min(x.minima[2*i], x.minima[2*i+1])
	}
}

// take moves to taken the edges from start to end of at most a depth, under a node that spans low to high.
func (x *frontierIndex) take(node, low, high, start, end, depth uint32) {
	switch {
	case x.minima[node] > depth || end <= low || high <= start:
	case high-low == 1:
		x.taken, x.minima[node] = append(x.taken, low), noDepth
	default:
		middle := (low + high) / 2
		x.take(2*node, low, middle, start, end, depth)
		x.take(2*node+1, middle, high, start, end, depth)
		x.minima[node] = min(x.minima[2*node], x.minima[2*node+1])
	}
}

// IteratedFrontier appends to dst the blocks where a variable that is set in defs needs a phi, in
// Preorder. If live is not nil, blocks that it refuses get no phi, and so define nothing.
// A call takes logarithmic time for each of defs and each edge into the result.
func (t *DomTree) IteratedFrontier(dst, defs []ir.Block, live func(ir.Block) bool) []ir.Block {
	x := &t.frontier
	if !x.built {
		x.build(t)
	}
	leaves, old := uint32(len(x.minima)/2), len(dst)
	x.work, x.taken = append(x.work[:0], defs...), x.taken[:0]
	for next := 0; next < len(x.work); next++ {
		b, seen := x.work[next], len(x.taken)
		start, end := t.Interval(b)
		x.take(1, 0, leaves, x.starts[start], x.starts[end], t.nodes[b].depth)
		for _, edge := range x.taken[seen:] {
			if to := x.targets[edge]; !x.found[to] {
				x.found[to] = true
				if live == nil || live(to) {
					dst, x.work = append(dst, to), append(x.work, to)
				}
			}
		}
	}
	for _, edge := range x.taken {
		x.found[x.targets[edge]] = false
		for node := leaves + edge; node > 0 && x.minima[node] > x.depths[edge]; node /= 2 {
			x.minima[node] = x.depths[edge]
		}
	}
	slices.SortFunc(dst[old:], func(a, b ir.Block) int { return cmp.Compare(t.nodes[a].first, t.nodes[b].first) })
	return dst
}
