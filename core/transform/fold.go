package transform

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// knownValue returns the value that an instruction is known to have from its constant operands, or 0.
func knownValue(f *ir.Function, i ir.Inst) ir.Value {
	switch operands := f.Operands(i); f.Op(i) {
	case ir.OpPhi:
		return SingleValue(f, i)
	case ir.OpSelect:
		if condition, ok := f.Module.UintValue(operands[0]); ok {
			return operands[2-condition]
		}
	}
	return fold.Inst(f, i)
}

// SingleValue returns the one value, other than itself, that a phi takes, or 0 if it takes several.
func SingleValue(f *ir.Function, phi ir.Inst) ir.Value {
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
