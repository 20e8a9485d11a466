package legalize

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// This file has the builder's short names for operations, so that an expansion reads like its formula.

func (b *builder) typeOf(v ir.Value) ir.Type { return b.f.TypeOf(v) }

// width returns the bits of a scalar, or of each lane of a vector.
func (b *builder) width(t ir.Type) int { return int(b.m.Layout().BitSize(b.m.Scalar(t))) }

// intLike returns the integer type of a width, as a vector if t is one.
func (b *builder) intLike(t ir.Type, width int) ir.Type { return b.m.WithScalar(t, b.m.IntType(width)) }

// splat returns a scalar constant as it is, or in every lane of t.
func (b *builder) splat(t ir.Type, c ir.Value) ir.Value {
	if !b.isVector(t) {
		return c
	}
	return b.m.Aggregate(t, slices.Repeat([]ir.Value{c}, int(b.m.Len(t)))...)
}

func (b *builder) number(t ir.Type, n int64) ir.Value { return b.splat(t, b.m.Int(b.m.Scalar(t), n)) }

// like returns a number of the type that a value has.
func (b *builder) like(v ir.Value, n int64) ir.Value { return b.number(b.typeOf(v), n) }

// ones returns the integer whose bits from low up to high, not included, are set.
func (b *builder) ones(t ir.Type, low, high int) ir.Value {
	all := make([]uint64, high/64+1)
	for n := low; n < high; n++ {
		all[n/64] |= 1 << (n % 64)
	}
	return b.splat(t, b.m.WideInt(b.m.Scalar(t), all))
}

func (b *builder) signBit(t ir.Type) ir.Value { return b.ones(t, b.width(t)-1, b.width(t)) }

// real returns a floating-point number that a double holds exactly.
func (b *builder) real(t ir.Type, x float64) ir.Value {
	if t == ir.Float {
		return b.m.Float32(float32(x))
	}
	return b.convertFloat(b.m.Float64(x), t)
}

// binary leaves out what adds or shifts by zero, which the high words of an extended integer often are.
func (b *builder) binary(op ir.Opcode, x, y ir.Value) ir.Value {
	switch zeroX, zeroY := b.m.IsZero(x), b.m.IsZero(y); op {
	case ir.OpAdd, ir.OpOr, ir.OpXor:
		if zeroX {
			return y
		}
		if zeroY {
			return x
		}
	case ir.OpSub:
		if zeroY {
			return x
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if zeroX || zeroY {
			return x
		}
	case ir.OpMul, ir.OpAnd:
		if zeroX || zeroY {
			return b.m.Zero(b.typeOf(x))
		}
	}
	return b.emit(ir.Info{Op: op, Type: b.typeOf(x)}, x, y)
}

func (b *builder) add(x, y ir.Value) ir.Value { return b.binary(ir.OpAdd, x, y) }
func (b *builder) sub(x, y ir.Value) ir.Value { return b.binary(ir.OpSub, x, y) }
func (b *builder) mul(x, y ir.Value) ir.Value { return b.binary(ir.OpMul, x, y) }
func (b *builder) and(x, y ir.Value) ir.Value { return b.binary(ir.OpAnd, x, y) }
func (b *builder) or(x, y ir.Value) ir.Value  { return b.binary(ir.OpOr, x, y) }
func (b *builder) xor(x, y ir.Value) ir.Value { return b.binary(ir.OpXor, x, y) }
func (b *builder) not(x ir.Value) ir.Value    { return b.xor(x, b.like(x, -1)) }
func (b *builder) neg(x ir.Value) ir.Value    { return b.sub(b.like(x, 0), x) }

func (b *builder) shift(op ir.Opcode, x ir.Value, n int) ir.Value {
	if n == 0 {
		return x
	}
	return b.binary(op, x, b.like(x, int64(n)))
}

func (b *builder) shl(x ir.Value, n int) ir.Value  { return b.shift(ir.OpShl, x, n) }
func (b *builder) lshr(x ir.Value, n int) ir.Value { return b.shift(ir.OpLShr, x, n) }
func (b *builder) ashr(x ir.Value, n int) ir.Value { return b.shift(ir.OpAShr, x, n) }

// sign returns -1 for a negative number, and otherwise 0.
func (b *builder) sign(x ir.Value) ir.Value { return b.ashr(x, b.width(b.typeOf(x))-1) }

// compare is icmp or fcmp, as the predicate says.
func (b *builder) compare(pred ir.Predicate, x, y ir.Value) ir.Value {
	op := ir.OpICmp
	if pred < ir.EQ {
		op = ir.OpFCmp
	}
	return b.emit(ir.Info{Op: op, Pred: pred, Type: b.m.WithScalar(b.typeOf(x), ir.I1)}, x, y)
}

// is compares an integer with a number.
func (b *builder) is(x ir.Value, pred ir.Predicate, n int64) ir.Value {
	return b.compare(pred, x, b.like(x, n))
}

func (b *builder) choose(condition, x, y ir.Value) ir.Value {
	if n, ok := b.m.IntValue(condition); x == y || ok && n != 0 {
		return x
	} else if ok {
		return y
	}
	return b.emit(ir.Info{Op: ir.OpSelect, Type: b.typeOf(x)}, condition, x, y)
}

func (b *builder) cast(op ir.Opcode, x ir.Value, to ir.Type) ir.Value {
	if b.typeOf(x) == to {
		return x
	}
	return b.emit(ir.Info{Op: op, Type: to}, x)
}

func (b *builder) bitcast(x ir.Value, to ir.Type) ir.Value { return b.cast(ir.OpBitCast, x, to) }

// bitsOf returns the encoding of floating point as integers.
func (b *builder) bitsOf(x ir.Value) ir.Value {
	t := b.typeOf(x)
	return b.bitcast(x, b.intLike(t, b.width(t)))
}

// resize truncates or extends integers.
func (b *builder) resize(x ir.Value, to ir.Type, signed bool) ir.Value {
	from := b.typeOf(x)
	if n, ok := b.m.IntValue(x); ok && (signed || n >= 0 || b.width(to) <= b.width(from)) {
		return b.m.Int(to, n)
	} else if ok && b.width(from) < 64 {
		return b.m.Int(to, n&(1<<b.width(from)-1))
	}
	switch {
	case b.width(to) < b.width(from):
		return b.cast(ir.OpTrunc, x, to)
	case signed:
		return b.cast(ir.OpSExt, x, to)
	}
	return b.cast(ir.OpZExt, x, to)
}

// zext also truncates, where the type is narrower.
func (b *builder) zext(x ir.Value, to ir.Type) ir.Value { return b.resize(x, to, false) }
func (b *builder) sext(x ir.Value, to ir.Type) ir.Value { return b.resize(x, to, true) }

func (b *builder) convertFloat(x ir.Value, to ir.Type) ir.Value {
	if b.width(to) < b.width(b.typeOf(x)) {
		return b.cast(ir.OpFPTrunc, x, to)
	}
	return b.cast(ir.OpFPExt, x, to)
}

func (b *builder) index(n int) ir.Value { return b.m.Int(ir.I32, int64(n)) }

func (b *builder) extract(vector ir.Value, n int) ir.Value {
	if vector.IsConst() {
		return constMember(b.m, vector, n)
	}
	// Look through a few insertions, so that one scalarised operation feeds the next directly.
	for range 16 {
		i := vector.Inst()
		if b.f.Op(i) != ir.OpInsertElement {
			break
		}
		operands := b.f.Operands(i)
		if index, _ := b.m.UintValue(operands[2]); int(index) == n {
			return operands[1]
		}
		vector = operands[0]
	}
	return b.emit(ir.Info{Op: ir.OpExtractElement, Type: b.m.Elem(b.typeOf(vector))}, vector, b.index(n))
}

func (b *builder) put(vector, element ir.Value, n int) ir.Value {
	return b.emit(ir.Info{Op: ir.OpInsertElement, Type: b.typeOf(vector)}, vector, element, b.index(n))
}

// shuffle picks count lanes from two vectors; a negative index gives poison.
func (b *builder) shuffle(x, y ir.Value, count int, index func(lane int) int) ir.Value {
	indices := make([]int, count)
	for n := range indices {
		indices[n] = index(n)
	}
	return shuffleVectors(b, x, y, indices)
}

func (b *builder) offset(pointer ir.Value, bytes int64) ir.Value {
	return b.advance(pointer, b.m.Int(b.intPtr, bytes))
}

func (b *builder) advance(pointer, bytes ir.Value) ir.Value {
	if b.m.IsZero(bytes) {
		return pointer
	}
	return b.emit(ir.Info{Op: ir.OpGetElementPtr, Type: b.typeOf(pointer), Elem: ir.I8}, pointer, bytes)
}

// load reads memory that need not be aligned.
func (b *builder) load(t ir.Type, pointer ir.Value) ir.Value {
	return b.emit(ir.Info{Op: ir.OpLoad, Type: t, Align: ir.AlignOf(1)}, pointer)
}

func (b *builder) store(v, pointer ir.Value) {
	b.emit(ir.Info{Op: ir.OpStore, Type: ir.Void, Align: ir.AlignOf(1)}, v, pointer)
}
