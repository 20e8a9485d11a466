package wasm

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A loopFinder orders a graph so that each loop is contiguous and has one entry, at its top, and
// every other edge goes forward. That is all that WebAssembly's structured control flow needs.
//
// The strongly connected components of the graph are its outermost loops. Without its header, a
// loop's components are its inner loops, and so on (Bourdoncle, "Efficient chaotic iteration
// strategies with widenings", 1993). The components come from Kosaraju's backward search, for which
// the function's one reverse postorder serves at every level.
type loopFinder struct {
	*graph
	f *ir.Function
	// set is by node. Nodes have the same number while they are in the same region or component.
	set     []int32
	lastSet int32
	regions []span
	loops   []loop
	// Scratch space.
	starts, members, work []int32

	cfg           analysis.CFG
	dominators    analysis.DomTree
	hasDominators bool
}

// A span is the positions from one number up to, but without, another.
type span struct{ from, to int32 }

type loop struct {
	span   // in the order without dispatchers
	header int32
}

func (l *loopFinder) arrange(f *ir.Function, g *graph) {
	l.graph, l.f, l.hasDominators, l.loops = g, f, false, l.loops[:0]
	l.set, l.lastSet = grow.Zeroed(l.set, len(g.nodes)), 0
	for l.regions = append(l.regions, span{0, int32(len(g.order))}); len(l.regions) > 0; {
		l.split(grow.Pop(&l.regions))
	}
	l.place()
}

// split sorts a region of the order by component, and finds the loops among those.
func (l *loopFinder) split(region span) {
	nodes := l.order[region.from:region.to]
	l.lastSet++
	open := l.lastSet
	for _, n := range nodes {
		l.set[n] = open
	}
	l.starts = append(l.starts[:0], 0)
	for _, n := range nodes {
		if l.set[n] == open {
			l.starts = append(l.starts, l.starts[len(l.starts)-1]+l.flood(n, open))
		}
	}
	l.members = append(l.members[:0], nodes...)
	for _, n := range l.members {
		next := &l.starts[l.set[n]-open-1]
		nodes[*next] = n
		*next++
	}
	from := region.from
	for _, end := range l.starts[:len(l.starts)-1] {
		l.addLoop(span{from, region.from + end})
		from = region.from + end
	}
}

// flood makes a component of the open nodes that lead to a node, and returns its size.
func (l *loopFinder) flood(root, open int32) (size int32) {
	l.lastSet++
	l.set[root] = l.lastSet
	for l.work = append(l.work, root); len(l.work) > 0; size++ {
		n := grow.Pop(&l.work)
		for id := l.nodes[n].in; id != 0; id = l.edges[id].nextIn {
			if e := &l.edges[id]; e.to == n && l.set[e.from] == open {
				l.set[e.from] = l.lastSet
				l.work = append(l.work, e.from)
			}
		}
	}
	return size
}

// hasEdge reports whether an edge comes straight to a node from inside its component, or from outside.
func (l *loopFinder) hasEdge(n int32, fromInside bool) bool {
	for id := l.nodes[n].in; id != 0; id = l.edges[id].nextIn {
		if e := &l.edges[id]; e.to == n && (l.set[e.from] == l.set[n]) == fromInside {
			return true
		}
	}
	return false
}

// addLoop records a component as a loop, if it is one.
func (l *loopFinder) addLoop(component span) {
	header := l.order[component.from]
	if !l.hasEdge(header, true) {
		return
	}
	entries := append(l.work, header)
	for _, n := range l.order[component.from+1 : component.to] {
		if l.hasEdge(n, false) {
			entries = append(entries, n)
		}
	}
	body := span{component.from + 1, component.to}
	if len(entries) > 1 {
		header, body = l.addDispatcher(entries), component
	}
	l.work = entries[:0]
	l.loops, l.regions = append(l.loops, loop{component, header}), append(l.regions, body)
}

// addDispatcher gives an irreducible loop one entry: a switch over the old ones. Edges from outside
// go through it, and so do those that close a cycle, but for the back edges of natural loops.
func (l *loopFinder) addDispatcher(entries []int32) int32 {
	if !l.hasDominators {
		l.cfg.Compute(l.f)
		l.dominators.Compute(&l.cfg)
		l.hasDominators = true
	}
	dispatcher, first := int32(len(l.nodes)), int32(len(l.edges))
	l.nodes = append(l.nodes, node{exit: exitSwitch, first: first, last: first + int32(len(entries))})
	l.set = append(l.set, 0)
	for choice, n := range entries {
		for id := l.nodes[n].in; id != 0; id = l.edges[id].nextIn {
			e := &l.edges[id]
			if e.to == n && (l.set[e.from] != l.set[n] || e.from >= n && !l.dominators.Dominates(l.nodes[n].block, l.nodes[e.from].block)) {
				e.to, e.choice = dispatcher, int32(choice)
			}
		}
		l.addEdge(dispatcher, n)
	}
	return dispatcher
}

// place puts the dispatchers in the order, and tells each node its position and its loop.
func (l *loopFinder) place() {
	// For each position, a list of the loops that start there. An outer loop was found before its inner ones.
	firstAt, next := grow.Zeroed(l.starts, len(l.order)), grow.Zeroed(l.set, len(l.loops)+1)
	for i := len(l.loops); i > 0; i-- {
		from := l.loops[i-1].from
		firstAt[from], next[i] = int32(i), firstAt[from]
	}
	l.starts, l.set, l.members = firstAt, next, append(l.members[:0], l.order...)
	l.order = l.order[:0]
	current, ends := int32(0), l.work
	add := func(n int32) {
		l.nodes[n].position, l.nodes[n].loop = int32(len(l.order)), current
		l.order = append(l.order, n)
	}
	for at, n := range l.members {
		for i := firstAt[at]; i != 0; i = next[i] {
			header := l.loops[i-1].header
			ends = append(ends, l.loops[i-1].to)
			l.nodes[header].outer, l.nodes[header].depth, current = current, int32(len(ends)), header
			if header != n {
				add(header)
			}
		}
		for add(n); len(ends) > 0 && ends[len(ends)-1] == int32(at)+1; ends = ends[:len(ends)-1] {
			l.nodes[current].loopEnd, current = l.nodes[n].position, l.nodes[current].outer
		}
	}
	l.work = ends
}
