package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// An alias of a split object becomes one variable for each of these parts that its web needs, and one for each field.
const (
	partSerial  = iota // tells virtual objects apart, and is 0 for any other
	partPointer        // the pointer itself, unless the object is virtual
	partTag            // the object's type
	partSite           // the alias of the site that made it
	firstField
)

func (s *splitter) chooseParts() {
	var needs [firstField]bool
	for n := range s.events {
		e := &s.events[n]
		several := s.aliases[e.alias].sites.count() > 1
		needs[partSerial] = needs[partSerial] || e.kind == evCompare || mutates(*e) && e.others != 0
		needs[partPointer] = needs[partPointer] || s.aliases[e.alias].state&mayBeOnHeap != 0
		needs[partTag] = needs[partTag] || e.kind == evTypeof || e.kind == evMaterialise
		needs[partSite] = needs[partSite] || e.kind == evMaterialise && several
	}
	needs[partSerial] = needs[partSerial] || needs[partPointer]
	for part := range firstField + len(s.fields) {
		if part >= firstField || needs[part] {
			s.parts = append(s.parts, part)
		}
	}
}

func (s *splitter) typeOf(n, part int) ir.Type {
	switch al := &s.aliases[n]; {
	case part >= firstField:
		return s.fields[part-firstField].t
	case part == partSerial:
		return ir.I64
	case part == partSite:
		return ir.I8
	case part == partTag || al.variable:
		return s.reference
	default:
		return s.f.Info(al.inst).Type
	}
}

func (s *splitter) newSlot(t ir.Type, name string, initial ir.Value, kind slotKind) ir.Value {
	b := ir.Builder{F: s.f, At: s.f.Top(s.f.Entry())}
	slot := b.Named(name, b.Alloca(t, 0))
	if initial != 0 {
		b.Store(initial, slot, 0)
	}
	switch kind {
	case plainSlot:
		s.promoted = append(s.promoted, slot.Inst())
	case volatileSlot:
		s.volatileSlots = append(s.volatileSlots, slot) // in ascending order
	}
	return slot
}

// A slotKind says what becomes of a variable's alloca.
type slotKind uint8

const (
	plainSlot    slotKind = iota // it is promoted
	rootSlot                     // a preserve region takes its address
	volatileSlot                 // a catch block may read it
)

// sharedSlotKind is the kind of the slots that belong to no one alias.
func (s *splitter) sharedSlotKind() slotKind {
	if s.volatile != 0 {
		return volatileSlot
	}
	return plainSlot
}

func (s *splitter) flagsFor(slot ir.Value) ir.Flags {
	if _, found := slices.BinarySearch(s.volatileSlots, slot); found {
		return ir.Volatile
	}
	return 0
}

func (s *splitter) isRoot(n, part int) bool {
	return part != partTag && s.typeOf(n, part) == s.reference
}

func (s *splitter) slot(n, part int) ir.Value {
	if s.slots[n] == nil {
		s.slots[n] = make([]ir.Value, firstField+len(s.fields))
	}
	if s.slots[n][part] == 0 {
		t := s.typeOf(n, part)
		var initial ir.Value
		if s.readsUndefined {
			initial = s.f.Module.Zero(t) // the collector would trace an undefined reference
		}
		kind := plainSlot
		if s.volatile.has(n) {
			kind = volatileSlot
		} else if s.rooted.has(n) && s.isRoot(n, part) {
			kind = rootSlot
		}
		s.slots[n][part] = s.newSlot(t, s.f.NameOf(s.aliases[n].inst.Value()), initial, kind)
	}
	return s.slots[n][part]
}

func (s *splitter) load(slot ir.Value) ir.Value {
	v := s.b.Load(s.f.Info(slot.Inst()).Elem, slot, 0)
	s.f.Info(v.Inst()).Flags = s.flagsFor(slot)
	return v
}

func (s *splitter) store(v, slot ir.Value) {
	s.f.Info(s.b.Store(v, slot, 0)).Flags = s.flagsFor(slot)
}

func (s *splitter) carries(n, part int) bool {
	return part != partPointer || s.aliases[n].state&mayBeOnHeap != 0
}

func (s *splitter) get(n, part int) ir.Value {
	if !s.carries(n, part) {
		return s.f.Module.Zero(s.typeOf(n, part))
	}
	return s.load(s.slot(n, part))
}

func (s *splitter) set(n, part int, v ir.Value) {
	if s.carries(n, part) {
		s.store(v, s.slot(n, part))
	}
}

// partOf returns a part of any pointer that flows into an alias.
func (s *splitter) partOf(pointer ir.Value, part int) ir.Value {
	m := s.f.Module
	switch n := s.aliasOf(s.web, pointer); {
	case n >= 0 && part == partPointer:
		return s.heapPointer(pointer)
	case n >= 0:
		return s.get(n, part)
	case part != partPointer:
		return m.Zero(s.typeOf(0, part))
	case m.IsUndefined(pointer):
		return m.Zero(s.f.TypeOf(pointer))
	}
	return pointer
}

// heapPointer derives a pointer again, from the heap object behind its alias. It is of no use if the object is virtual.
func (s *splitter) heapPointer(pointer ir.Value) ir.Value {
	return s.rederive(pointer, s.get(s.originOf(pointer).index, partPointer))
}

func (s *splitter) rederive(pointer, base ir.Value) ir.Value {
	f := s.f
	for _, i := range slices.Backward(s.derivation(f, s.web, pointer)) {
		info := *f.Info(i)
		if info.Op == ir.OpBitCast {
			continue
		}
		info.Flags, info.Loc, info.Attachments = 0, s.b.Loc, 0
		base = s.b.Emit(info, slices.Concat([]ir.Value{base}, f.Operands(i)[1:])...).Value()
	}
	return base
}
