package legalize

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// inMathLibrary lists the intrinsics that a function of the C library with the same name does.
var inMathLibrary = []ir.IntrinsicID{
	ir.IntrSqrt, ir.IntrFma, ir.IntrFloor, ir.IntrCeil, ir.IntrTrunc, ir.IntrRint, ir.IntrNearbyint, ir.IntrRound, ir.IntrRoundeven,
	ir.IntrSin, ir.IntrCos, ir.IntrTan, ir.IntrAsin, ir.IntrAcos, ir.IntrAtan, ir.IntrAtan2, ir.IntrSinh, ir.IntrCosh, ir.IntrTanh,
	ir.IntrExp, ir.IntrExp2, ir.IntrExp10, ir.IntrLog, ir.IntrLog2, ir.IntrLog10, ir.IntrPow,
}

// floatFormula does an intrinsic on floating point, or returns 0 if it knows none.
func floatFormula(b *builder, c intrinsicCall) ir.Value {
	x, y := c.args[0], c.args[min(1, len(c.args)-1)]
	t := b.typeOf(x)
	switch c.id {
	case ir.IntrFabs, ir.IntrCopysign:
		encoded := b.bitsOf(x)
		result := b.and(encoded, b.ones(b.typeOf(encoded), 0, b.width(t)-1))
		if c.id == ir.IntrCopysign {
			result = b.or(result, b.and(b.bitsOf(y), b.signBit(b.typeOf(encoded))))
		}
		return b.bitcast(result, t)
	case ir.IntrFmuladd:
		return b.binary(ir.OpFAdd, b.binary(ir.OpFMul, x, y), c.args[2])
	case ir.IntrIsFpclass:
		classes, _ := b.m.UintValue(y)
		return isInClasses(b, x, classes)
	case ir.IntrMinnum, ir.IntrMaxnum, ir.IntrMinimum, ir.IntrMaximum, ir.IntrMinimumnum, ir.IntrMaximumnum:
		return extreme(b, c.id, x, y)
	}
	if isShort(t) {
		return onWiderFloat(b, c)
	}
	switch c.id {
	case ir.IntrCanonicalize:
		return b.binary(ir.OpFMul, x, b.real(t, 1))
	case ir.IntrFptosiSat, ir.IntrFptouiSat:
		return saturate(b, x, c.result, c.id == ir.IntrFptosiSat)
	case ir.IntrLrint, ir.IntrLlrint:
		return b.sext(b.library(mathName(b, "llrint", t), ir.I64, x), c.result)
	case ir.IntrLround, ir.IntrLlround:
		return b.sext(b.library(mathName(b, "llround", t), ir.I64, x), c.result)
	case ir.IntrPowi:
		return b.library("__powi"+encodings[t].mode+"2", t, x, b.sext(y, ir.I32))
	case ir.IntrLdexp:
		if b.width(b.typeOf(y)) > 32 {
			y = b.intrinsic(ir.IntrSmax, b.typeOf(y), b.intrinsic(ir.IntrSmin, b.typeOf(y), y, b.like(y, math.MaxInt32)), b.like(y, math.MinInt32))
		}
		return b.library(mathName(b, "ldexp", t), t, x, b.sext(y, ir.I32))
	case ir.IntrFrexp:
		slot := b.temporary(ir.I32)
		fraction := b.library(mathName(b, "frexp", t), t, x, slot)
		return b.join(c.result, fraction, b.sext(b.load(ir.I32, slot), b.m.Fields(c.result)[1]))
	case ir.IntrModf:
		slot := b.temporary(t)
		fraction := b.library(mathName(b, "modf", t), t, x, slot)
		return b.join(c.result, fraction, b.load(t, slot))
	case ir.IntrSincos:
		return b.join(c.result, b.intrinsic(ir.IntrSin, t, x), b.intrinsic(ir.IntrCos, t, x))
	}
	if slices.Contains(inMathLibrary, c.id) {
		return b.library(mathName(b, c.id.Name(), t), t, c.args...)
	}
	return 0
}

// onWiderFloat does an intrinsic on half or bfloat as a float, or as a double where the exact product must fit.
func onWiderFloat(b *builder, c intrinsicCall) ir.Value {
	short, wide := b.typeOf(c.args[0]), ir.Float
	if c.id == ir.IntrFma {
		wide = ir.Double
	}
	widen := func(t ir.Type) ir.Type {
		if t == short {
			return wide
		}
		return t
	}
	wider := intrinsicCall{c.id, widen(c.result), slices.Clone(c.args), c.callee}
	for n, arg := range c.args {
		wider.args[n] = b.cast(ir.OpFPExt, arg, widen(b.typeOf(arg)))
	}
	if b.m.Kind(c.result) != ir.KindStruct {
		return b.cast(ir.OpFPTrunc, expandIntrinsic(b, wider), c.result)
	}
	wider.result = b.m.StructType(false, wide, widen(b.m.Fields(c.result)[1]))
	results := b.members(expandIntrinsic(b, wider))
	return b.build(c.result, func(n int, t ir.Type) ir.Value { return b.cast(ir.OpFPTrunc, results[n], t) })
}

func extreme(b *builder, id ir.IntrinsicID, x, y ir.Value) ir.Value {
	beats, merge := ir.FloatOGT, ir.OpAnd
	if id == ir.IntrMinnum || id == ir.IntrMinimum || id == ir.IntrMinimumnum {
		beats, merge = ir.FloatOLT, ir.OpOr
	}
	result := b.choose(b.compare(beats, x, y), x, y)
	if id != ir.IntrMinnum && id != ir.IntrMaxnum {
		// Equal numbers can differ only in the sign of zero.
		result = b.choose(b.compare(ir.FloatOEQ, x, y), b.bitcast(b.binary(merge, b.bitsOf(x), b.bitsOf(y)), b.typeOf(x)), result)
	}
	if id == ir.IntrMinimum || id == ir.IntrMaximum {
		return b.choose(b.compare(ir.FloatUNO, x, x), x, result)
	}
	return b.choose(b.compare(ir.FloatUNO, y, y), x, result)
}

func saturate(b *builder, x ir.Value, to ir.Type, signed bool) ir.Value {
	t, magnitude := b.typeOf(x), b.width(to)
	op, least, lowest := ir.OpFPToUI, b.m.Zero(to), 0.0
	if signed {
		magnitude--
		op, least, lowest = ir.OpFPToSI, b.signBit(to), -math.Ldexp(1, magnitude)
	}
	result := b.choose(b.compare(ir.FloatOLE, x, b.real(t, lowest)), least, b.cast(op, x, to))
	result = b.choose(b.compare(ir.FloatOGE, x, b.real(t, math.Ldexp(1, magnitude))), b.ones(to, 0, magnitude), result)
	return b.choose(b.compare(ir.FloatUNO, x, x), b.m.Zero(to), result)
}

// isInClasses does llvm.is.fpclass. Each class is a range of the bits below the sign.
func isInClasses(b *builder, x ir.Value, classes uint64) ir.Value {
	e, encoded := encodings[b.typeOf(x)], b.bitsOf(x)
	t := b.typeOf(encoded)
	negative, top := b.is(encoded, ir.SLT, 0), e.exponent+e.fraction
	if b.typeOf(x) == ir.X86FP80 {
		// Drop the leading bit of the significand, which the other types do not store.
		encoded = b.or(b.and(encoded, b.ones(t, 0, 63)), b.shl(b.lshr(encoded, 64), 63))
	}
	magnitude, infinity := b.and(encoded, b.ones(t, 0, top)), b.ones(t, e.fraction, top)
	leastNormal, leastQuiet := b.ones(t, e.fraction, e.fraction+1), b.ones(t, e.fraction-1, top)
	between := func(above ir.Predicate, low, high ir.Value) ir.Value {
		return b.and(b.compare(above, magnitude, low), b.compare(ir.ULT, magnitude, high))
	}
	result := b.m.Bool(false)
	for _, class := range []struct {
		negative, positive int // its bits in the argument
		test               func() ir.Value
	}{
		{0, 0, func() ir.Value { return between(ir.UGT, infinity, leastQuiet) }},
		{1, 1, func() ir.Value { return b.compare(ir.UGE, magnitude, leastQuiet) }},
		{2, 9, func() ir.Value { return b.compare(ir.EQ, magnitude, infinity) }},
		{3, 8, func() ir.Value { return between(ir.UGE, leastNormal, infinity) }},
		{4, 7, func() ir.Value { return between(ir.UGT, b.m.Zero(t), leastNormal) }},
		{5, 6, func() ir.Value { return b.is(magnitude, ir.EQ, 0) }},
	} {
		switch below, above := classes>>class.negative&1 != 0, classes>>class.positive&1 != 0; {
		case below && above:
			result = b.or(result, class.test())
		case below:
			result = b.or(result, b.and(class.test(), negative))
		case above:
			result = b.or(result, b.and(class.test(), b.not(negative)))
		}
	}
	return result
}
