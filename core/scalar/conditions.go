package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// negated returns the condition that v is the negation of, or 0.
func (b *body) negated(v ir.Value) ir.Value {
	if b.op(v) == ir.OpXor && b.f.TypeOf(v) == ir.I1 {
		if n, _ := b.m.IntValue(b.operand(v, 1)); n == -1 {
			return b.operand(v, 0)
		}
	}
	return 0
}

// implied returns the answer of a comparison, given that of another of the same operands, or 0.
func (b *body) implied(known ir.Predicate, holds bool, asked ir.Predicate) ir.Value {
	if !holds {
		known = fold.Inverse(known)
	}
	if result := fold.Implies(known, asked); result || fold.Implies(known, fold.Inverse(asked)) {
		return b.m.Bool(result)
	}
	return 0
}

// evaluate returns the constant that a value computes to in a few steps, or 0. For each value on the way,
// ask returns the constant if it knows one, and otherwise whether to look at the operands.
func (b *body) evaluate(v ir.Value, steps int, ask func(ir.Value) (known ir.Value, goOn bool)) ir.Value {
	if v.IsConst() {
		return v
	}
	if known, goOn := ask(v); known != 0 || !goOn {
		return known
	}
	op := b.op(v)
	if steps == 0 || !op.IsBinary() && !op.IsCast() && op != ir.OpICmp && op != ir.OpFCmp {
		return 0
	}
	var storage [2]ir.Value
	operands := append(storage[:0], b.f.Operands(v.Inst())...)
	for n, operand := range operands {
		if operands[n] = b.evaluate(operand, steps/2, ask); operands[n] == 0 {
			return 0
		}
	}
	return fold.InstWith(b.f, v.Inst(), slices.Clone(operands))
}
