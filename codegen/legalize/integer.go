package legalize

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

// expandInteger does an operation on scalar integers or pointers.
func expandInteger(b *builder, o operation) ir.Value {
	x, t := o.args[0], o.Type
	switch o.Op {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return resizeWords(b, x, t, o.Op == ir.OpSExt)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return b.zext(b.insert(ir.Info{Op: ir.OpPtrToInt, Type: b.intPtr}, x), t)
	case ir.OpIntToPtr:
		return b.insert(o.Info, b.zext(x, b.intPtr))
	case ir.OpICmp:
		return compareWords(b, o.Pred, x, o.args[1])
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		return divide(b, o.Op, x, o.args[1], o.Flags&ir.Exact != 0)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return b.join(t, shiftWords(b, o.Op, x, o.args[1])...)
	}
	left, right := b.members(x), b.members(o.args[1])
	switch {
	case len(left) == 1 || o.Op == ir.OpAnd || o.Op == ir.OpOr || o.Op == ir.OpXor:
		return b.build(t, func(n int, _ ir.Type) ir.Value { return b.binary(o.Op, left[n], right[n]) })
	case o.Op == ir.OpMul:
		requireProduct(b, t)
		return b.join(t, multiplyWords(b, left, right)...)
	}
	return b.join(t, addWords(b, o.Op, left, right)...)
}

func requireProduct(b *builder, t ir.Type) {
	if b.width(t) > MaxProductBits {
		refuse.Construct("multiplying, dividing or shifting an integer of %d bits; the limit is %d", b.width(t), MaxProductBits)
	}
}

// extendedWords returns the words of an integer, with the bits above its width made zeros or copies of its sign.
func extendedWords(b *builder, v ir.Value, signed bool) []ir.Value {
	all := b.members(v)
	top := all[len(all)-1]
	word := b.typeOf(top)
	spare := len(all)*b.width(word) - b.width(b.typeOf(v))
	if spare == 0 || signed && v.IsConst() {
		return all
	}
	if n, ok := b.m.IntValue(top); ok && !signed {
		top = b.m.Int(word, n&(1<<(b.width(word)-spare)-1))
	} else if signed {
		top = b.ashr(b.shl(top, spare), spare)
	} else {
		top = b.and(top, b.ones(word, 0, b.width(word)-spare))
	}
	return append(slices.Clone(all[:len(all)-1]), top)
}

func resizeWords(b *builder, v ir.Value, to ir.Type, signed bool) ir.Value {
	all := b.members(v)
	if b.width(to) > b.width(b.typeOf(v)) {
		all = extendedWords(b, v, signed)
	}
	var fill ir.Value
	return b.build(to, func(n int, word ir.Type) ir.Value {
		if n < len(all) {
			return b.resize(all[n], word, signed)
		}
		if fill == 0 && signed {
			fill = b.sign(b.sext(all[len(all)-1], word))
		} else if fill == 0 {
			fill = b.m.Zero(word)
		}
		return fill
	})
}

// carry returns 1 if x is below y, and otherwise 0.
func carry(b *builder, x, y ir.Value) ir.Value {
	if x == y || b.m.IsZero(y) {
		return b.like(x, 0)
	}
	return b.zext(b.compare(ir.ULT, x, y), ir.I64)
}

// addWords adds or subtracts.
func addWords(b *builder, op ir.Opcode, x, y []ir.Value) []ir.Value {
	sum, in := make([]ir.Value, len(x)), b.m.Zero(ir.I64)
	for n := range x {
		partial := b.binary(op, x[n], y[n])
		sum[n] = b.binary(op, partial, in)
		switch {
		case n == len(x)-1:
		case op == ir.OpAdd:
			in = b.or(carry(b, partial, x[n]), carry(b, sum[n], partial))
		default:
			in = b.or(carry(b, x[n], y[n]), carry(b, partial, in))
		}
	}
	return sum
}

func multiplyWords(b *builder, x, y []ir.Value) []ir.Value {
	product := slices.Repeat([]ir.Value{b.m.Zero(ir.I64)}, len(x))
	for i := range x {
		above := b.m.Zero(ir.I64)
		for j := range len(x) - i {
			low := b.mul(x[i], y[j])
			partial := b.add(low, product[i+j])
			product[i+j] = b.add(partial, above)
			if i+j < len(x)-1 {
				above = b.add(b.add(multiplyHigh(b, x[i], y[j], false), carry(b, partial, low)), carry(b, product[i+j], partial))
			}
		}
	}
	return product
}

// multiplyHigh returns the upper half of the full product of two i32s or i64s.
func multiplyHigh(b *builder, x, y ir.Value, signed bool) ir.Value {
	t := b.typeOf(x)
	// A fixed-point product with 64 bits of fraction is the upper half.
	fixed, args := ir.IntrUmulFix, []ir.Value{x, y, b.index(64)}
	if signed {
		fixed = ir.IntrSmulFix
	}
	switch {
	case b.m.IsZero(x) || b.m.IsZero(y):
		return b.m.Zero(t)
	case t == ir.I32:
		return shiftedHigh(b, x, y, signed, 0)
	case b.has(fixed, t, args):
		return b.intrinsic(fixed, t, args...)
	case signed:
		// A negative factor is 2^64 too large when it is read as unsigned.
		high := b.sub(multiplyHigh(b, x, y, false), b.and(b.sign(x), y))
		if n, ok := b.m.IntValue(y); ok && n >= 0 {
			return high
		} else if ok {
			return b.sub(high, x)
		}
		return b.sub(high, b.and(b.sign(y), x))
	}
	low := b.ones(t, 0, 32)
	x0, x1, y0, y1 := b.and(x, low), b.lshr(x, 32), b.and(y, low), b.lshr(y, 32)
	middle := b.add(b.mul(x1, y0), b.lshr(b.mul(x0, y0), 32))
	return b.add(b.add(b.mul(x1, y1), b.lshr(middle, 32)), b.lshr(b.add(b.and(middle, low), b.mul(x0, y1)), 32))
}

// shiftedHigh is multiplyHigh and then a shift right. On 32 bits one shift does both.
func shiftedHigh(b *builder, x, y ir.Value, signed bool, count int) ir.Value {
	shift := ir.OpLShr
	if signed {
		shift = ir.OpAShr
	}
	if b.typeOf(x) != ir.I32 {
		return b.shift(shift, multiplyHigh(b, x, y, signed), count)
	}
	return b.zext(b.shift(shift, b.mul(b.resize(x, ir.I64, signed), b.resize(y, ir.I64, signed)), 32+count), ir.I32)
}

func compareWords(b *builder, pred ir.Predicate, left, right ir.Value) ir.Value {
	signed := pred >= ir.SGT
	x, y := extendedWords(b, left, signed), extendedWords(b, right, signed)
	top := len(x) - 1
	if top == 0 {
		return b.compare(pred, x[0], y[0])
	}
	if pred == ir.EQ || pred == ir.NE {
		differs := b.m.Zero(ir.I64)
		for n := range x {
			differs = b.or(differs, b.xor(x[n], y[n]))
		}
		return b.is(differs, pred, 0)
	}
	unsigned := pred
	if signed {
		unsigned -= ir.SGT - ir.UGT
	}
	result := b.compare(unsigned, x[0], y[0])
	for n := 1; n <= top; n++ {
		if n == top {
			unsigned = pred
		}
		result = b.choose(b.compare(ir.EQ, x[n], y[n]), result, b.compare(unsigned, x[n], y[n]))
	}
	return result
}

func shiftWords(b *builder, op ir.Opcode, v, amount ir.Value) []ir.Value {
	x := b.members(v)
	if op != ir.OpShl {
		x = extendedWords(b, v, op == ir.OpAShr)
	}
	if len(x) == 1 {
		return []ir.Value{b.binary(op, x[0], extendedWords(b, amount, false)[0])}
	}
	fill, toward := b.m.Zero(ir.I64), 1
	if op == ir.OpAShr {
		fill = b.sign(x[len(x)-1])
	} else if op == ir.OpShl {
		toward = -1
	}
	// moved returns the word that lands at n when whole words are shifted.
	moved := func(n, by int) ir.Value {
		if n += toward * by; n >= 0 && n < len(x) {
			return x[n]
		}
		return fill
	}
	each := func(word func(n int) ir.Value) []ir.Value {
		all := make([]ir.Value, len(x))
		for n := range all {
			all[n] = word(n)
		}
		return all
	}
	count := b.members(amount)[0]
	if known, ok := b.m.UintValue(count); ok {
		x = each(func(n int) ir.Value { return moved(n, int(min(known/64, MaxMembers))) })
		count = b.like(count, int64(known%64))
	} else {
		requireProduct(b, b.typeOf(v))
		for by := 1; by < len(x); by *= 2 {
			far := b.is(b.and(count, b.like(count, int64(64*by))), ir.NE, 0)
			x = each(func(n int) ir.Value { return b.choose(far, moved(n, by), x[n]) })
		}
		count = b.and(count, b.like(count, 63))
	}
	return each(func(n int) ir.Value {
		next := moved(n, 1)
		switch {
		case next == fill || b.m.IsZero(count):
			// The word beside this one has only what a plain shift brings in.
			if op == ir.OpAShr && n < len(x)-1 && !b.m.IsZero(count) {
				return b.intrinsic(ir.IntrFshr, ir.I64, next, x[n], count)
			}
			return b.binary(op, x[n], count)
		case op == ir.OpShl:
			return b.intrinsic(ir.IntrFshl, ir.I64, x[n], next, count)
		}
		return b.intrinsic(ir.IntrFshr, ir.I64, next, x[n], count)
	})
}
