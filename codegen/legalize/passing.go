package legalize

import (
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// This file says which registers a value of any type is passed in. C has no rule for most of these
// types, so the rules are LLVM's, whose code may be on the other side of a call.

// A part is what one register or stack slot holds of an argument or a result.
type part struct {
	t ir.Type // is legal
	// It is number index of those that a scalar or a vector of type of takes.
	of    ir.Type
	index int
}

// simpler returns the type that a vector is converted to before it is passed, or 0. That is a vector
// of wider integers, or an array of its lanes or of shorter vectors:
//
//	<4 x i1> goes as <4 x i32>, <5 x i32> as [5 x i32], and <16 x half> as [2 x <8 x half>]
func simpler(b *builder, t ir.Type) ir.Type {
	if !b.isVector(t) || b.isLegal(t) {
		return 0
	}
	m, abi := b.m, b.rules.ABI
	elem, count, width := m.Elem(t), int(m.Len(t)), b.width(t)
	if b.rules.WideRegisters && (count*width > 128 || count > 16) {
		b.refuseOperation("passing an AVX register", t)
	}
	held, rounded, smallest := b.laneType(elem), 1<<bits.Len(uint(count-1)), 128
	isLane := held >= ir.I8 && held <= ir.I64 || held == ir.Float || held == ir.Double || isShort(held) && abi != WebAssembly
	if abi == AAPCS {
		smallest = 64
	}
	switch promoted := max(8, 1<<bits.Len(uint(width-1)), smallest/count); {
	case !b.rules.Vectors, count == 1 && (!isLane || isShort(elem) == (abi == AAPCS)):
	case m.IsInt(elem) && count == rounded && count > 1 && count*promoted <= 128 && (!isLane || abi == AAPCS && promoted > width):
		return b.intLike(t, promoted)
	case !isLane:
	case count == rounded && count*width > 128 && isShort(elem):
		return m.ArrayType(uint64(count/8), m.VectorType(8, elem, false))
	case count == rounded, rounded*width <= 128 && (rounded*width >= smallest || isShort(elem)):
		return 0
	case abi == AAPCS && width == 64:
		return m.ArrayType(uint64(count), m.VectorType(1, elem, false))
	}
	return m.ArrayType(uint64(count), elem)
}

// simplify converts a vector to that type.
func simplify(b *builder, v ir.Value, to ir.Type) ir.Value {
	if b.isVector(to) {
		return b.sext(v, to)
	}
	return b.build(to, func(n int, member ir.Type) ir.Value {
		if b.isVector(member) {
			each := int(b.m.Len(member))
			return b.shuffle(v, v, each, func(lane int) int { return each*n + lane })
		}
		return b.extract(v, n)
	})
}

// restore is the inverse of simplify.
func restore(b *builder, v ir.Value, to ir.Type) ir.Value {
	if b.isVector(b.typeOf(v)) {
		return b.cast(ir.OpTrunc, v, to)
	}
	members := b.members(v)
	return fromLanes(b, to, func(n int) ir.Value {
		if piece := b.typeOf(members[0]); b.isVector(piece) {
			each := int(b.m.Len(piece))
			return b.extract(members[n/each], n%each)
		}
		return members[n]
	})
}

// carrier returns the legal type whose register holds a value in its lowest bits, where that is not
// simply the register of each member. There must be no simpler type.
func carrier(b *builder, t ir.Type) ir.Type {
	if b.rules.ABI == WebAssembly || b.isLegal(t) || !t.IsFloat() && !b.isVector(t) {
		return 0
	}
	switch {
	case isShort(t):
		return ir.Float
	case b.rules.ABI == AAPCS && b.m.Layout().BitSize(t) <= 64:
		return ir.Double
	case !b.inRegisters(t):
		return registerOf(b, ir.I64)
	}
	return 0
}

// reinterpret gives the low bits of a value another type. Any more bits that this has are zeros.
func reinterpret(b *builder, v ir.Value, to ir.Type) ir.Value {
	if size := b.m.Layout().BitSize(to); size != b.m.Layout().BitSize(b.typeOf(v)) {
		return fromInteger(b, b.zext(toInteger(b, v), b.m.IntType(int(size))), to)
	}
	return b.bitcast(v, to)
}

// partsOf appends the parts of a type.
func partsOf(b *builder, dst []part, t ir.Type) []part {
	if s := simpler(b, t); s != 0 {
		return partsOf(b, dst, s)
	}
	if c := carrier(b, t); c != 0 {
		return append(dst, part{c, t, 0})
	}
	if b.formOf(t) == fields {
		for _, member := range b.shapeOf(t).members {
			dst = partsOf(b, dst, member)
		}
		return dst
	}
	for n, word := range b.flatTypes(nil, t) {
		dst = append(dst, part{word, t, n})
	}
	return dst
}

// pass appends the value of each part. attrs say how an odd integer is extended.
func pass(b *builder, dst []ir.Value, v ir.Value, attrs ir.AttrSet) []ir.Value {
	m, t := b.m, b.typeOf(v)
	if s := simpler(b, t); s != 0 {
		return pass(b, dst, simplify(b, v, s), 0)
	}
	switch c, signed := carrier(b, t), m.HasAttr(attrs, ir.AttrSignExt); {
	case c != 0:
		return append(dst, reinterpret(b, v, c))
	case b.formOf(t) == words && (signed || m.HasAttr(attrs, ir.AttrZeroExt)):
		return append(dst, extendedWords(b, v, signed)...)
	case b.formOf(t) != fields:
		return b.flatten(dst, v)
	}
	for _, member := range b.members(v) {
		dst = pass(b, dst, member, 0)
	}
	return dst
}

// receive is the inverse of pass: it takes values from the front of a list.
func receive(b *builder, t ir.Type, from *[]ir.Value) ir.Value {
	next := func(ir.Type) ir.Value {
		v := (*from)[0]
		*from = (*from)[1:]
		return v
	}
	if s := simpler(b, t); s != 0 {
		return restore(b, receive(b, s, from), t)
	}
	if c := carrier(b, t); c != 0 {
		return reinterpret(b, next(c), t)
	}
	if b.formOf(t) != fields {
		return b.assemble(t, next)
	}
	return b.build(t, func(_ int, member ir.Type) ir.Value { return receive(b, member, from) })
}
