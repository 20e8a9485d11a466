package scalar

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// constantStep returns the bytes that a getelementptr or a bitcast adds to a scalar pointer, if that is a constant.
func (b *body) constantStep(i ir.Inst) (int64, bool) {
	info, operands := b.f.Info(i), b.f.Operands(i)
	switch {
	case info.Op == ir.OpBitCast:
		return 0, b.f.TypeOf(operands[0]) == info.Type
	case info.Op != ir.OpGetElementPtr || !operands[len(operands)-1].IsConst() || b.isVector(info.Type):
		return 0, false
	case info.Elem == ir.I8 && len(operands) == 2:
		step, ok := b.m.IntValue(operands[1])
		return step, ok && -maxOffset < step && step < maxOffset
	case b.sizeOf(info.Elem).stride < 0:
		return 0, false
	}
	step, ok := b.m.Layout().IndexOffset(info.Elem, operands[1:])
	return step, ok && -maxOffset < step && step < maxOffset
}

// maxSteps bounds a walk back through address arithmetic.
const maxSteps = 16

// splitOffset returns the pointer that another is a constant number of bytes from.
func (b *body) splitOffset(pointer ir.Value) (base ir.Value, offset int64) {
	for range maxSteps {
		if pointer.IsConst() {
			if base, more := fold.Address(b.m, pointer); -maxOffset < more && more < maxOffset {
				return base, offset + more
			}
			break
		}
		step, ok := b.constantStep(pointer.Inst())
		if !ok || offset+step <= -maxOffset || offset+step >= maxOffset {
			break
		}
		pointer, offset = b.operand(pointer, 0), offset+step
	}
	return pointer, offset
}

// isStep reports whether a value is a pointer that a getelementptr or a bitcast makes from another.
func (b *body) isStep(v ir.Value) bool {
	op := b.op(v)
	return op == ir.OpGetElementPtr || op == ir.OpBitCast && b.f.TypeOf(b.operand(v, 0)) == b.f.TypeOf(v)
}

// objectOf returns what a pointer is based on. If the way there is too long, the result is still a step.
func (b *body) objectOf(pointer ir.Value) ir.Value {
	for n := 0; n < maxSteps && b.isStep(pointer); n++ {
		pointer = b.operand(pointer, 0)
	}
	if pointer.IsConst() {
		pointer, _ = fold.Address(b.m, pointer)
	}
	return pointer
}

// alignAt returns the alignment of an address that is some bytes from an aligned one.
func alignAt(align ir.Align, offset int64) ir.Align {
	if offset == 0 {
		return align
	}
	return min(align, ir.AlignOf(uint64(offset)))
}
