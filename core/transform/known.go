package transform

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// ConstantResult returns the constant that an instruction's operands decide, or 0.
func ConstantResult(f *ir.Function, i ir.Inst) ir.Value {
	if v := knownValue(f, i); v.IsConst() {
		return v
	}
	return 0
}

// KnownTarget returns the block that a conditional branch or a switch is sure to go to, or 0.
func KnownTarget(f *ir.Function, i ir.Inst) ir.Block {
	if target := onlyTarget(f, i); target != 0 {
		return f.Operand(i, target).Block()
	}
	return 0
}

// FoldConstantBranches turns each branch or switch on a constant into a jump. Blocks that become unreachable stay.
func FoldConstantBranches(f *ir.Function) {
	s := Simplifier{f: f}
	for b := range f.Blocks() {
		if target := onlyTarget(f, f.Last(b)); target != 0 && f.Operand(f.Last(b), 0).IsConst() {
			s.foldBranch(f.Last(b), target)
		}
	}
}

// PropagateConstant makes the uses of an instruction use a constant, and folds the results and
// branches that this decides. The instruction stays, and so do blocks that become unreachable.
func PropagateConstant(f *ir.Function, i ir.Inst, constant ir.Value) {
	s := Simplifier{f: f}
	replace := func(i ir.Inst, constant ir.Value) {
		for use := range f.Uses(i.Value()) {
			s.work = append(s.work, use.User)
		}
		f.ReplaceAllUses(i.Value(), constant)
	}
	for replace(i, constant); len(s.work) > 0; {
		user := grow.Pop(&s.work)
		if v := ConstantResult(f, user); v != 0 {
			replace(user, v)
		} else if target := onlyTarget(f, user); target != 0 {
			s.foldBranch(user, target)
		}
	}
}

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

// TargetOn returns where a conditional branch or a switch goes if its condition is v, or 0 if v is no integer constant.
func TargetOn(f *ir.Function, branch ir.Inst, v ir.Value) ir.Block {
	if target := operandTakenOn(f, branch, v); target != 0 {
		return f.Operand(branch, target).Block()
	}
	return 0
}

func operandTakenOn(f *ir.Function, branch ir.Inst, v ir.Value) int {
	op, operands := f.Op(branch), f.Operands(branch)
	switch {
	case op != ir.OpBr && op != ir.OpSwitch || f.Module.ConstKind(v) != ir.ConstInt:
		return 0
	case op == ir.OpBr && f.Module.IsZero(v):
		return 2
	case op == ir.OpSwitch:
		for n := 2; n < len(operands); n += 2 {
			if operands[n] == v {
				return n + 1
			}
		}
	}
	return 1
}

// onlyTarget returns the operand of a conditional branch or a switch that control is known to follow, or 0.
func onlyTarget(f *ir.Function, i ir.Inst) int {
	operands := f.Operands(i)
	if f.Op(i) != ir.OpSwitch && (f.Op(i) != ir.OpBr || len(operands) != 3) {
		return 0
	}
	if target := operandTakenOn(f, i, operands[0]); target != 0 {
		return target
	}
	for _, v := range operands[2:] {
		if v.Block() != 0 && v != operands[1] {
			return 0
		}
	}
	return 1
}
