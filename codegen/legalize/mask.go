package legalize

import "github.com/tenon/tenon/core/ir"

// maskAs returns the lanes of a vector of i1 as integers of type t that are 0 or -1.
func maskAs(b *builder, v ir.Value, t ir.Type) ir.Value {
	if v.IsConst() {
		return constLanes(b.m, v, t, 0)
	}
	return b.sext(b.members(v)[0], t)
}

// sameWidth returns the lanes of two masks at the width that one of them has already.
func sameWidth(b *builder, x, y ir.Value) (left, right ir.Value) {
	t := b.typeOf(b.members(x)[0])
	if x.IsConst() {
		t = b.typeOf(b.members(y)[0])
	}
	return maskAs(b, x, t), maskAs(b, y, t)
}

// expandMask does an operation that takes or gives a mask, or returns 0 if that is best done lane by lane.
func expandMask(b *builder, o operation) ir.Value {
	x := o.args[0]
	from := b.typeOf(x)
	switch o.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		left, right := sameWidth(b, x, o.args[1])
		return b.join(o.Type, b.binary(o.Op, left, right))
	case ir.OpSExt, ir.OpZExt:
		if b.inRegisters(o.Type) && o.Op == ir.OpSExt {
			return maskAs(b, x, o.Type)
		} else if b.inRegisters(o.Type) {
			return b.neg(maskAs(b, x, o.Type))
		}
	case ir.OpTrunc:
		return b.is(b.and(x, b.like(x, 1)), ir.NE, 0)
	case ir.OpICmp, ir.OpFCmp:
		if !b.inRegisters(from) {
			return 0
		}
		chunk := b.chunkType(from)
		in := ir.Info{Op: o.Op, Pred: o.Pred, Type: b.m.WithScalar(chunk, ir.I1)}
		if !b.rules.Has(Operation{Op: o.Op, Pred: o.Pred, Type: in.Type, From: chunk}) {
			return 0
		}
		return b.join(o.Type, b.build(b.intLike(from, b.width(from)), func(n int, t ir.Type) ir.Value {
			return b.insert(ir.Info{Op: ir.OpSExt, Type: t}, b.insert(in, chunksAt(b, o.args, n)...))
		}))
	}
	return 0
}

// selectLanes does a select whose condition is a vector, or returns 0 if that is best done lane by lane.
func selectLanes(b *builder, condition, x, y ir.Value) ir.Value {
	t := b.typeOf(x)
	if b.formOf(t) == mask {
		left, right := sameWidth(b, x, y)
		return b.join(t, b.choose(condition, left, right))
	}
	if !b.inRegisters(t) {
		return 0
	}
	conditions := b.members(maskAs(b, condition, b.intLike(t, b.width(t))))
	left, right := b.members(x), b.members(y)
	return b.build(t, func(n int, chunk ir.Type) ir.Value {
		return b.insert(ir.Info{Op: ir.OpSelect, Type: chunk}, asCondition(b, conditions[n]), left[n], right[n])
	})
}

func asCondition(b *builder, chunk ir.Value) ir.Value {
	return b.insert(ir.Info{Op: ir.OpTrunc, Type: b.m.WithScalar(b.typeOf(chunk), ir.I1)}, chunk)
}

// maskBits returns an integer with a bit for each lane of a mask.
func maskBits(b *builder, v ir.Value) ir.Value {
	all := b.members(b.members(v)[0])
	each := int(b.m.Len(b.typeOf(all[0])))
	return pack(b, b.m.IntType(int(b.m.Len(b.typeOf(v)))), each, func(n int) ir.Value {
		some := b.insert(ir.Info{Op: ir.OpBitCast, Type: b.m.IntType(each)}, asCondition(b, all[n]))
		return b.insert(ir.Info{Op: ir.OpZExt, Type: ir.I32}, some)
	})
}
