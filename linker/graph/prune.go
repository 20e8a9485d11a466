package graph

import "slices"

// prune drops the blocks and symbols that no root reaches, and completes the sections that remain.
func (l *link) prune() error {
	l.setAsideUnloaded()
	l.defineReserved()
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
	for b := range l.Blocks() {
		if b.live = false; b.Keep {
			visit(b)
		}
	}
	for _, s := range l.Symbols {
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

	for _, s := range l.Sections {
		s.Blocks = slices.DeleteFunc(s.Blocks, func(b *Block) bool { return !b.live })
	}
	l.Symbols = slices.DeleteFunc(l.Symbols, func(s *Symbol) bool {
		return s.Kind == External && s.marks&markUsed == 0 || s.Block != nil && !s.Block.live
	})
	l.lowerIndirect()
	l.reserveFrameIndex()
	if frames := l.Section(EHFrame); frames != nil && len(frames.Blocks) > 0 {
		frames.AddBlock(make([]byte, 4), 4) // unwinders stop at a record of length 0
	}
	return nil
}
