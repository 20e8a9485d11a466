package fold

import (
	"math/big"
	"slices"
	"sort"

	"github.com/tenon/tenon/core/ir"
)

// LoadConstant returns what a load reads at a constant address, if that is in a constant global whose content is certain, or 0.
func LoadConstant(m *ir.Module, t ir.Type, pointer ir.Value) ir.Value {
	base, offset := Address(m, pointer)
	g := m.GlobalOf(base)
	if g == nil || !g.Constant || g.Kind() != ir.GlobalVariable || g.Init == 0 || g.ExternallyInitialized || MayBeReplaced(m, g) {
		return 0
	}
	if layout := m.Layout(); (offset != 0 || t != g.ValueType) && (!layout.IsCertain(g.ValueType) || !layout.IsCertain(t)) {
		return 0
	}
	return Load(m, t, g.Init, offset)
}

// Load returns the value of type t that lies some bytes into a constant in memory.
// It returns 0 if that is out of bounds, or a part of an address.
func Load(m *ir.Module, t ir.Type, from ir.Value, offset int64) ir.Value {
	layout := m.Layout()
	if !layout.IsSized(t) || layout.HasScalableSize(t) || m.Kind(t) == ir.KindTarget || m.Kind(t) == ir.KindSimple {
		return 0
	}
	size, all := layout.StoreSize(t), layout.StoreSize(m.ConstType(from))
	if offset < 0 || uint64(offset) > all || size > all-uint64(offset) {
		return 0
	}
	from, at := innermost(m, t, from, uint64(offset))
	switch kind := m.ConstKind(from); {
	case at == 0 && m.ConstType(from) == t:
		return from
	case kind == ir.ConstZero && m.IsAggregate(m.ConstType(from)) && (!m.IsPointer(t) || t == ir.Ptr):
		return m.Zero(t)
	case m.IsAggregate(t):
		return build(m, t, func(n uint64) ir.Value { return Load(m, m.Member(t, n), from, int64(at+MemberOffset(m, t, n))) })
	case 8*size != layout.BitSize(t) || size > maxMembers:
		return 0
	}
	bytes := make([]byte, size)
	if !readBytes(m, from, -int64(at), bytes) {
		return 0
	}
	if !layout.BigEndian {
		slices.Reverse(bytes)
	}
	bits := makeInt(m, m.IntType(int(8*size)), new(big.Int).SetBytes(bytes))
	if m.IsPointer(t) {
		return convertPointer(m, ir.OpIntToPtr, bits, t)
	}
	return Reinterpret(m, bits, t)
}

// MemberOffset returns where a member of an array or a struct starts, in bytes.
func MemberOffset(m *ir.Module, t ir.Type, n uint64) uint64 {
	if m.Kind(t) == ir.KindStruct {
		return m.Layout().FieldOffset(t, int(n))
	}
	return n * m.Layout().Size(m.Elem(t))
}

// MemberAt returns the last member of an aggregate type that starts at or before an offset inside it.
func MemberAt(m *ir.Module, t ir.Type, offset uint64) uint64 {
	if m.Kind(t) == ir.KindArray {
		return offset / max(m.Layout().Size(m.Elem(t)), 1)
	}
	return uint64(max(sort.Search(len(m.Fields(t)), func(n int) bool { return MemberOffset(m, t, uint64(n)) > offset })-1, 0))
}

// innermost returns the smallest member of a constant that holds all of a load, and the load's offset in it.
func innermost(m *ir.Module, t ir.Type, v ir.Value, offset uint64) (ir.Value, uint64) {
	layout := m.Layout()
	for outer := m.ConstType(v); m.IsAggregate(outer) && outer != t && !m.IsZero(v); outer = m.ConstType(v) {
		n := MemberAt(m, outer, offset)
		member := Member(m, v, n)
		if member == 0 || offset+layout.StoreSize(t) > MemberOffset(m, outer, n)+layout.StoreSize(m.ConstType(member)) {
			break
		}
		v, offset = member, offset-MemberOffset(m, outer, n)
	}
	return v, offset
}

// readBytes fills the part of a window that a constant covers, when that starts at an offset from the window.
// Padding, undef and poison are left as zeros.
func readBytes(m *ir.Module, v ir.Value, start int64, window []byte) bool {
	if v == 0 {
		return false
	}
	t, layout := m.ConstType(v), m.Layout()
	size := int64(layout.StoreSize(t))
	switch {
	case start+size <= 0 || m.IsUndefined(v) || m.IsZero(v):
		return true
	case m.IsAggregate(t):
		for n := MemberAt(m, t, uint64(max(-start, 0))); n < NumMembers(m, t); n++ {
			at := start + int64(MemberOffset(m, t, n))
			if at >= int64(len(window)) {
				break
			}
			if !readBytes(m, Member(m, v, n), at, window) {
				return false
			}
		}
		return true
	case uint64(8*size) != layout.BitSize(t) || m.IsPointer(m.Scalar(t)) || m.Scalar(t) == ir.PPCFP128:
		return false
	}
	bits, _, ok := pack(m, v)
	if !ok {
		return false
	}
	bytes := bits.FillBytes(make([]byte, size))
	if !layout.BigEndian {
		slices.Reverse(bytes)
	}
	copy(window[max(start, 0):], bytes[max(-start, 0):])
	return true
}
