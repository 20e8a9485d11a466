package legalize

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/grow"
)

// Limits on a value that is held in registers and not in memory.
const (
	// MaxMembers is the most elements of an aggregate or a vector, at all depths together. An integer has one for each 64 bits.
	MaxMembers = 1 << 16
	// MaxProductBits is the widest integer that can be multiplied, divided or shifted by a variable.
	MaxProductBits = 1 << 14
)

// A form says what the members of a value of some type are.
type form uint8

const (
	_      form = iota
	legal       // it has none
	words       // an integer: one wider legal integer, or i64s from the lowest; the bits above its width are unspecified
	soft        // a byte type, or floating point that the target lacks: an integer of its bits
	fields      // an aggregate: its fields or elements
	lanes       // a vector: its elements
	chunks      // a vector: legal vectors, of which the last may have unspecified lanes at its end
	mask        // a vector of i1: a vector of wider integers that are 0 or -1; each value has a width of its own
)

type shape struct {
	form    form
	members []ir.Type // for a mask, those that phis use
	count   int       // of its legal values; an empty aggregate counts as one
}

// shapes finds the shape of each type, and remembers it.
type shapes struct {
	m     *ir.Module
	rules *Rules
	known []shape
}

func (s *shapes) formOf(t ir.Type) form { return s.shapeOf(t).form }

func (s *shapes) isLegal(t ir.Type) bool {
	return t >= ir.I1 && t <= ir.Ptr || t == ir.Void || s.formOf(t) == legal
}

func (s *shapes) shapeOf(t ir.Type) shape {
	if s.known = grow.Cover(s.known, int(t)); s.known[t].form == 0 {
		found := s.find(t)
		for _, member := range found.members {
			if found.count += s.shapeOf(member).count; found.count > MaxMembers {
				refuse.Construct("a value of more than %d elements outside memory", MaxMembers)
			}
		}
		found.count = max(1, found.count)
		s.known[t] = found
	}
	return s.known[t]
}

func (s *shapes) find(t ir.Type) shape {
	m := s.m
	switch m.Kind(t) {
	case ir.KindInt:
		if t <= ir.I64 {
			return shape{form: legal}
		}
		if width := m.Bits(t); width < 64 {
			return shape{form: words, members: []ir.Type{m.IntType(max(8, 1<<bits.Len(uint(width))))}}
		}
		return shape{form: words, members: repeat(ir.I64, uint64(m.Bits(t)+63)/64)}
	case ir.KindPointer:
		// On x86, the spaces from 256 on are segments and pointers of other widths.
		if m.AddrSpace(t) < 256 && m.Layout().BitSize(t) == m.Layout().BitSize(ir.Ptr) {
			return shape{form: legal}
		}
	case ir.KindFloat:
		if t == ir.Float || t == ir.Double || t == ir.X86FP80 && s.rules.ABI == SystemV {
			return shape{form: legal}
		}
		if t == ir.Half || t == ir.BFloat || t == ir.FP128 {
			return shape{form: soft, members: []ir.Type{m.IntType(m.Bits(t))}}
		}
	case ir.KindByte:
		return shape{form: soft, members: []ir.Type{m.IntType(m.Bits(t))}}
	case ir.KindStruct:
		return shape{form: fields, members: m.Fields(t)}
	case ir.KindArray:
		return shape{form: fields, members: repeat(m.Elem(t), m.Len(t))}
	case ir.KindVector:
		if !m.IsScalable(t) {
			return s.findVector(t)
		}
	case ir.KindSimple:
		if t == ir.Void || t == ir.Label || t == ir.Metadata {
			return shape{form: legal}
		}
	}
	refuse.Construct("the type %s", text.TypeString(m, t))
	return shape{}
}

func (s *shapes) findVector(t ir.Type) shape {
	m := s.m
	elem, n := m.Elem(t), m.Len(t)
	held := s.laneType(elem)
	requireMembers(n)
	switch {
	case !s.rules.Vectors || n == 1:
	case elem == ir.I1:
		width := min(64, max(8, 128>>bits.Len64(n-1)))
		return shape{form: mask, members: []ir.Type{m.VectorType(n, m.IntType(width), false)}}
	case held >= ir.I8 && held <= ir.I64 || held == ir.Float || held == ir.Double:
		each := uint64(128 / m.Bits(held))
		if n == each && held == elem {
			return shape{form: legal}
		}
		return shape{form: chunks, members: repeat(m.VectorType(each, held, false), (n+each-1)/each)}
	}
	return shape{form: lanes, members: repeat(elem, n)}
}

// laneType returns the type that a legal vector holds an element as: an integer for a pointer.
func (s *shapes) laneType(elem ir.Type) ir.Type {
	if s.m.IsPointer(elem) && s.isLegal(elem) {
		return s.m.IntType(int(s.m.Layout().BitSize(elem)))
	}
	return elem
}

func requireMembers(n uint64) {
	if n > MaxMembers {
		refuse.Construct("a value of %d elements outside memory; the limit is %d", n, MaxMembers)
	}
}

func repeat(t ir.Type, n uint64) []ir.Type {
	requireMembers(n)
	return slices.Repeat([]ir.Type{t}, int(n))
}

// flatTypes appends the legal types that a type consists of.
func (s *shapes) flatTypes(dst []ir.Type, t ir.Type) []ir.Type {
	if s.isLegal(t) {
		return append(dst, t)
	}
	for _, member := range s.shapeOf(t).members {
		dst = s.flatTypes(dst, member)
	}
	return dst
}
