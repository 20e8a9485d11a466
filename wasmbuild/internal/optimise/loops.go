package optimise

import (
	"cmp"
	"slices"
)

// A node is a block or a loop, as a part of the loop around it. The whole function counts as a loop.
type node struct {
	parent *loop
	block  *block // one of these two is the node itself
	loop   *loop
	// labelled says that a branch leads to its start, and level counts the wasm blocks up to the one that ends there.
	labelled bool
	level    int
}

// A loop's parts are in an order in which every jump goes forward, but for those to the header.
type loop struct {
	node
	header *block
	parts  []*node
	// entries are the blocks that a jump or the runtime reaches from outside, with their pc in local 0.
	entries map[*block]bool
	// repeatLevel is the level of the wasm loop.
	repeatLevel int
}

// dispatches reports whether the loop must look at local 0 each time it starts.
func (l *loop) dispatches() bool {
	return len(l.entries) > 1 || len(l.entries) == 1 && !l.entries[l.header]
}

// partWith returns the part of the loop that holds a block, or nil.
func (l *loop) partWith(b *block) *node {
	for n := &b.node; n.parent != nil; n = &n.parent.node {
		if n.parent == l {
			return n
		}
	}
	return nil
}

// route returns the innermost loop with both ends of a jump, and its part that holds the target.
func route(from, to *block) (*loop, *node) {
	for l := from.parent; ; l = l.parent {
		if part := l.partWith(to); part != nil {
			return l, part
		}
	}
}

// A nester finds loops as strongly connected components, and those inside each as the components
// that are left without the edges to its header (Ramalingam, "On loops, dominators, and dominance
// frontiers", 2002). So a loop may have several entries.
type nester struct {
	predecessors map[*block][]*block
	visitOrder   map[*block]int // of a depth-first walk from where the function may start
}

// nest returns the function's blocks that can be reached, as a tree of loops.
func nest(g *graph) *loop {
	n := nester{map[*block][]*block{}, map[*block]int{}}
	resumed := map[*block]bool{g.recovery: true}
	for order, b := range g.reachable() {
		n.visitOrder[b] = order + 1
		for _, s := range b.steps {
			if s.kind == jumpStep {
				n.predecessors[s.target] = append(n.predecessors[s.target], b)
			} else if s.target != nil {
				resumed[s.target] = true
			}
		}
	}
	reached := slices.DeleteFunc(slices.Clone(g.blocks), func(b *block) bool { return n.visitOrder[b] == 0 })
	whole := &loop{entries: map[*block]bool{}}
	n.divide(whole, reached)
	for _, b := range reached {
		if resumed[b] {
			enter(b, nil)
		}
		for _, from := range n.predecessors[b] {
			if around, part := route(from, b); part.loop != nil && part.loop.header != b {
				enter(b, around)
			}
		}
	}
	return whole
}

// enter makes a block an entry of the loops around it that lie within one.
func enter(b *block, within *loop) {
	for l := b.parent; l != within; l = l.parent {
		l.entries[b] = true
	}
}

func (n nester) divide(l *loop, blocks []*block) {
	for _, component := range n.components(blocks, l.header) {
		first := component[0]
		if len(component) == 1 && (first == l.header || !slices.Contains(n.predecessors[first], first)) {
			first.node = node{parent: l, block: first}
			l.parts = append(l.parts, &first.node)
			continue
		}
		inner := &loop{entries: map[*block]bool{}}
		inner.node = node{parent: l, loop: inner}
		inner.header = slices.MinFunc(component, func(a, b *block) int { return cmp.Compare(n.visitOrder[a], n.visitOrder[b]) })
		l.parts = append(l.parts, &inner.node)
		n.divide(inner, component)
	}
}

// components is Tarjan's algorithm on the reversed edges, less those to a header. It gives each
// component after those that lead to it, and otherwise keeps the order that Go chose.
func (n nester) components(blocks []*block, header *block) (found [][]*block) {
	const unseen, done = 0, 1 << 30
	place := make(map[*block]int, len(blocks)) // in the stack, from 1
	for _, b := range blocks {
		place[b] = unseen
	}
	var stack []*block
	var search func(*block) (lowest int)
	search = func(b *block) (lowest int) {
		if known, inside := place[b]; !inside {
			return done
		} else if known != unseen {
			return known
		}
		stack = append(stack, b)
		own := len(stack)
		place[b], lowest = own, own
		if b != header {
			for _, from := range n.predecessors[b] {
				lowest = min(lowest, search(from))
			}
		}
		if lowest < own {
			return lowest
		}
		component := slices.SortedFunc(slices.Values(stack[own-1:]), func(a, b *block) int { return cmp.Compare(a.pc, b.pc) })
		for _, member := range component {
			place[member] = done
		}
		found, stack = append(found, component), stack[:own-1]
		return done
	}
	for _, b := range blocks {
		search(b)
	}
	return found
}
