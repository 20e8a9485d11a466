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
func (g *Graph) extent() (size, edges uint64) {
	for _, s := range g.Sections {
		for _, b := range s.Blocks {
			size, edges = min(size+b.Size+uint64(b.Align), MaxSize), edges+uint64(len(b.Edges))
		}
	}
	return size, edges
}

// survey is the one sweep over the edges between pruning and fix-up. It checks each, gives a slot to
// each symbol that needs one, and lists the few edges that bear on stubs or on the graph's address.
func (l *link) survey() error {
	for b := range l.Blocks() {
		if b.Align&(b.Align-1) != 0 || b.Size > MaxSize || uint64(len(b.Content)) > b.Size {
			return fmt.Errorf("%s: size %d, alignment %d and %d bytes of content do not go together", b, b.Size, b.Align, len(b.Content))
		}
	}
	size, edges := l.extent()
	compact, farthest := size < 1<<30, size+edges*stubRoom+uint64(len(l.Sections))*l.Memory.PageSize()
	var problems problems
	for b := range l.Blocks() {
		for i := range b.Edges {
			e := &b.Edges[i]
			r := l.Arch.Relocation(e.Kind)
			switch {
			case r == nil:
				problems.add(b, e, fmt.Sprintf("unknown relocation type %d for %s", e.Kind, l.Arch.Name))
			case r.Field == nil:
			case uint64(e.Offset)+uint64(r.Field.Size) > b.Size:
				problems.add(b, e, r.Name+" lies outside its section")
			case r.Branch != nil && r.Branch.Helper != nil:
				e.Target, e.Addend = l.helper(r.Branch.Helper), r.Branch.Bias
				l.noteBranch(site{b, e}, r, farthest)
			case r.Value.threadLocal() != e.Target.ThreadLocal && r.Value != SizeOf:
				problems.add(b, e, mixedThreadLocal(r.Name, e.Target))
			case r.Branch != nil:
				l.noteBranch(site{b, e}, r, farthest)
			case r.Value == Address && r.Base < Table:
				l.noteAddress(site{b, e}, r)
			case compact && r.Relaxable != nil && e.Target.Kind == Defined && b.Content != nil && r.Relaxable(b.Content, e.Offset, e.Addend):
			default:
				l.reserveSlot(e, r)
			}
		}
	}
	if l.table != nil {
		l.table.Content = make([]byte, l.table.Size)
	}
	return problems.err(l.Graph)
}

// noteBranch lists a branch, unless it stays in the graph and in its state, and can span the whole graph.
func (l *link) noteBranch(at site, r *Relocation, farthest uint64) {
	if at.Target.Kind != Defined || r.Branch.State != OnlyState || farthest>>(r.Field.Bits-2) != 0 {
		l.branches = append(grow.Room(l.branches, 1), at)
	}
}

func (l *link) noteAddress(at site, r *Relocation) {
	switch {
	case r.Field.Check == Truncate || r.Field.Bits > 33:
	case at.Target.Kind == Defined:
		l.needsLow = l.needsLow || r.Base == Zero
	default:
		l.narrow = append(l.narrow, at)
	}
}

func mixedThreadLocal(relocation string, target *Symbol) string {
	if target.ThreadLocal {
		return fmt.Sprintf("%s cannot refer to %s, which is thread-local", relocation, target)
	}
	return fmt.Sprintf("%s cannot refer to %s, which is not thread-local", relocation, target)
}
