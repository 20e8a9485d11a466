package transform

import (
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
