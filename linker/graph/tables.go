package graph

import "iter"

// An extra holds what the linker knows of the few symbols that need a slot or a stub, or are thread-local.
type extra struct {
	symbol   *Symbol
	slots    [valueCount - GOTSlot]uint32 // 1 + the offset in the table
	storage  any
	variable *ThreadVariable
	stubs    []*stub // that lead to the symbol
	stub     *stub   // that the symbol is the entry of
}

// extraOf returns a pointer that is valid until the next call.
func (g *Graph) extraOf(s *Symbol) *extra {
	if s.extra == 0 {
		g.extras = append(g.extras, extra{symbol: s})
		s.extra = int32(len(g.extras))
	}
	return &g.extras[s.extra-1]
}

func (l *link) offsetTable() *Block {
	if l.table == nil {
		use := ReadOnly
		if l.Dynamic {
			use = Relocated
		}
		l.table = l.AddSection(GOT, use).AddBlock([]byte{}, l.Arch.PointerSize)
		l.table.Keep, l.table.Section.Use = true, max(use, l.table.Section.Use)
	}
	return l.table
}

// Slots yields the GOT slots of a symbol: what each holds, and its place.
func (g *Graph) Slots(s *Symbol) iter.Seq2[Value, *Symbol] {
	return func(yield func(Value, *Symbol) bool) {
		if s.extra == 0 {
			return
		}
		for n, slot := range g.extraOf(s).slots {
			if slot != 0 && !yield(GOTSlot+Value(n), g.table.At(uint64(slot-1))) {
				return
			}
		}
	}
}

func (v Value) threadLocal() bool { return v >= ThreadOffset && v != GOTSlot }

// reserveSlot gives an edge the table, the slot or the thread-local variable that it needs.
func (l *link) reserveSlot(e *Edge, r *Relocation) {
	if r.Value == TableStart || r.Base >= Table {
		l.offsetTable()
	}
	if r.Value >= GOTSlot && l.Arch.AddendInSlot && e.Addend != 0 && e.Target.Kind == Defined {
		e.Target, e.Addend = l.offsetSymbol(e.Target, e.Addend), 0
	}
	if r.Value.threadLocal() {
		l.noteThreadAccess(e.Target, r.Value)
	}
	if r.Value < GOTSlot {
		return
	}
	table := l.offsetTable()
	if slot := &l.extraOf(e.Target).slots[r.Value-GOTSlot]; *slot == 0 {
		*slot = uint32(table.Size) + 1
		table.Size += uint64(l.Arch.PointerSize)
		if r.Value >= VariableSlot {
			table.Size += uint64(l.Arch.PointerSize)
		}
	}
}

// offsetSymbol returns the one symbol for a place, so that the two halves of an access share a slot.
func (l *link) offsetSymbol(s *Symbol, addend int64) *Symbol {
	key := place{s.Block, s.Value + uint64(addend)}
	if l.places[key] == nil {
		if l.places == nil {
			l.places = map[place]*Symbol{}
		}
		l.places[key] = key.block.At(key.offset)
	}
	return l.places[key]
}

type place struct {
	block  *Block
	offset uint64
}

func (l *link) helper(t *Template) *Symbol {
	if l.helpers[t] == nil {
		if l.helpers == nil {
			l.helpers = map[*Template]*Symbol{}
		}
		l.helpers[t] = l.AddSection(Stubs, Code).AddCode(t, nil, 0)
	}
	return l.helpers[t]
}

func (l *link) fillTable() {
	word := l.Arch.PointerSize
	for i := range l.extras {
		x := &l.extras[i]
		for n, slot := range x.slots {
			if slot == 0 {
				continue
			}
			value, words := GOTSlot+Value(n), [2]uint64{}
			switch v := x.variable; value {
			case GOTSlot:
				words[0] = x.symbol.Address()
			case ThreadSlot:
				words[0] = uint64(v.ThreadOffset)
			case VariableSlot:
				words = [2]uint64{v.Module, v.ModuleOffset}
			case ModuleSlot:
				words[0] = v.localModule
			default:
				words = l.descriptorOf(v)
			}
			putNumber(l.table.Content[slot-1:], word, words[0])
			if value >= VariableSlot {
				putNumber(l.table.Content[slot-1+word:], word, words[1])
			}
		}
	}
}
