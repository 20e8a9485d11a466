package graph

import (
	"fmt"

	"github.com/tenon/tenon/internal/grow"
)

// A site is an edge that a later phase comes back to.
type site struct {
	block *Block
	*Edge
}

// extent returns an upper bound for the size of the graph, before stubs and tables, and its number of edges.
func extent(g *Graph) (size, edges uint64) {
	for _, s := range g.Sections {
		for _, b := range s.Blocks {
			size, edges = min(size+b.Size+uint64(b.Align), MaxSize), edges+uint64(len(b.Edges))
		}
	}
	return size, edges
}

// A demand is what an edge asks of the linker, besides being fixed up. Most ask nothing.
type demand uint8

const (
	nothing    demand = iota
	aSlot             // the GOT, a slot in it, or a thread-local variable
	aHelper           // code that it calls in place of its target
	maybeAStub        // it is a branch that leaves the graph, changes state, or cannot span the graph
	lowMemory         // it names an address of the graph in 32 bits
	nearTarget        // it is too narrow to reach every outside symbol

	// These say why it cannot be fixed up.
	unknownType
	outsideBlock
	threadLocalMismatch
)

// A demandSite is an edge that has a demand.
type demandSite struct {
	site
	demand demand
}

// bounds is what is known of a graph's size before it has stubs and tables.
type bounds struct {
	compact  bool   // every address is within 32 bits of every other
	farthest uint64 // no distance is larger
}

// findings are the few edges that bear on stubs, or on the graph's address.
type findings struct {
	branches []site // those that may need a stub
	narrow   []site // references, other than branches, that need an outside target to be near
	needsLow bool   // some code names its own addresses in 32 bits
}

// survey is the one sweep over the edges between pruning and fix-up. It checks each, and gives a slot
// to each symbol that needs one.
func survey(g *Graph, t *tables, pageSize uint64) (found findings, _ error) {
	for b := range g.Blocks() {
		if b.Align&(b.Align-1) != 0 || b.Size > MaxSize || uint64(len(b.Content)) > b.Size {
			return found, fmt.Errorf("%s: size %d, alignment %d and %d bytes of content do not go together", b, b.Size, b.Align, len(b.Content))
		}
	}
	size, edges := extent(g)
	known := bounds{size < 1<<30, size + edges*stubRoom + uint64(len(g.Sections))*pageSize}
	demands := gather(g, func(list []demandSite, b *Block) []demandSite {
		for i := range b.Edges {
			if d := known.demandOf(b, &b.Edges[i], g.Arch.Relocation(b.Edges[i].Kind)); d != nothing {
				list = append(grow.Room(list, 1), demandSite{site{b, &b.Edges[i]}, d})
			}
		}
		return list
	})
	var problems problems
	for _, at := range demands {
		switch r := g.Arch.Relocation(at.Kind); at.demand {
		case aSlot:
			t.reserveSlot(at.Edge, r)
		case aHelper:
			at.Target, at.Addend = t.helper(r.Branch.Helper), r.Branch.Bias
			fallthrough
		case maybeAStub:
			found.branches = append(grow.Room(found.branches, 1), at.site)
		case lowMemory:
			found.needsLow = true
		case nearTarget:
			found.narrow = append(found.narrow, at.site)
		case unknownType:
			problems.add(at.block, at.Edge, fmt.Sprintf("unknown relocation type %d for %s", at.Kind, g.Arch.Name))
		case outsideBlock:
			problems.add(at.block, at.Edge, r.Name+" lies outside its section")
		case threadLocalMismatch:
			problems.add(at.block, at.Edge, mixedThreadLocal(r.Name, at.Target))
		case nothing:
		}
	}
	if g.table != nil {
		g.table.Content = make([]byte, g.table.Size)
	}
	return found, problems.err(g)
}

func (known bounds) demandOf(b *Block, e *Edge, r *Relocation) demand {
	defined := e.Target.Kind == Defined
	switch {
	case r == nil:
		return unknownType
	case r.Field == nil:
	case uint64(e.Offset)+uint64(r.Field.Size) > b.Size:
		return outsideBlock
	case r.Branch != nil && r.Branch.Helper != nil:
		return aHelper
	case r.Value.threadLocal() != e.Target.ThreadLocal && r.Value != SizeOf:
		return threadLocalMismatch
	case r.Branch != nil:
		if !defined || r.Branch.State != OnlyState || known.farthest>>(r.Field.Bits-2) != 0 {
			return maybeAStub
		}
	case r.Value != Address || r.Base >= Table:
		if !known.compact || r.Relaxable == nil || !defined || b.Content == nil || !r.Relaxable(b.Content, e.Offset, e.Addend) {
			return aSlot
		}
	case r.Field.Check == Truncate || r.Field.Bits > 33:
	case !defined:
		return nearTarget
	case r.Base == Zero:
		return lowMemory
	}
	return nothing
}

func mixedThreadLocal(relocation string, target *Symbol) string {
	if target.ThreadLocal {
		return fmt.Sprintf("%s cannot refer to %s, which is thread-local", relocation, target)
	}
	return fmt.Sprintf("%s cannot refer to %s, which is not thread-local", relocation, target)
}
