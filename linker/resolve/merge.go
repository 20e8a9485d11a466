package resolve

import (
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/internal/slab"
)

// A merge is the copying of one graph into a table's.
type merge struct {
	*Table
	file      *graph.File
	blocks    map[*graph.Block]*graph.Block // from the input's; absent if it is left out
	copies    map[*graph.Symbol]*graph.Symbol
	discarded *graph.Symbol
}

// Merge adds a copy of a graph, as if it had been written as an object and read back. The copy
// shares the content of the blocks. Unloaded sections are left out unless debug is set.
func (t *Table) Merge(file *graph.File, g *graph.Graph, debug bool) error {
	m := merge{Table: t, file: file, copies: make(map[*graph.Symbol]*graph.Symbol, len(g.Symbols)), discarded: Discarded()}
	groups := g.Groups()
	kept, err := m.copyBlocks(g, groups, debug)
	if err != nil {
		return err
	}
	for _, s := range g.Symbols {
		m.copySymbol(s, s.Block != nil && groups[s.Block] != "")
	}
	var edges slab.Of[graph.Edge]
	for _, b := range kept {
		to := m.blocks[b]
		to.Edges = edges.Take(len(b.Edges))
		for i, e := range b.Edges {
			e.Target = m.target(b, e.Target)
			to.Edges[i] = e
		}
		ReverseOldList(to, g.Arch)
		for f := range b.Followers() {
			if follower := m.blocks[f]; follower != nil {
				to.Attach(follower)
			}
		}
	}
	return nil
}

// copyBlocks returns the blocks that it copied: all but those in a group that an earlier input supplied.
func (m *merge) copyBlocks(g *graph.Graph, groups map[*graph.Block]string, debug bool) (kept []*graph.Block, err error) {
	claimed := map[string]bool{"": true}
	for b := range g.Blocks() {
		group := groups[b]
		ours, asked := claimed[group]
		if !asked {
			ours = m.ClaimGroup(group)
			claimed[group] = ours
		}
		if ours && (debug || b.Section.Use != graph.Unloaded) {
			kept = append(grow.Room(kept, 1), b)
		}
	}
	m.blocks = make(map[*graph.Block]*graph.Block, len(kept))
	copies := make([]graph.Block, len(kept))
	for i, b := range kept {
		copies[i] = graph.Block{Name: b.Section.Name, File: m.file, Content: b.Content, Size: b.Size, Align: max(b.Align, 1), Priority: b.Priority, Keep: b.Keep}
		m.blocks[b] = &copies[i]
		if err := m.Place(&copies[i], b.Section.Use); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func (m *merge) copySymbol(s *graph.Symbol, inGroup bool) {
	c := *s
	if s.Block != nil {
		if c.Block = m.blocks[s.Block]; c.Block == nil {
			if s.Scope == graph.Local {
				return
			}
			c.MakeExternal() // the input that supplied the group defines it
			c.Linkage = s.Linkage
		} else if inGroup && s.Scope != graph.Local {
			c.Linkage = graph.Weak
		}
	}
	if s.Scope != graph.Local {
		m.copies[s] = m.Add(m.file, &c)
		return
	}
	local := m.symbols.Next()
	*local, m.copies[s] = c, local
	m.Graph.Symbols = append(grow.Room(m.Graph.Symbols, 1), local)
}

// target returns the copy of the target of an edge from a block.
func (m *merge) target(from *graph.Block, s *graph.Symbol) *graph.Symbol {
	own := from.Describes(s)
	if !own {
		if c := m.copies[s]; c != nil {
			return c
		}
	}
	c := m.symbols.Next()
	*c = *s
	if c.Scope = graph.Local; s.Block != nil {
		if c.Block = m.blocks[s.Block]; c.Block == nil {
			return m.discarded
		}
	}
	if !own {
		m.copies[s] = c // edges that share a symbol share its GOT slot
	}
	return c
}
