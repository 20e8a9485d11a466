package unwind

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/leb"
)

// Handlers collects what the landing pads of one function catch.
type Handlers struct {
	types   []ir.Value // a type's number is 1 more than its index; null catches all
	numbers map[ir.Value]int32
	filters []byte
	actions []byte
	records map[action]int32
}

// An action is one clause, with 1 more than the offset of the next one's record, or 0.
type action struct{ filter, next int32 }

// Reset starts another function.
func (h *Handlers) Reset() {
	if len(h.types)+len(h.actions) > 0 {
		*h = Handlers{}
	}
}

// TypeID returns the selector that a landing pad receives when it catches a type.
func (h *Handlers) TypeID(m *ir.Module, info ir.Value) int32 {
	info = m.StripConstCasts(info)
	if h.numbers[info] == 0 {
		if h.numbers == nil {
			h.numbers = map[ir.Value]int32{}
		}
		h.types = append(h.types, info)
		h.numbers[info] = int32(len(h.types))
	}
	return h.numbers[info]
}

// Action returns the number by which a call site names the clauses of a landingpad; 0 is a mere cleanup.
func (h *Handlers) Action(f *ir.Function, pad ir.Inst) (first int32) {
	m, clauses := f.Module, f.Operands(pad)
	if len(clauses) > 0 && f.Info(pad).Flags&ir.Cleanup != 0 {
		first = h.record(action{})
	}
	for _, clause := range slices.Backward(clauses) {
		t := m.ConstType(clause)
		if m.Kind(t) != ir.KindArray {
			first = h.record(action{h.TypeID(m, clause), first})
			continue
		}
		first = h.record(action{-1 - int32(len(h.filters)), first})
		for _, allowed := range m.ConstOperands(clause) {
			h.filters = binary.AppendUvarint(h.filters, uint64(h.TypeID(m, allowed)))
		}
		if m.ConstKind(clause) == ir.ConstZero && m.Len(t) > 0 {
			h.filters = binary.AppendUvarint(h.filters, uint64(h.TypeID(m, m.Zero(ir.Ptr))))
		}
		h.filters = append(h.filters, 0)
	}
	return first
}

func (h *Handlers) record(a action) int32 {
	if h.records[a] == 0 {
		if h.records == nil {
			h.records = map[action]int32{}
		}
		h.records[a] = int32(len(h.actions)) + 1
		h.actions = leb.AppendSigned(h.actions, int64(a.filter))
		var distance int64
		if a.next != 0 {
			distance = int64(a.next-1) - int64(len(h.actions))
		}
		h.actions = leb.AppendSigned(h.actions, distance)
	}
	return h.records[a]
}

// A Site is a call that unwinds to a landing pad.
type Site struct{ Start, End, Pad, Action int32 }

// A Table is a function's language-specific data area. It must be aligned to 4 bytes.
type Table struct {
	Bytes []byte
	Types []TypeReference
}

// A TypeReference is a field that must hold its own distance to a pointer to a type's description.
type TypeReference struct {
	Offset uint32
	Type   ir.Value
}

// Table returns the table of a function of some size. Calls at no site let an exception pass.
func (h *Handlers) Table(sites []Site, size int32) *Table {
	slices.SortFunc(sites, func(a, b Site) int { return cmp.Compare(a.Start, b.Start) })
	var entries []byte
	var end int32
	for _, s := range append(sites, Site{Start: size, End: size}) {
		for _, part := range [...]Site{{Start: end, End: s.Start}, s} {
			if part.End > part.Start {
				for _, field := range [...]int32{part.Start, part.End - part.Start, part.Pad, part.Action} {
					entries = binary.AppendUvarint(entries, uint64(field))
				}
			}
		}
		end = s.End
	}
	body := append(append(binary.AppendUvarint([]byte{unsigned}, uint64(len(entries))), entries...), h.actions...)
	if len(h.types)+len(h.filters) == 0 {
		return &Table{Bytes: append([]byte{omitted, omitted}, body...)}
	}
	// The distance to the end of the types is written in four bytes, so that the padding does not depend on it.
	const header = 6
	body = append(body, make([]byte, -(header+len(body))&3)...)
	distance := len(body) + 4*len(h.types)
	t := &Table{Bytes: append([]byte{omitted, relative | indirect, byte(distance) | 0x80, byte(distance>>7) | 0x80, byte(distance>>14) | 0x80, byte(distance >> 21)}, body...)}
	for _, info := range slices.Backward(h.types) {
		t.Types = append(t.Types, TypeReference{uint32(len(t.Bytes)), info})
		t.Bytes = append(t.Bytes, 0, 0, 0, 0)
	}
	t.Bytes = append(t.Bytes, h.filters...)
	return t
}
