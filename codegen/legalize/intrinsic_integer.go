package legalize

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

var extremes = map[ir.IntrinsicID]ir.Predicate{ir.IntrSmax: ir.SGT, ir.IntrSmin: ir.SLT, ir.IntrUmax: ir.UGT, ir.IntrUmin: ir.ULT}

// integerFormula does an intrinsic on integers, or returns 0 if it knows none.
func integerFormula(b *builder, c intrinsicCall) ir.Value {
	x, y := c.args[0], c.args[min(1, len(c.args)-1)]
	t := b.typeOf(x)
	switch c.id {
	case ir.IntrSmax, ir.IntrSmin, ir.IntrUmax, ir.IntrUmin:
		return b.choose(b.compare(extremes[c.id], x, y), x, y)
	case ir.IntrAbs:
		return b.choose(b.is(x, ir.SLT, 0), b.neg(x), x)
	case ir.IntrScmp:
		return b.sub(b.zext(b.compare(ir.SGT, x, y), c.result), b.zext(b.compare(ir.SLT, x, y), c.result))
	case ir.IntrUcmp:
		return b.sub(b.zext(b.compare(ir.UGT, x, y), c.result), b.zext(b.compare(ir.ULT, x, y), c.result))
	case ir.IntrSaddWithOverflow, ir.IntrUaddWithOverflow, ir.IntrSsubWithOverflow, ir.IntrUsubWithOverflow,
		ir.IntrSmulWithOverflow, ir.IntrUmulWithOverflow:
		result, overflows := withOverflow(b, c.id, x, y)
		return b.join(c.result, result, overflows)
	case ir.IntrUaddSat:
		sum, overflows := withOverflow(b, ir.IntrUaddWithOverflow, x, y)
		return b.choose(overflows, b.like(x, -1), sum)
	case ir.IntrUsubSat:
		difference, overflows := withOverflow(b, ir.IntrUsubWithOverflow, x, y)
		return b.choose(overflows, b.like(x, 0), difference)
	case ir.IntrSaddSat:
		sum, overflows := withOverflow(b, ir.IntrSaddWithOverflow, x, y)
		return b.choose(overflows, signedLimit(b, x), sum)
	case ir.IntrSsubSat:
		difference, overflows := withOverflow(b, ir.IntrSsubWithOverflow, x, y)
		return b.choose(overflows, signedLimit(b, x), difference)
	case ir.IntrUshlSat:
		shifted := b.binary(ir.OpShl, x, y)
		return b.choose(b.compare(ir.EQ, b.binary(ir.OpLShr, shifted, y), x), shifted, b.like(x, -1))
	case ir.IntrSshlSat:
		shifted := b.binary(ir.OpShl, x, y)
		return b.choose(b.compare(ir.EQ, b.binary(ir.OpAShr, shifted, y), x), shifted, signedLimit(b, x))
	case ir.IntrSmulFix, ir.IntrUmulFix:
		scale, _ := b.m.IntValue(c.args[2])
		wide, signed := b.intLike(t, 2*b.width(t)), c.id == ir.IntrSmulFix
		return b.zext(b.lshr(b.mul(b.resize(x, wide, signed), b.resize(y, wide, signed)), int(scale)), t)
	case ir.IntrFshl, ir.IntrFshr:
		return funnelShift(b, c.id == ir.IntrFshl, x, y, c.args[2])
	case ir.IntrCtpop:
		return countOnes(b, x)
	case ir.IntrCtlz, ir.IntrCttz:
		return countZeros(b, c.id, x)
	case ir.IntrBswap, ir.IntrBitreverse:
		return reverse(b, c.id, x)
	}
	return 0
}

// signedLimit returns the least number of a type if x is negative, and otherwise the greatest.
func signedLimit(b *builder, x ir.Value) ir.Value {
	t := b.typeOf(x)
	return b.choose(b.is(x, ir.SLT, 0), b.signBit(t), b.ones(t, 0, b.width(t)-1))
}

func withOverflow(b *builder, id ir.IntrinsicID, x, y ir.Value) (result, overflows ir.Value) {
	switch id {
	case ir.IntrUaddWithOverflow:
		result = b.add(x, y)
		return result, b.compare(ir.ULT, result, x)
	case ir.IntrUsubWithOverflow:
		return b.sub(x, y), b.compare(ir.ULT, x, y)
	case ir.IntrSaddWithOverflow:
		result = b.add(x, y)
		return result, b.is(b.and(b.xor(result, x), b.xor(result, y)), ir.SLT, 0)
	case ir.IntrSsubWithOverflow:
		result = b.sub(x, y)
		return result, b.is(b.and(b.xor(x, y), b.xor(result, x)), ir.SLT, 0)
	}
	t, signed := b.typeOf(x), id == ir.IntrSmulWithOverflow
	if t == ir.I64 {
		result, expected := b.mul(x, y), b.like(x, 0)
		if signed {
			expected = b.sign(result)
		}
		return result, b.compare(ir.NE, multiplyHigh(b, x, y, signed), expected)
	}
	wide := b.intLike(t, 2*b.width(t))
	product := b.mul(b.resize(x, wide, signed), b.resize(y, wide, signed))
	result = b.zext(product, t)
	return result, b.compare(ir.NE, b.resize(result, wide, signed), product)
}

func funnelShift(b *builder, left bool, high, low, amount ir.Value) ir.Value {
	width := b.width(b.typeOf(high))
	if n, ok := Splat(b.m, amount); ok && n >= 0 || width == 1 {
		count := int(n % int64(width))
		switch {
		case count == 0 && left:
			return high
		case count == 0:
			return low
		case !left:
			count = width - count
		}
		return b.or(b.shl(high, count), b.lshr(low, width-count))
	}
	if width&(width-1) == 0 {
		amount = b.and(amount, b.like(amount, int64(width-1)))
	} else {
		amount = b.binary(ir.OpURem, amount, b.like(amount, int64(width)))
	}
	// The other side is shifted in two steps, since a shift by the whole width is poison.
	rest := b.sub(b.like(amount, int64(width-1)), amount)
	if left {
		return b.or(b.binary(ir.OpShl, high, amount), b.binary(ir.OpLShr, b.lshr(low, 1), rest))
	}
	return b.or(b.binary(ir.OpShl, b.shl(high, 1), rest), b.binary(ir.OpLShr, low, amount))
}

// wholeWords returns the narrowest type that holds t and is an i32 or some i64s.
func wholeWords(b *builder, t ir.Type) ir.Type {
	if b.width(t) <= 32 {
		return ir.I32
	}
	return b.m.IntType((b.width(t) + 63) / 64 * 64)
}

// alternating returns the number whose groups of n bits are set and clear in turn, from the lowest.
func alternating(b *builder, x ir.Value, n int) ir.Value {
	return b.like(x, int64(^uint64(0)/(1<<n+1)))
}

func countOnes(b *builder, x ir.Value) ir.Value {
	t := b.typeOf(x)
	if t != ir.I32 && t != ir.I64 {
		total := b.index(0)
		for _, word := range b.members(b.zext(x, wholeWords(b, t))) {
			total = b.add(total, b.zext(b.intrinsic(ir.IntrCtpop, b.typeOf(word), word), ir.I32))
		}
		return b.zext(total, t)
	}
	x = b.sub(x, b.and(b.lshr(x, 1), alternating(b, x, 1)))
	x = b.add(b.and(x, alternating(b, x, 2)), b.and(b.lshr(x, 2), alternating(b, x, 2)))
	x = b.and(b.add(x, b.lshr(x, 4)), alternating(b, x, 4))
	return b.lshr(b.mul(x, b.like(x, 0x0101010101010101)), b.width(t)-8)
}

func countZeros(b *builder, id ir.IntrinsicID, x ir.Value) ir.Value {
	t, never := b.typeOf(x), b.m.Bool(false)
	width, whole := b.width(t), wholeWords(b, t)
	switch {
	case t != whole && id == ir.IntrCtlz:
		count := b.intrinsic(id, whole, b.zext(x, whole), never)
		return b.zext(b.sub(count, b.like(count, int64(b.width(whole)-width))), t)
	case t != whole:
		return b.zext(b.intrinsic(id, whole, b.or(b.zext(x, whole), b.ones(whole, width, width+1)), b.m.Bool(true)), t)
	case width > 64:
		all := slices.Clone(b.members(x))
		if id == ir.IntrCttz {
			slices.Reverse(all)
		}
		total := b.m.Zero(ir.I64)
		for _, word := range all {
			total = b.add(b.intrinsic(id, ir.I64, word, never), b.choose(b.is(word, ir.EQ, 0), total, b.like(word, 0)))
		}
		return b.zext(total, t)
	case id == ir.IntrCttz:
		return b.intrinsic(ir.IntrCtpop, t, b.and(b.not(x), b.sub(x, b.like(x, 1))))
	}
	for n := 1; n < width; n *= 2 {
		x = b.or(x, b.lshr(x, n))
	}
	return b.intrinsic(ir.IntrCtpop, t, b.not(x))
}

// reverse reverses the order of the bytes or of the bits.
func reverse(b *builder, id ir.IntrinsicID, x ir.Value) ir.Value {
	t := b.typeOf(x)
	width, whole := b.width(t), wholeWords(b, t)
	switch {
	case t != whole:
		return b.zext(b.lshr(b.intrinsic(id, whole, b.zext(x, whole)), b.width(whole)-width), t)
	case width > 64:
		all := b.members(x)
		return b.build(t, func(n int, word ir.Type) ir.Value { return b.intrinsic(id, word, all[len(all)-1-n]) })
	}
	first, end := 3, bits.Len(uint(width))-1
	if id == ir.IntrBitreverse {
		x, first, end = b.intrinsic(ir.IntrBswap, t, x), 0, 3
	}
	for log := first; log < end; log++ {
		low := alternating(b, x, 1<<log)
		x = b.or(b.shl(b.and(x, low), 1<<log), b.and(b.lshr(x, 1<<log), low))
	}
	return x
}
