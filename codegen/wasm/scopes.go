package wasm

import "github.com/tenon/tenon/internal/grow"

// A scopePlan says where each block, loop and if of an ordered graph opens.
//
// A branch forward leaves a block that ends just before its target. That block opens at the
// first such branch, or earlier if it would otherwise overlap another scope without containing it:
//
//	block        ; for D, moved up from B
//	  A: if      ; for C
//	    B: br D
//	  end
//	  C
//	end
//	D
type scopePlan struct {
	scopes []scope
	// closed holds the positions of the scopes so far that are not yet inside another.
	closed []span
}

// A scope is the loop that a node heads, or the block that ends before it.
type scope struct {
	node, next int32
	isLoop     bool
}

func (p *scopePlan) plan(g *graph) {
	p.scopes, p.closed = append(p.scopes[:0], scope{}), p.closed[:0]
	for _, id := range g.order {
		n := &g.nodes[id]
		if n.firstSource != 0 {
			p.closeBlock(g, id)
		}
		if n.exit == exitBranch {
			orientBranch(g, n)
		}
		for i := n.first; i < n.last; i++ {
			e := &g.edges[i]
			isLast := i == n.last-1 && n.exit != exitSwitch
			if to := &g.nodes[e.to]; to.firstSource == 0 && !g.isBack(e) && (!isLast || !g.fallsThrough(e)) {
				to.firstSource = n.position + 1
			}
		}
		for h := n.loop; h != 0 && g.nodes[h].loopEnd == n.position; h = g.nodes[h].outer {
			from, _ := p.enclose(span{g.nodes[h].position, n.position + 1})
			p.open(g, from, scope{node: h, isLoop: true})
		}
	}
}

// orientBranch makes the second edge the one that falls through, or failing that the one that leaves a loop.
func orientBranch(g *graph, n *node) {
	first, second := &g.edges[n.first], &g.edges[n.first+1]
	if !g.fallsThrough(second) && (g.fallsThrough(first) || g.isBack(second)) {
		// The lists of incoming edges are not kept up: what follows them needs only each edge's source.
		first.nextIn, second.nextIn = second.nextIn, first.nextIn
		*first, *second, n.negated = *second, *first, true
	}
}

func (p *scopePlan) closeBlock(g *graph, id int32) {
	n := &g.nodes[id]
	from, isMoved := p.enclose(span{n.firstSource - 1, n.position})
	if source := &g.nodes[g.order[from]]; !isMoved && source.exit == exitBranch && g.edges[source.first].to == id && g.fallsThrough(&g.edges[source.first+1]) {
		source.usesIf, n.elseEdge = true, source.first
		return
	}
	p.open(g, from, scope{node: id})
}

// enclose closes a scope around those that it overlaps. It returns where it opens, and whether one of them holds its first node.
func (p *scopePlan) enclose(s span) (from int32, isMoved bool) {
	for len(p.closed) > 0 && p.closed[len(p.closed)-1].to > s.from {
		if inner := grow.Pop(&p.closed); inner.from <= s.from {
			s.from, isMoved = inner.from, true
		}
	}
	p.closed = append(p.closed, s)
	return s.from, isMoved
}

func (p *scopePlan) open(g *graph, position int32, s scope) {
	n := &g.nodes[g.order[position]]
	s.next, n.opens = n.opens, int32(len(p.scopes))
	p.scopes = append(p.scopes, s)
}
