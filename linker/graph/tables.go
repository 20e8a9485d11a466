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

// A tables gives a graph's edges the things that they share: slots in the global offset table (GOT),
// helper routines, and thread-local variables.
type tables struct {
	*Graph
	dynamic   bool // a loader will write to the GOT
	variables []*ThreadVariable
	places    map[place]*Symbol
	helpers   map[*Template]*Symbol
}

func (t *tables) offsetTable() *Block {
	if t.table == nil {
		use := ReadOnly
		if t.dynamic {
			use = Relocated
		}
		t.table = t.AddSection(GOT, use).AddBlock([]byte{}, t.Arch.PointerSize)
		t.table.Keep, t.table.Section.Use = true, max(use, t.table.Section.Use)
	}
	return t.table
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
func (t *tables) reserveSlot(e *Edge, r *Relocation) {
	if r.Value == TableStart || r.Base >= Table {
		t.offsetTable()
	}
	if r.Value >= GOTSlot && t.Arch.AddendInSlot && e.Addend != 0 && e.Target.Kind == Defined {
		e.Target, e.Addend = t.offsetSymbol(e.Target, e.Addend), 0
	}
	if r.Value.threadLocal() {
		t.noteThreadAccess(e.Target, r.Value)
	}
	if r.Value < GOTSlot {
		return
	}
	table := t.offsetTable()
	if slot := &t.extraOf(e.Target).slots[r.Value-GOTSlot]; *slot == 0 {
		*slot = uint32(table.Size) + 1
		table.Size += uint64(t.Arch.PointerSize)
		if r.Value >= VariableSlot {
			table.Size += uint64(t.Arch.PointerSize)
		}
	}
}

// offsetSymbol returns the one symbol for a place, so that the two halves of an access share a slot.
func (t *tables) offsetSymbol(s *Symbol, addend int64) *Symbol {
	key := place{s.Block, s.Value + uint64(addend)}
	if t.places[key] == nil {
		if t.places == nil {
			t.places = map[place]*Symbol{}
		}
		t.places[key] = key.block.At(key.offset)
	}
	return t.places[key]
}

type place struct {
	block  *Block
	offset uint64
}

func (t *tables) helper(code *Template) *Symbol {
	if t.helpers[code] == nil {
		if t.helpers == nil {
			t.helpers = map[*Template]*Symbol{}
		}
		t.helpers[code] = t.AddSection(Stubs, Code).AddCode(code, nil, 0)
	}
	return t.helpers[code]
}

func (t *tables) noteThreadAccess(s *Symbol, access Value) {
	x := t.extraOf(s)
	if x.variable == nil {
		x.variable = &ThreadVariable{Symbol: s}
		t.variables = append(t.variables, x.variable)
	}
	switch access {
	case ThreadOffset, ThreadSlot:
		x.variable.NeedsThreadOffset = true
	case ModuleOffset, ModuleSlot:
		x.variable.localDynamic = true
	case DescriptorSlot:
		x.variable.NeedsDescriptor = true
		t.helper(t.Arch.StaticDescriptor)
	}
}

func (t *tables) descriptorOf(v *ThreadVariable) [2]uint64 {
	if v.Descriptor != [2]uint64{} {
		return v.Descriptor
	}
	function := t.helpers[t.Arch.StaticDescriptor].Address()
	if t.Arch.ArgumentFirst {
		return [2]uint64{uint64(v.ThreadOffset), function}
	}
	return [2]uint64{function, uint64(v.ThreadOffset)}
}

// fill writes the slots, once every symbol has its address.
func (t *tables) fill() {
	word := t.Arch.PointerSize
	for i := range t.extras {
		x := &t.extras[i]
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
				words = t.descriptorOf(v)
			}
			putNumber(t.table.Content[slot-1:], word, words[0])
			if value >= VariableSlot {
				putNumber(t.table.Content[slot-1+word:], word, words[1])
			}
		}
	}
}
