package graph

import "slices"

// prune drops the blocks and symbols that no root reaches.
func prune(g *Graph) {
	var work []*Block
	visit := func(b *Block) {
		if !b.live {
			b.live = true
			work = append(work, b)
		}
	}
	use := func(s *Symbol) {
		s.marks |= markUsed
		if s.Block != nil {
			visit(s.Block)
		}
	}
	for b := range g.Blocks() {
		if b.live = false; b.Keep {
			visit(b)
		}
	}
	for _, s := range g.Symbols {
		if s.Keep {
			use(s)
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for i := range b.Edges {
			use(b.Edges[i].Target)
		}
		for f := range b.Followers() {
			visit(f)
		}
	}

	for _, s := range g.Sections {
		s.Blocks = slices.DeleteFunc(s.Blocks, func(b *Block) bool { return !b.live })
	}
	g.Symbols = slices.DeleteFunc(g.Symbols, func(s *Symbol) bool {
		return s.Kind == External && s.marks&markUsed == 0 || s.Block != nil && !s.Block.live
	})
}
