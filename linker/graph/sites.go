package graph

import (
	"slices"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/par"
)

// A Site is an edge and its block.
type Site struct {
	Block *Block
	*Edge

	index  int
	search *siteSearch
}

// A siteSearch is what the sites of one call to EdgesTo share.
type siteSearch struct {
	arch      *Arch
	rewritten map[*Block]bool // their content is a private copy
}

// edgesPerTask is enough work to be worth handing to another core.
const edgesPerTask = 4 << 10

// gather returns, in order, what visit appends for each loaded block. It may call visit from several goroutines.
func gather[T any](g *Graph, visit func(found []T, b *Block) []T) []T {
	var tasks [][]*Block
	jobs := 1
	for _, s := range g.Sections {
		if s.Use == Unloaded {
			continue
		}
		for start, end := range par.Runs(s.Blocks, func(b *Block) int { return len(b.Edges) }, edgesPerTask) {
			if tasks = append(tasks, s.Blocks[start:end]); start > 0 {
				jobs = 0
			}
		}
	}
	found := make([][]T, len(tasks))
	par.For(jobs, len(tasks), func(_, task int) {
		var own []T
		for _, b := range tasks[task] {
			own = visit(own, b)
		}
		found[task] = own
	})
	return slices.Concat(found...)
}

// EdgesTo returns, in order, the edges of loaded blocks whose target is wanted. wanted may be called from several goroutines.
func (g *Graph) EdgesTo(wanted func(*Symbol) bool) []Site {
	search := &siteSearch{g.Arch, map[*Block]bool{}}
	return gather(g, func(found []Site, b *Block) []Site {
		for i := range b.Edges {
			if wanted(b.Edges[i].Target) {
				found = append(grow.Room(found, 1), Site{b, &b.Edges[i], i, search})
			}
		}
		return found
	})
}

// Value returns what the edge takes from its target.
func (s Site) Value() Value {
	if r := s.search.arch.Relocation(s.Kind); r != nil {
		return r.Value
	}
	return Address
}

// Fits reports whether the block has size bytes at a distance from the edge.
func (s Site) Fits(distance, size int) bool {
	start := int64(s.Offset) + int64(distance)
	return start >= 0 && start+int64(size) <= int64(len(s.Block.Content))
}

// Has reports whether some code stands at a distance from the edge.
func (s Site) Has(distance int, code string) bool {
	return s.Fits(distance, len(code)) && string(s.Block.Content[int(s.Offset)+distance:][:len(code)]) == code
}

// Neighbour returns the edge of a 4-byte field at a distance, if it is among the next few of the block, or nil.
func (s Site) Neighbour(distance int) *Edge {
	for i := max(s.index-2, 0); i < min(s.index+3, len(s.Block.Edges)); i++ {
		if e := &s.Block.Edges[i]; int64(e.Offset) == int64(s.Offset)+int64(distance) && s.Fits(distance, 4) {
			return e
		}
	}
	return nil
}

// Rewrite replaces the code at a distance from the edge. It first copies the block's content, which may be an input's.
func (s Site) Rewrite(distance int, code string) {
	if !s.search.rewritten[s.Block] {
		s.search.rewritten[s.Block], s.Block.Content = true, slices.Clone(s.Block.Content)
	}
	copy(s.Block.Content[int(s.Offset)+distance:], code)
}

// RelaxTLS is a pass for a whole program, to run before pruning. There every thread-local variable
// is at a fixed offset from the thread pointer, so the calls that find one give way to simpler code.
func RelaxTLS(g *Graph) error {
	hasAny := slices.ContainsFunc(g.Sections, func(s *Section) bool { return s.Use == ThreadLocal }) ||
		slices.ContainsFunc(g.Symbols, func(s *Symbol) bool { return s.ThreadLocal })
	if hasAny && g.Arch.RelaxTLS != nil {
		g.Arch.RelaxTLS(g.EdgesTo(func(s *Symbol) bool { return s.ThreadLocal }))
	}
	return nil
}
