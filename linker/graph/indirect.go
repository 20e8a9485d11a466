package graph

func irelativeSection(g *Graph) *Section {
	if g.Arch.ImplicitAddends {
		return g.AddSection(".rel.iplt", ReadOnly)
	}
	return g.AddSection(".rela.iplt", ReadOnly)
}

// lowerIndirect makes each indirect function (IFUNC) a stub that jumps through a slot, so that it has one
// address everywhere, and writes the record from which a static program's start-up code fills the slot.
func lowerIndirect(g *Graph, dynamic bool) {
	word := g.Arch.PointerSize
	for _, s := range g.Symbols {
		if !s.Indirect || s.Kind != Defined {
			continue
		}
		resolver := s.Block.At(s.Value)
		slot := g.AddPointer(g.AddSection(".got.plt", Writable), resolver)
		s.MoveTo(g.AddSection(Stubs, Code).AddCode(g.Arch.SlotJump, slot, 0))
		g.Indirect = append(g.Indirect, IndirectFunction{Slot: slot, Resolver: resolver})
		if dynamic {
			continue
		}

		content := make([]byte, 3*word)
		if g.Arch.ImplicitAddends {
			content = content[:2*word]
		}
		putNumber(content[word:], word, uint64(g.Arch.Irelative))
		record := irelativeSection(g).AddBlock(content, word)
		record.Keep = true
		record.AddEdge(g.Arch.Pointer, 0, slot, 0)
		if !g.Arch.ImplicitAddends {
			record.AddEdge(g.Arch.Pointer, 2*word, resolver, 0)
		}
	}
}
