package legalize

import (
	"math"

	"github.com/tenon/tenon/core/ir"
)

// An encoding is the layout of a floating-point type's bits, below its sign.
type encoding struct {
	exponent, fraction int
	mode               string // as the names of libgcc's functions have it
}

var encodings = [...]encoding{
	ir.Half: {5, 10, "hf"}, ir.BFloat: {8, 7, "bf"}, ir.Float: {8, 23, "sf"}, ir.Double: {11, 52, "df"},
	ir.X86FP80: {15, 63, "xf"}, ir.FP128: {15, 112, "tf"},
}

var integerModes = map[int]string{32: "si", 64: "di", 128: "ti"}

var softArithmetic = map[ir.Opcode]string{ir.OpFAdd: "__addtf3", ir.OpFSub: "__subtf3", ir.OpFMul: "__multf3", ir.OpFDiv: "__divtf3"}

// isShort reports whether arithmetic on a type is done as a float. That has more than twice the
// precision, so rounding a second time gives the same result.
func isShort(t ir.Type) bool { return t == ir.Half || t == ir.BFloat }

// expandFloat does an operation that takes or gives scalar floating point.
func expandFloat(b *builder, o operation) ir.Value {
	x, t := o.args[0], o.Type
	switch o.Op {
	case ir.OpFPExt, ir.OpFPTrunc:
		return convertSoft(b, x, t)
	case ir.OpSIToFP, ir.OpUIToFP:
		return integerToFloat(b, x, t, o.Op == ir.OpSIToFP)
	case ir.OpFPToSI, ir.OpFPToUI:
		return floatToInteger(b, x, t, o.Op == ir.OpFPToSI)
	case ir.OpFNeg:
		encoded := b.bitsOf(x)
		return b.bitcast(b.xor(encoded, b.signBit(b.typeOf(encoded))), t)
	case ir.OpFCmp:
		return compareSoft(b, o.Pred, x, o.args[1])
	}
	switch y := o.args[1]; {
	case isShort(t):
		return b.convertFloat(b.binary(o.Op, b.convertFloat(x, ir.Float), b.convertFloat(y, ir.Float)), t)
	case o.Op == ir.OpFRem:
		return b.library(mathName(b, "fmod", t), t, x, y)
	default:
		return b.library(softArithmetic[o.Op], t, x, y)
	}
}

// mathName returns the name of the C library's function for a type.
func mathName(b *builder, base string, t ir.Type) string {
	switch {
	case t == ir.Float:
		return base + "f"
	case t == ir.Double:
		return base
	case t == ir.FP128 && b.rules.ABI == SystemV:
		return base + "f128"
	}
	return base + "l"
}

// softComparisons gives the function whose result, compared with zero, decides an ordered predicate.
var softComparisons = map[ir.Predicate]struct {
	name string
	test ir.Predicate
}{
	ir.FloatOEQ: {"__eqtf2", ir.EQ}, ir.FloatOGT: {"__gttf2", ir.SGT}, ir.FloatOGE: {"__getf2", ir.SGE},
	ir.FloatOLT: {"__lttf2", ir.SLT}, ir.FloatOLE: {"__letf2", ir.SLE}, ir.FloatORD: {"__unordtf2", ir.EQ},
}

func compareSoft(b *builder, pred ir.Predicate, x, y ir.Value) ir.Value {
	switch {
	case isShort(b.typeOf(x)):
		return b.compare(pred, b.convertFloat(x, ir.Float), b.convertFloat(y, ir.Float))
	case pred >= ir.FloatUNO:
		return b.not(compareSoft(b, ir.FloatTrue-pred, x, y))
	case pred == ir.FloatFalse:
		return b.m.Bool(false)
	case pred == ir.FloatONE:
		return b.or(compareSoft(b, ir.FloatOLT, x, y), compareSoft(b, ir.FloatOGT, x, y))
	}
	row := softComparisons[pred]
	return b.is(b.library(row.name, ir.I32, x, y), row.test, 0)
}

// convertSoft converts between two floating-point types, of which one is not legal.
func convertSoft(b *builder, x ir.Value, to ir.Type) ir.Value {
	switch from := b.typeOf(x); {
	case isShort(from):
		return b.convertFloat(widenShort(b, x), to)
	case isShort(to) && b.width(from) <= 64:
		return narrowToShort(b, b.convertFloat(x, ir.Double), to)
	case isShort(to):
		return narrowToShort(b, roundToOdd(b, x), to)
	case b.width(to) > b.width(from):
		return b.library("__extend"+encodings[from].mode+encodings[to].mode+"2", to, x)
	default:
		return b.library("__trunc"+encodings[from].mode+encodings[to].mode+"2", to, x)
	}
}

// roundToOdd converts to a double whose last bit is set if it is not exact, so that rounding it again
// to a short type gives what rounding once would.
func roundToOdd(b *builder, x ir.Value) ir.Value {
	near := b.convertFloat(x, ir.Double)
	back, encoded := b.convertFloat(near, b.typeOf(x)), b.bitsOf(near)
	away := b.compare(ir.FloatOGT, b.intrinsic(ir.IntrFabs, b.typeOf(x), back), b.intrinsic(ir.IntrFabs, b.typeOf(x), x))
	inexact := b.compare(ir.FloatONE, back, x)
	return b.bitcast(b.or(b.sub(encoded, b.zext(away, ir.I64)), b.zext(inexact, ir.I64)), ir.Double)
}

// widenShort converts a half or a bfloat to a float.
func widenShort(b *builder, x ir.Value) ir.Value {
	encoded := b.zext(b.bitsOf(x), ir.I32)
	if b.typeOf(x) == ir.BFloat {
		return b.bitcast(b.shl(encoded, 16), ir.Float)
	}
	magnitude := b.shl(b.and(encoded, b.index(0x7fff)), 13)
	// Multiplying mends the exponent's bias, and normalises a subnormal number.
	finite := b.bitsOf(b.binary(ir.OpFMul, b.bitcast(magnitude, ir.Float), b.m.Float32(0x1p112)))
	magnitude = b.choose(b.is(magnitude, ir.UGE, 0x7c00<<13), b.or(magnitude, b.index(0x7f800000)), finite)
	return b.bitcast(b.or(magnitude, b.shl(b.and(encoded, b.index(0x8000)), 16)), ir.Float)
}

// narrowToShort rounds a double to the nearest half or bfloat, and to an even one in a tie.
func narrowToShort(b *builder, x ir.Value, to ir.Type) ir.Value {
	e := encodings[to]
	bias, dropped := int64(1)<<(e.exponent-1)-1, 52-e.fraction
	encoded := b.bitsOf(x)
	n := func(n int64) ir.Value { return b.m.Int(ir.I64, n) }
	magnitude, infinity := b.and(encoded, n(math.MaxInt64)), n((2*bias+1)<<e.fraction)

	rebiased := b.sub(magnitude, n((1023-bias)<<52))
	normal := b.lshr(b.add(b.add(rebiased, n(1<<(dropped-1)-1)), b.and(b.lshr(rebiased, dropped), n(1))), dropped)
	normal = b.intrinsic(ir.IntrUmin, ir.I64, normal, infinity)
	// Adding a number whose last bit is worth the least subnormal makes the hardware do the rounding.
	anchor := math.Ldexp(1, 53-int(bias)-e.fraction)
	subnormal := b.sub(b.bitsOf(b.binary(ir.OpFAdd, b.bitcast(magnitude, ir.Double), b.m.Float64(anchor))), n(int64(math.Float64bits(anchor))))
	nan := b.or(b.or(infinity, n(1<<(e.fraction-1))), b.and(b.lshr(magnitude, dropped), n(1<<e.fraction-1)))

	result := b.choose(b.is(magnitude, ir.ULT, (1024-bias)<<52), subnormal, normal)
	result = b.choose(b.is(magnitude, ir.UGT, 0x7ff<<52), nan, result)
	return b.bitcast(b.zext(b.or(result, b.and(b.lshr(encoded, 48), n(0x8000))), ir.I16), to)
}

// convertible returns the narrowest integer type that holds t and that conversions take.
func convertible(b *builder, t ir.Type) ir.Type {
	for width := 32; width <= 128; width *= 2 {
		if b.width(t) <= width {
			return b.m.IntType(width)
		}
	}
	b.refuseOperation("conversion with floating point", t)
	return 0
}

func integerToFloat(b *builder, x ir.Value, to ir.Type, signed bool) ir.Value {
	from, op, name := b.typeOf(x), ir.OpUIToFP, "__floatun"
	if signed {
		op, name = ir.OpSIToFP, "__float"
	}
	switch wider := convertible(b, from); {
	case isShort(to) && b.width(from) <= 53:
		return b.convertFloat(b.cast(op, x, ir.Double), to)
	case isShort(to):
		return b.convertFloat(b.cast(op, x, ir.FP128), to)
	case from != wider:
		return b.cast(ir.OpSIToFP, b.resize(x, wider, signed), to)
	case to == ir.FP128 || b.width(from) == 128:
		return b.library(name+integerModes[b.width(from)]+encodings[to].mode, to, x)
	case from == ir.I32:
		return b.cast(ir.OpSIToFP, b.zext(x, ir.I64), to)
	}
	large := b.is(x, ir.SLT, 0)
	if to == ir.X86FP80 {
		return b.binary(ir.OpFAdd, b.cast(ir.OpSIToFP, x, to), b.choose(large, b.real(to, 0x1p64), b.real(to, 0)))
	}
	// Halving keeps the lowest bit, which decides a tie.
	y := b.cast(ir.OpSIToFP, b.choose(large, b.or(b.lshr(x, 1), b.and(x, b.like(x, 1))), x), to)
	return b.choose(large, b.binary(ir.OpFAdd, y, y), y)
}

func floatToInteger(b *builder, x ir.Value, to ir.Type, signed bool) ir.Value {
	from, op, name := b.typeOf(x), ir.OpFPToUI, "__fixuns"
	if signed {
		op, name = ir.OpFPToSI, "__fix"
	}
	switch wider := convertible(b, to); {
	case isShort(from):
		return b.cast(op, b.convertFloat(x, ir.Float), to)
	case to != wider:
		return b.zext(b.cast(ir.OpFPToSI, x, wider), to)
	case from == ir.FP128 || b.width(to) == 128:
		return b.library(name+encodings[from].mode+integerModes[b.width(to)], to, x)
	case to == ir.I32:
		return b.zext(b.cast(ir.OpFPToSI, x, ir.I64), to)
	}
	limit := b.real(from, 0x1p63)
	large := b.compare(ir.FloatOGE, x, limit)
	reduced := b.binary(ir.OpFSub, x, b.choose(large, limit, b.real(from, 0)))
	return b.xor(b.cast(ir.OpFPToSI, reduced, to), b.shl(b.zext(large, to), 63))
}
