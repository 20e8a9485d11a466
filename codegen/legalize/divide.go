package legalize

import (
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// divide does udiv, sdiv, urem or srem on scalars.
func divide(b *builder, op ir.Opcode, x, y ir.Value, exact bool) ir.Value {
	t := b.typeOf(x)
	signed, remainder := op == ir.OpSDiv || op == ir.OpSRem, op == ir.OpURem || op == ir.OpSRem
	wider := ir.I32
	switch width := b.width(t); {
	case t == ir.I32 || t == ir.I64:
		d, _ := b.m.IntValue(y)
		if d == 0 {
			return b.m.Poison(t)
		}
		if op == ir.OpURem && d > 0 && d&(d-1) == 0 {
			return b.and(x, b.like(x, d-1))
		}
		quotient := divideByConstant(b, x, d, signed, exact)
		if remainder {
			return b.sub(x, b.mul(quotient, y))
		}
		return quotient
	case width == 128:
		return b.library(map[ir.Opcode]string{ir.OpUDiv: "__udivti3", ir.OpSDiv: "__divti3", ir.OpURem: "__umodti3", ir.OpSRem: "__modti3"}[op], t, x, y)
	case width > 128:
		return divideWide(b, x, y, signed, remainder)
	case width > 64:
		wider = b.m.IntType(128)
	case width > 32:
		wider = ir.I64
	}
	return b.zext(b.binary(op, b.resize(x, wider, signed), b.resize(y, wider, signed)), t)
}

// divideByConstant multiplies by a reciprocal, after Granlund and Montgomery ("Division by
// invariant integers using multiplication", 1994).
func divideByConstant(b *builder, x ir.Value, d int64, signed, exact bool) ir.Value {
	width := b.width(b.typeOf(x))
	size := uint64(d) << (64 - width) >> (64 - width)
	if signed && d < 0 {
		size = uint64(-d)
	}
	var quotient ir.Value
	switch zeros := bits.TrailingZeros64(size); {
	case exact && signed:
		quotient = multiplyByInverse(b, b.ashr(x, zeros), size>>zeros)
	case exact || !signed && size>>zeros == 1:
		quotient = multiplyByInverse(b, b.lshr(x, zeros), size>>zeros)
	case size == 1:
		quotient = x
	case size>>zeros == 1:
		// A shift rounds down, so a negative number gets size-1 first.
		quotient = b.ashr(b.add(x, b.lshr(b.sign(x), width-zeros)), zeros)
	case signed:
		quotient = signedReciprocal(b, x, size, width)
	default:
		quotient = unsignedReciprocal(b, x, size, width)
	}
	if signed && d < 0 {
		return b.neg(quotient)
	}
	return quotient
}

// multiplyByInverse divides a multiple of an odd number by it.
func multiplyByInverse(b *builder, x ir.Value, odd uint64) ir.Value {
	if odd == 1 {
		return x
	}
	inverse := odd
	for range 5 { // Newton's method doubles the correct bits each time, from three.
		inverse *= 2 - odd*inverse
	}
	return b.mul(x, b.like(x, int64(inverse)))
}

// powerOver returns the quotient and remainder of 2^exponent by d. The quotient must fit in 64 bits.
func powerOver(exponent int, d uint64) (quotient, remainder uint64) {
	if exponent < 64 {
		return bits.Div64(0, 1<<exponent, d)
	}
	return bits.Div64(1<<(exponent-64), 0, d)
}

func unsignedReciprocal(b *builder, x ir.Value, d uint64, width int) ir.Value {
	log := bits.Len64(d) - 1
	factor, rest := powerOver(width+log, d)
	if d-rest < 1<<log {
		return shiftedHigh(b, x, b.like(x, int64(factor+1)), false, log)
	}
	// The factor needs one bit more than the type has. That bit adds x itself, in a way that cannot overflow.
	factor *= 2
	if rest >= d-rest {
		factor++
	}
	high := multiplyHigh(b, x, b.like(x, int64(factor+1)), false)
	return b.lshr(b.add(b.lshr(b.sub(x, high), 1), high), log)
}

func signedReciprocal(b *builder, x ir.Value, d uint64, width int) ir.Value {
	log := bits.Len64(d) - 1
	factor, rest := powerOver(width-1+log, d)
	var high ir.Value
	if d-rest < 1<<log {
		high = shiftedHigh(b, x, b.like(x, int64(factor+1)), true, log-1)
	} else {
		// The factor has its sign bit set, and so reads as 2^width too small.
		factor, _ = powerOver(width+log, d)
		high = b.ashr(b.add(multiplyHigh(b, x, b.like(x, int64(factor+1)), true), x), log)
	}
	return b.sub(high, b.sign(x))
}

// divideWide divides in a loop that finds one bit each time round.
func divideWide(b *builder, x, y ir.Value, signed, remainder bool) ir.Value {
	t := b.typeOf(x)
	requireProduct(b, t)
	if signed {
		signX, signY := b.sign(x), b.sign(y)
		magnitude := divideWide(b, b.sub(b.xor(x, signX), signX), b.sub(b.xor(y, signY), signY), false, remainder)
		if !remainder {
			signX = b.xor(signX, signY)
		}
		return b.sub(b.xor(magnitude, signX), signX)
	}
	width := b.width(t)
	quotientSlot, restSlot, countSlot := b.temporary(t), b.temporary(t), b.temporary(ir.I32)
	b.store(x, quotientSlot)
	b.store(b.like(x, 0), restSlot)
	b.store(b.index(width), countSlot)
	loop := b.newBlock()
	b.jump(loop)
	quotient, rest := b.load(t, quotientSlot), b.load(t, restSlot)
	overflows := b.is(rest, ir.SLT, 0)
	rest = b.or(b.shl(rest, 1), b.lshr(quotient, width-1))
	fits := b.or(overflows, b.compare(ir.UGE, rest, y))
	rest, quotient = b.choose(fits, b.sub(rest, y), rest), b.or(b.shl(quotient, 1), b.zext(fits, t))
	count := b.sub(b.load(ir.I32, countSlot), b.index(1))
	b.store(quotient, quotientSlot)
	b.store(rest, restSlot)
	b.store(count, countSlot)
	b.branch(b.is(count, ir.NE, 0), loop, b.newBlock())
	if remainder {
		return rest
	}
	return quotient
}
