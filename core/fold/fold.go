// Package fold says what an operation gives on constants: integers of any width, every IEEE
// floating-point format, casts, comparisons, vectors, aggregates and the pure intrinsics.
// It is the one definition of arithmetic, which the optimiser and the test interpreter share.
//
// Each call returns a constant, or 0 if it cannot tell, as for the sum of two addresses.
// A broken promise such as nsw gives poison. So does an operation whose behaviour is undefined,
// which [Traps] tells apart. Where an undef operand must be given a value, it is taken as zero.
//
// Results are computed exactly with math/big and then wrapped or rounded, so they do not depend on the host.
package fold

import "github.com/tenon/tenon/core/ir"

// Inst returns the constant that an instruction gives if its operands are all constants, or 0.
func Inst(f *ir.Function, i ir.Inst) ir.Value { return InstWith(f, i, f.Operands(i)) }

// InstWith is Inst with other operands in place of the instruction's own.
func InstWith(f *ir.Function, i ir.Inst, operands []ir.Value) ir.Value {
	m, info := f.Module, f.Info(i)
	if len(operands) == 0 || info.Type == ir.Void {
		return 0
	}
	for _, v := range operands {
		if !v.IsConst() {
			return 0
		}
	}
	if m.Scalar(m.ConstType(operands[len(operands)-1])).IsFloat() || m.Scalar(info.Type).IsFloat() {
		if !HasDefaultFloats(f) {
			return 0
		}
	}
	switch info.Op {
	case ir.OpCall:
		if info.Bundles != 0 {
			return 0
		}
		return Intrinsic(m, f.CalledIntrinsic(i), info.Type, operands[1:])
	case ir.OpLoad:
		if info.Flags&ir.Volatile != 0 || info.Ordering > ir.Unordered {
			return 0
		}
		return LoadConstant(m, info.Type, operands[0])
	}
	return Op(m, info, operands...)
}

// HasDefaultFloats reports whether a function rounds to nearest, keeps subnormal numbers and ignores floating-point exceptions.
func HasDefaultFloats(f *ir.Function) bool {
	m := f.Module
	attrs := m.FunctionAttrs(f.Attrs)
	for _, key := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
		if mode, ok := m.StringAttr(attrs, key); ok && mode != "ieee" && mode != "ieee,ieee" {
			return false
		}
	}
	return !m.HasAttr(attrs, ir.AttrStrictFP) && m.Attr(attrs, ir.AttrDenormalFPEnv).Int == 0
}

// Op returns what an operation that touches no memory gives on constants, or 0.
func Op(m *ir.Module, info *ir.Info, operands ...ir.Value) ir.Value {
	switch op := info.Op; {
	case op == ir.OpBitCast:
		return Reinterpret(m, operands[0], info.Type)
	case op == ir.OpGetElementPtr:
		return elementPointer(m, info, operands)
	case op == ir.OpFreeze:
		return freeze(m, operands[0])
	case op == ir.OpSelect && m.ConstType(operands[0]) == ir.I1:
		return choose(m, operands)
	case op >= ir.OpExtractElement && op <= ir.OpInsertValue:
		return rearrange(m, info, operands)
	case op.IsBinary() && Traps(m, op, operands[0], operands[1]):
		return m.Poison(info.Type)
	case op == ir.OpFNeg || op.IsBinary() || op.IsCast() || op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpSelect:
		return eachLane(m, info.Type, operands, func(t ir.Type, lane []ir.Value) ir.Value { return scalarOp(m, info, t, lane) })
	}
	return 0
}

// Binary is Op for arithmetic or logic with no flags.
func Binary(m *ir.Module, op ir.Opcode, left, right ir.Value) ir.Value {
	return Op(m, &ir.Info{Op: op, Type: m.ConstType(left)}, left, right)
}

// Cast is Op for a conversion with no flags.
func Cast(m *ir.Module, op ir.Opcode, v ir.Value, to ir.Type) ir.Value {
	return Op(m, &ir.Info{Op: op, Type: to}, v)
}

// Compare is Op for an icmp or an fcmp, as the predicate says.
func Compare(m *ir.Module, pred ir.Predicate, left, right ir.Value) ir.Value {
	info := ir.Info{Op: ir.OpICmp, Pred: pred, Type: m.WithScalar(m.ConstType(left), ir.I1)}
	if pred < ir.EQ {
		info.Op = ir.OpFCmp
	}
	return Op(m, &info, left, right)
}

func scalarOp(m *ir.Module, info *ir.Info, t ir.Type, operands []ir.Value) ir.Value {
	if info.Op == ir.OpSelect {
		return choose(m, operands)
	}
	if anyPoison(m, operands) {
		return m.Poison(t)
	}
	var result ir.Value
	switch op, from := info.Op, m.ConstType(operands[0]); {
	case op.IsCast():
		result = convert(m, info, operands[0], t)
	case op == ir.OpFCmp:
		result = compareFloats(m, info.Pred, operands[0], operands[1])
	case op == ir.OpICmp && m.IsPointer(from):
		return comparePointers(m, info.Pred, operands[0], operands[1])
	case op == ir.OpICmp:
		return compareInts(m, info, operands[0], operands[1])
	case op.IsFloatArithmetic():
		result = floatArithmetic(m, op, operands)
	default:
		return intArithmetic(m, op, info.Flags, operands[0], operands[1])
	}
	if result != 0 && (breaksFastMath(m, info.Flags, operands...) || breaksFastMath(m, info.Flags, result)) {
		return m.Poison(t)
	}
	return result
}

func anyPoison(m *ir.Module, values []ir.Value) bool {
	for _, v := range values {
		if m.ConstKind(v) == ir.ConstPoison {
			return true
		}
	}
	return false
}

// choose is a select on a scalar condition.
func choose(m *ir.Module, operands []ir.Value) ir.Value {
	if m.ConstKind(operands[0]) == ir.ConstPoison {
		return m.Poison(m.ConstType(operands[1]))
	}
	condition, ok := intOf(m, operands[0])
	switch {
	case !ok:
		return 0
	case condition.Sign() != 0:
		return operands[1]
	}
	return operands[2]
}

func freeze(m *ir.Module, v ir.Value) ir.Value {
	switch t := m.ConstType(v); m.ConstKind(v) {
	case ir.ConstUndef, ir.ConstPoison:
		if m.Kind(t) == ir.KindTarget || m.Kind(t) == ir.KindSimple {
			return 0
		}
		return m.Zero(t)
	case ir.ConstInt, ir.ConstFloat, ir.ConstZero, ir.ConstBytes, ir.ConstGlobal:
		return v
	case ir.ConstAggregate, ir.ConstSplat:
		return build(m, t, func(n uint64) ir.Value { return freeze(m, Member(m, v, n)) })
	}
	return 0
}
