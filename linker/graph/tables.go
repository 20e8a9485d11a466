package graph

import "fmt"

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
		l.table = l.AddSection(GOT, ReadOnly).AddBlock([]byte{}, l.Arch.PointerSize)
		l.table.Keep = true
	}
	return l.table
}

// extent is an upper bound for the size of the graph, before stubs and tables.
func (g *Graph) extent() (size uint64) {
	for _, s := range g.Sections {
		for _, b := range s.Blocks {
			size = min(size+b.Size+uint64(b.Align), MaxSize)
		}
	}
	return size
}

// buildTables checks every edge, and gives a slot to each symbol that needs one.
func (l *link) buildTables() error {
	for b := range l.Blocks() {
		if b.Align&(b.Align-1) != 0 || b.Size > MaxSize || uint64(len(b.Content)) > b.Size {
			return fmt.Errorf("%s: size %d, alignment %d and %d bytes of content do not go together", b, b.Size, b.Align, len(b.Content))
		}
	}
	compact := l.extent() < 1<<30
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
			case r.Value.threadLocal() != e.Target.ThreadLocal && r.Value != SizeOf:
				problems.add(b, e, mixedThreadLocal(r.Name, e.Target))
			case r.Value == Address && r.Base < Table:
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

func mixedThreadLocal(relocation string, target *Symbol) string {
	if target.ThreadLocal {
		return fmt.Sprintf("%s cannot refer to %s, which is thread-local", relocation, target)
	}
	return fmt.Sprintf("%s cannot refer to %s, which is not thread-local", relocation, target)
}

func (v Value) threadLocal() bool { return v >= ThreadOffset && v != GOTSlot }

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
