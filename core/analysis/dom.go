package analysis

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A DomTree holds the dominators of a graph's reachable blocks. Its root is block 0, which stands above the entry.
type DomTree struct {
	CFG *CFG

	nodes    []domNode // by block
	preorder []ir.Block

	vertices []vertex
	number   []uint32 // of each block's vertex
	stack    []visit
	path     []uint32
	frontier frontierIndex
}

// A block's subtree is preorder[first-1:][:size]. first is 0 for a block that is not in the tree.
type domNode struct {
	idom        ir.Block
	jump        ir.Block // an ancestor, chosen so that any other is a logarithmic number of steps away
	first, size uint32
	depth       uint32
}

// A vertex is a block under its depth-first number, as are the vertices that it names.
type vertex struct {
	block                     ir.Block
	ancestor, semi, best, dom uint32
	bucket, nextInBucket      uint32
}

// NewDomTree returns the dominators of a graph.
func NewDomTree(g *CFG) *DomTree {
	t := new(DomTree)
	t.Compute(g)
	return t
}

// Compute makes t the dominators of a graph, which must not change while t is in use.
func (t *DomTree) Compute(g *CFG) {
	t.CFG = g
	t.number, t.vertices = grow.Zeroed(t.number, g.NumBlocks()), append(grow.Room(t.vertices[:0], g.NumBlocks()+1), vertex{})
	t.frontier.built = false
	if entry := g.F.Entry(); entry != 0 {
		t.search(entry)
	}
	t.finish()
}

func (t *DomTree) search(root ir.Block) {
	out := &t.CFG.succs
	stack := t.stack[:0]
	enter := func(b ir.Block, parent uint32) {
		n := uint32(len(t.vertices))
		t.number[b] = n
		t.vertices = append(t.vertices, vertex{block: b, ancestor: parent, semi: n, best: n})
		stack = append(stack, visit{b, out.starts[b]})
	}
	enter(root, 0)
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.edge == out.starts[top.block+1] {
			stack = stack[:len(stack)-1]
			continue
		}
		next := out.blocks[top.edge]
		top.edge++
		if t.number[next] == 0 {
			enter(next, t.number[top.block])
		}
	}
	t.stack = stack
}

// finish is the simple form of Lengauer and Tarjan's algorithm ("A fast algorithm for finding
// dominators in a flowgraph", 1979), which takes O(m log n) time on any graph.
func (t *DomTree) finish() {
	vs := t.vertices
	for w := uint32(len(vs) - 1); w > 0; w-- {
		for v := vs[w].bucket; v != 0; v = vs[v].nextInBucket {
			if best := t.eval(v, w); vs[best].semi < w {
				vs[v].dom = best
			} else {
				vs[v].dom = w
			}
		}
		semi := vs[w].ancestor
		for _, pred := range t.CFG.Preds(vs[w].block) {
			if v := t.number[pred]; v > w {
				semi = min(semi, vs[t.eval(v, w)].semi)
			} else if v != 0 {
				semi = min(semi, v)
			}
		}
		vs[w].semi = semi
		vs[w].nextInBucket, vs[semi].bucket = vs[semi].bucket, w
	}
	for w := 1; w < len(vs); w++ {
		if v := &vs[w]; v.dom != v.semi {
			v.dom = vs[v.dom].dom
		}
	}
	t.layOut()
}

// eval returns the vertex of least semidominator among v and its ancestors past done, and compresses that path.
func (t *DomTree) eval(v, done uint32) uint32 {
	vs, path := t.vertices, t.path[:0]
	for u := v; vs[u].ancestor > done; u = vs[u].ancestor {
		path = append(path, u)
	}
	for _, u := range slices.Backward(path) {
		above := &vs[vs[u].ancestor]
		if vs[above.best].semi < vs[vs[u].best].semi {
			vs[u].best = above.best
		}
		vs[u].ancestor = above.ancestor
	}
	t.path = path
	return vs[v].best
}

// layOut numbers the tree without a walk, as a dominator's vertex comes before those that it dominates.
func (t *DomTree) layOut() {
	vs, n := t.vertices, max(1, t.CFG.NumBlocks())
	nodes := grow.Zeroed(t.nodes, n)
	for w := len(vs) - 1; w > 0; w-- {
		node := &nodes[vs[w].block]
		node.idom = vs[vs[w].dom].block
		node.size++
		nodes[node.idom].size += node.size
	}
	nodes[0].size++
	t.nodes, t.preorder = nodes, grow.Zeroed(t.preorder, len(vs)-1)
	free := grow.Zeroed(t.path, len(vs)) // the next number in each vertex's subtree
	t.path, free[0] = free, 1
	for w := 1; w < len(vs); w++ {
		b := vs[w].block
		node := &nodes[b]
		parent := &nodes[node.idom]
		node.first, node.depth, node.jump = free[vs[w].dom], parent.depth+1, node.idom
		free[vs[w].dom] += node.size
		free[w] = node.first + 1
		// Myers's skew-binary pointers ("An applicative random-access stack", 1983).
		if far := &nodes[parent.jump]; parent.depth-far.depth == far.depth-nodes[far.jump].depth {
			node.jump = far.jump
		}
		t.preorder[node.first-1] = b
	}
}

// IDom returns a block's immediate dominator. It is 0 for the entry and for an unreachable block.
func (t *DomTree) IDom(b ir.Block) ir.Block { return t.nodes[b].idom }

// Preorder returns the reachable blocks, each followed at once by those that it dominates.
func (t *DomTree) Preorder() []ir.Block { return t.preorder }

// Interval returns the part of Preorder that a block dominates. It is empty for an unreachable block.
func (t *DomTree) Interval(b ir.Block) (start, end int) {
	node := &t.nodes[b]
	return max(int(node.first)-1, 0), max(int(node.first+node.size)-1, 0)
}

// Subtree returns b and the other reachable blocks that it dominates.
func (t *DomTree) Subtree(b ir.Block) []ir.Block {
	start, end := t.Interval(b)
	return t.preorder[start:end:end]
}

// Dominates reports whether every path to b passes through a. A block dominates itself and,
// as in LLVM, every unreachable block.
func (t *DomTree) Dominates(a, b ir.Block) bool {
	first := t.nodes[b].first
	return first-t.nodes[a].first < t.nodes[a].size || first == 0 && b != 0
}

// StrictlyDominates is Dominates for two different blocks.
func (t *DomTree) StrictlyDominates(a, b ir.Block) bool { return a != b && t.Dominates(a, b) }

// Common returns the nearest block that dominates both a and b, in logarithmic time.
func (t *DomTree) Common(a, b ir.Block) ir.Block {
	if t.Dominates(b, a) {
		return b
	}
	for !t.Dominates(a, b) {
		if node := &t.nodes[a]; t.Dominates(node.jump, b) {
			a = node.idom
		} else {
			a = node.jump
		}
	}
	return a
}

// edgeDominates reports whether every path to b takes the edge between two blocks. It is false
// if there are several such edges.
func (t *DomTree) edgeDominates(from, to, b ir.Block) bool {
	if !t.Dominates(to, b) {
		return false
	}
	edges := 0
	for _, pred := range t.CFG.Preds(to) {
		if pred == from {
			edges++
		} else if !t.Dominates(to, pred) {
			return false
		}
	}
	return edges == 1
}

// Precedes is [ir.Function.Precedes].
func (t *DomTree) Precedes(i, j ir.Inst) bool { return t.CFG.F.Precedes(i, j) }

// InstDominates reports whether i runs before j on every path to j.
func (t *DomTree) InstDominates(i, j ir.Inst) bool {
	if a, b := t.CFG.F.BlockOf(i), t.CFG.F.BlockOf(j); a != b {
		return t.Dominates(a, b)
	}
	return t.Precedes(i, j)
}

// DominatesPoint reports whether an instruction at a point may use a value. The result of an
// invoke is defined on the edge to its normal destination.
func (t *DomTree) DominatesPoint(v ir.Value, at ir.Point) bool {
	f, def := t.CFG.F, v.Inst()
	if def == 0 || !t.CFG.Reachable(at.Block) {
		return true
	}
	home := f.BlockOf(def)
	switch {
	case home == 0:
		return false
	case f.Op(def) == ir.OpInvoke:
		return t.Dominates(home, at.Block) && t.edgeDominates(home, f.NormalDest(def), at.Block)
	case home != at.Block:
		return t.Dominates(home, at.Block)
	}
	return at.Before == 0 || t.Precedes(def, at.Before)
}

// DominatesUse reports whether a value may be the operand of a use. A phi reads its value on the incoming edge.
func (t *DomTree) DominatesUse(v ir.Value, use ir.Use) bool {
	f := t.CFG.F
	if f.Op(use.User) != ir.OpPhi {
		return t.DominatesPoint(v, f.Before(use.User))
	}
	from := f.UseBlock(use)
	if def := v.Inst(); f.Op(def) == ir.OpInvoke && f.BlockOf(def) == from && f.NormalDest(def) == f.BlockOf(use.User) {
		return true
	}
	return t.DominatesPoint(v, ir.Point{Block: from})
}
