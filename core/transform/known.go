package transform

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// ConstantResult returns the constant that an instruction's operands decide, or 0.
func ConstantResult(f *ir.Function, i ir.Inst) ir.Value {
	if v := fold(f, i); v.IsConst() {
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

// PropagateConstant makes the uses of an instruction use a constant, and folds the results and
// branches that this decides. The instruction stays, and so do blocks that become unreachable.
func PropagateConstant(f *ir.Function, i ir.Inst, constant ir.Value) {
	s := simplifier{f: f}
	replace := func(i ir.Inst, constant ir.Value) {
		for use := range f.Uses(i.Value()) {
			s.work = append(s.work, use.User)
		}
		f.ReplaceAllUses(i.Value(), constant)
	}
	for replace(i, constant); len(s.work) > 0; {
		user := pop(&s.work)
		if v := ConstantResult(f, user); v != 0 {
			replace(user, v)
		} else if target := onlyTarget(f, user); target != 0 {
			s.foldBranch(user, target)
		}
	}
}

// Reachable returns the blocks that control can reach from some, those included, in the order found.
// It does not go on from a block that stop accepts; stop may be nil.
func Reachable(f *ir.Function, stop func(ir.Block) bool, from ...ir.Block) []ir.Block {
	seen := make(map[ir.Block]bool, len(from))
	found := slices.DeleteFunc(slices.Clone(from), func(b ir.Block) bool {
		repeated := seen[b]
		seen[b] = true
		return repeated
	})
	for n := 0; n < len(found); n++ {
		if stop != nil && stop(found[n]) {
			continue
		}
		for next := range f.Successors(found[n]) {
			if !seen[next] {
				seen[next], found = true, append(found, next)
			}
		}
	}
	return found
}
