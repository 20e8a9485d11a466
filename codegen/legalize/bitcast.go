package legalize

import "github.com/tenon/tenon/core/ir"

// expandBitCast goes through an integer of all the bits, unless both sides are in vector registers.
func expandBitCast(b *builder, x ir.Value, to ir.Type) ir.Value {
	from := b.typeOf(x)
	switch {
	case from == to:
		return x
	case b.isVector(from) && b.isVector(to) && b.inRegisters(from) && b.inRegisters(to):
		all := b.members(x)
		return b.build(to, func(n int, chunk ir.Type) ir.Value { return b.bitcast(all[n], chunk) })
	case b.isVector(from) && b.inRegisters(from) && (to == ir.Float || to == ir.Double):
		return b.extract(b.bitcast(b.members(x)[0], registerOf(b, to)), 0)
	case b.isVector(to) && b.inRegisters(to) && (from == ir.Float || from == ir.Double):
		return b.join(to, b.bitcast(b.put(b.m.Poison(registerOf(b, from)), x, 0), b.chunkType(to)))
	}
	return fromInteger(b, toInteger(b, x), to)
}

// registerOf returns the legal vector of a scalar type.
func registerOf(b *builder, elem ir.Type) ir.Type {
	return b.m.VectorType(uint64(128/b.width(elem)), elem, false)
}

// wordFor returns the lane type in which the bits of a vector move to and from integer registers.
func wordFor(b *builder, integer ir.Type) ir.Type {
	if b.width(integer) <= 32 {
		return ir.I32
	}
	return ir.I64
}

func toInteger(b *builder, x ir.Value) ir.Value {
	m, from := b.m, b.typeOf(x)
	t := m.IntType(int(m.Layout().BitSize(from)))
	switch form := b.formOf(from); {
	case from == t:
		return x
	case form == soft:
		return b.members(x)[0]
	case from == ir.X86FP80:
		return throughMemory(b, x, t)
	case m.IsPointer(from):
		return b.cast(ir.OpPtrToInt, x, t)
	case !b.isVector(from):
		return b.bitcast(x, t)
	case form == mask:
		return maskBits(b, x)
	case form == lanes:
		all := b.members(x)
		return pack(b, t, b.width(from), func(n int) ir.Value { return toInteger(b, all[n]) })
	}
	all, register := b.members(x), registerOf(b, wordFor(b, t))
	return b.build(t, func(n int, word ir.Type) ir.Value { return b.zext(b.extract(b.bitcast(all[n/2], register), n%2), word) })
}

func fromInteger(b *builder, x ir.Value, to ir.Type) ir.Value {
	m, t := b.m, b.typeOf(x)
	switch form := b.formOf(to); {
	case to == t:
		return x
	case form == soft:
		return b.join(to, x)
	case to == ir.X86FP80:
		return throughMemory(b, x, to)
	case m.IsPointer(to):
		return b.cast(ir.OpIntToPtr, x, to)
	case !b.isVector(to):
		return b.bitcast(x, to)
	case form == mask || form == lanes:
		width := b.width(to)
		return fromLanes(b, to, func(n int) ir.Value { return fromInteger(b, bitField(b, x, n*width, width), m.Elem(to)) })
	}
	all, word := b.members(x), wordFor(b, t)
	return b.build(to, func(n int, chunk ir.Type) ir.Value {
		v := m.Poison(registerOf(b, word))
		for k, part := range all[2*n : min(len(all), 2*n+2)] {
			v = b.put(v, b.zext(part, word), k)
		}
		return b.bitcast(v, chunk)
	})
}

// pack makes an integer of fields of one width, from the lowest. Each word is made of only the fields that it overlaps.
func pack(b *builder, t ir.Type, width int, field func(n int) ir.Value) ir.Value {
	fields := make([]ir.Value, (b.width(t)+width-1)/width)
	for n := range fields {
		fields[n] = field(n)
	}
	return b.build(t, func(k int, word ir.Type) ir.Value {
		result := b.m.Zero(word)
		for n := 64 * k / width; n < len(fields) && n*width < 64*(k+1); n++ {
			part := fields[n]
			if below := 64*k - n*width; below > 0 {
				part = bitField(b, part, below, min(64, width-below))
			}
			result = b.or(result, b.shl(b.zext(part, word), max(0, n*width-64*k)))
		}
		return result
	})
}

// bitField returns some bits of an integer. It shifts only the words that hold them.
func bitField(b *builder, x ir.Value, start, width int) ir.Value {
	if all := b.members(x); len(all) > 1 {
		all = all[start/64 : (start+width+63)/64]
		x, start = b.join(b.m.IntType(64*len(all)), all...), start%64
	}
	return b.zext(b.lshr(x, start), b.m.IntType(width))
}

func throughMemory(b *builder, x ir.Value, to ir.Type) ir.Value {
	slot := b.temporary(ir.X86FP80)
	b.store(x, slot)
	return b.load(to, slot)
}
