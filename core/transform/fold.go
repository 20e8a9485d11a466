package transform

import "github.com/tenon/tenon/core/ir"

// fold returns the value that an instruction is known to have, or 0. It knows the few things
// that stand between a constant and a branch.
func fold(f *ir.Function, i ir.Inst) ir.Value {
	m, info, operands := f.Module, f.Info(i), f.Operands(i)
	switch info.Op {
	case ir.OpPhi:
		return singleValue(f, i)
	case ir.OpSelect:
		if condition, ok := m.UintValue(operands[0]); ok {
			return operands[2-condition]
		}
	case ir.OpTrunc, ir.OpSExt:
		if n, ok := m.IntValue(operands[0]); ok {
			return m.Int(info.Type, n)
		}
	case ir.OpZExt:
		if n, ok := m.UintValue(operands[0]); ok {
			return m.WideInt(info.Type, []uint64{n, 0})
		}
	case ir.OpFreeze:
		if m.ConstKind(operands[0]) == ir.ConstInt {
			return operands[0]
		}
	case ir.OpICmp, ir.OpAnd, ir.OpOr, ir.OpXor:
		if left, right, ok := integers(m, operands[0], operands[1]); ok && info.Type <= ir.I64 {
			return foldIntegers(m, info, left, right)
		}
	}
	return 0
}

// integers reads two integer constants, or two null pointers, as signed numbers.
func integers(m *ir.Module, a, b ir.Value) (left, right int64, ok bool) {
	if a == b && m.ConstKind(a) == ir.ConstZero {
		return 0, 0, m.IsPointer(m.ConstType(a))
	}
	if left, ok = m.IntValue(a); ok {
		right, ok = m.IntValue(b)
	}
	return left, right, ok
}

func foldIntegers(m *ir.Module, info *ir.Info, left, right int64) ir.Value {
	switch info.Op {
	case ir.OpAnd:
		return m.Int(info.Type, left&right)
	case ir.OpOr:
		return m.Int(info.Type, left|right)
	case ir.OpXor:
		return m.Int(info.Type, left^right)
	}
	// Sign extension keeps the unsigned order too.
	less := left < right
	if info.Pred < ir.SGT {
		less = uint64(left) < uint64(right)
	}
	switch info.Pred {
	case ir.EQ:
		return m.Bool(left == right)
	case ir.NE:
		return m.Bool(left != right)
	case ir.ULT, ir.SLT:
		return m.Bool(less)
	case ir.ULE, ir.SLE:
		return m.Bool(less || left == right)
	case ir.UGT, ir.SGT:
		return m.Bool(!less && left != right)
	}
	return m.Bool(!less)
}

// singleValue returns the one value, other than itself, that a phi takes, or 0 if it takes several.
func singleValue(f *ir.Function, phi ir.Inst) ir.Value {
	var only ir.Value
	for v := range f.Incoming(phi) {
		if v == phi.Value() || v == only {
			continue
		}
		if only != 0 {
			return 0
		}
		only = v
	}
	if only == 0 {
		return f.Module.Poison(f.Info(phi).Type)
	}
	return only
}

// onlyTarget returns the operand of a conditional branch or a switch that control is known to follow, or 0.
func onlyTarget(f *ir.Function, i ir.Inst) int {
	m, operands := f.Module, f.Operands(i)
	switch {
	case f.Op(i) == ir.OpBr && len(operands) == 3:
		if condition, ok := m.UintValue(operands[0]); ok {
			return 2 - int(condition)
		}
		if operands[1] == operands[2] {
			return 1
		}
	case f.Op(i) == ir.OpSwitch:
		known := m.ConstKind(operands[0]) == ir.ConstInt
		for n := 2; n < len(operands); n += 2 {
			if known && operands[n] == operands[0] {
				return n + 1
			}
			if !known && operands[n+1] != operands[1] {
				return 0
			}
		}
		return 1
	}
	return 0
}
