package aarch64

import (
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// Folds says that additions, logical instructions, comparisons and addresses shift or extend an operand, and lists the other pairs that are one instruction.
func (e *emitter) Folds(user, i ir.Inst) bool {
	f := e.F
	in, use := f.Info(i), f.Info(user)
	switch in.Op {
	case ir.OpLoad:
		return use.Op == ir.OpSExt || use.Op == ir.OpBitCast || use.Op == ir.OpInsertElement || use.Op == ir.OpICmp && use.Pred >= ir.SGT && in.Type < ir.I32
	case ir.OpExtractElement:
		return use.Op == ir.OpStore || use.Op == ir.OpInsertElement
	case ir.OpInsertElement:
		return use.Op == ir.OpShuffleVector && e.M.IsUndefined(f.Operand(i, 0))
	case ir.OpFNeg:
		return f.CalledIntrinsic(user) == ir.IntrFmuladd
	}
	if !isInteger(in.Type) || use.Type > ir.Ptr {
		return false
	}
	adds := use.Op == ir.OpAdd || use.Op == ir.OpSub
	logical := use.Op >= ir.OpAnd && use.Op <= ir.OpXor
	// An immediate takes the place of the operand that could be shifted, and only the right one is subtracted.
	flexible := (adds || logical || use.Op == ir.OpICmp) && !f.Operand(user, 1).IsConst() && (use.Op != ir.OpSub || f.Operand(user, 0) != i.Value())
	switch in.Op {
	case ir.OpZExt, ir.OpSExt:
		return flexible && !logical || use.Op == ir.OpGetElementPtr || use.Op == ir.OpMul || use.Op == ir.OpShl
	case ir.OpMul:
		return flexible && adds || use.Op == ir.OpGetElementPtr && f.Operand(i, 1).IsConst()
	case ir.OpSelect:
		return in.Type == ir.I1 && e.isCondition(user, i)
	}
	if !in.Op.IsBinary() {
		return false
	}
	if in.Type == ir.I1 && in.Op >= ir.OpAnd && e.isCondition(user, i) {
		return true
	}
	n, constant := e.Int(f.Operand(i, 1))
	switch in.Op {
	case ir.OpShl:
		return constant && (flexible || use.Op == ir.OpGetElementPtr || use.Op == ir.OpAShr)
	case ir.OpLShr, ir.OpAShr:
		return constant && (flexible || use.Op == ir.OpAnd)
	case ir.OpAnd:
		shifts := use.Op >= ir.OpShl && use.Op <= ir.OpAShr
		return use.Op == ir.OpICmp && use.Pred <= ir.NE && e.M.IsZero(f.Operand(user, 1)) ||
			constant && n&(n+1) == 0 && (shifts || flexible && !logical || use.Op == ir.OpGetElementPtr || use.Op == ir.OpMul)
	case ir.OpXor:
		return n == -1 && (flexible && logical || use.Op == ir.OpSelect)
	case ir.OpAdd:
		return n == 1 && use.Op == ir.OpSelect
	case ir.OpSub:
		return use.Op == ir.OpSelect && e.M.IsZero(f.Operand(i, 0))
	}
	return false
}

// isCondition reports whether an i1 is only tested by its user, or is one side of an and or an or that is only tested in turn.
func (e *emitter) isCondition(user, i ir.Inst) bool {
	if _, _, _, ok := e.ShortCircuit(user.Value()); ok {
		return true
	}
	return (e.F.Op(user) == ir.OpBr || e.F.Op(user) == ir.OpSelect) && e.F.Operand(user, 0) == i.Value()
}

func (*emitter) Indexes(scale int64, bytes int, displaced bool) bool {
	return !displaced && (scale == 1 || scale == int64(bytes))
}

func (*emitter) Clobbers(ir.Inst) uint64 { return 0 }

// deferred returns the instruction that a value is, if that is deferred, has the opcode, and has not been truncated or extended since.
func (e *emitter) deferred(v ir.Value, op ir.Opcode) ir.Inst {
	if i := e.DeferredAs(v, op); i != 0 && e.Bits(e.F.Info(i).Type) == e.Width(v) {
		return i
	}
	return 0
}

// byConstant takes apart a deferred operation whose right operand is a constant. The count of a shift is less than the width.
func (e *emitter) byConstant(v ir.Value, op ir.Opcode) (left ir.Value, n uint64, ok bool) {
	i := e.deferred(v, op)
	if i == 0 {
		return 0, 0, false
	}
	n, ok = e.Uint(e.F.Operand(i, 1))
	return e.F.Operand(i, 0), n, ok && (op < ir.OpShl || op > ir.OpAShr || n < uint64(e.Width(v)))
}

// fieldIn takes apart a deferred extension, or a deferred and that keeps low bits.
func (e *emitter) fieldIn(v ir.Value) (inner ir.Value, width int, signed, ok bool) {
	if i := e.deferred(v, ir.OpZExt) | e.deferred(v, ir.OpSExt); i != 0 {
		inner = e.F.Operand(i, 0)
		return inner, e.Width(inner), e.F.Op(i) == ir.OpSExt, true
	}
	// An and is the same at any width that it has been extended to.
	if i := e.DeferredAs(v, ir.OpAnd); i != 0 {
		if n, ok := e.Uint(e.F.Operand(i, 1)); ok && n != 0 && n&(n+1) == 0 && bits.Len64(n) < e.Width(v) {
			return e.F.Operand(i, 0), bits.Len64(n), false, true
		}
	}
	return 0, 0, false, false
}

// extensionIn is fieldIn for the widths that an operand can be extended from.
func (e *emitter) extensionIn(v ir.Value) (inner ir.Value, how extension, ok bool) {
	inner, width, signed, ok := e.fieldIn(v)
	return inner, extensionOf(width, signed), ok && (width == 8 || width == 16 || width == 32)
}

// useOrZero is Use for an operand in which register 31 is zero.
func (e *emitter) useOrZero(v ir.Value) reg {
	if e.M.IsZero(v) {
		return zr
	}
	return e.Use(v)
}

// useNumber is Use for a number that is not an operand.
func (e *emitter) useNumber(n int64) reg {
	if e.InLoop() {
		return e.Use(e.M.Int(ir.I64, n))
	}
	r := e.Temp(schedule.General)
	e.Integer(r, n)
	return r
}

var shiftKinds = [...]opcode{lsl, lsr, asr}

// shiftIn takes apart a deferred shift that an operand can do.
func (e *emitter) shiftIn(v ir.Value) (inner ir.Value, how opcode, count int, ok bool) {
	for op := ir.OpShl; op <= ir.OpAShr; op++ {
		if inner, n, ok := e.byConstant(v, op); ok && (op == ir.OpShl || e.IsExtended(inner, 32, op == ir.OpAShr)) {
			return inner, shiftKinds[op-ir.OpShl], int(n), true
		}
	}
	return 0, 0, 0, false
}

// isFlexible reports whether a value is best made the right operand, which can do some of its work.
func (e *emitter) isFlexible(v ir.Value, logical bool) bool {
	if _, id := e.Resolve(v); id == 0 || e.Values[id].Kind != schedule.Deferred {
		return false
	}
	if _, _, _, ok := e.shiftIn(v); ok {
		return true
	}
	if logical {
		return e.notIn(v) != 0
	}
	_, _, ok := e.extensionIn(v)
	return ok
}

// notIn returns the value that a deferred xor inverts, or 0.
func (e *emitter) notIn(v ir.Value) ir.Value {
	if i := e.deferred(v, ir.OpXor); i != 0 {
		if n, _ := e.Int(e.F.Operand(i, 1)); n == -1 {
			return e.F.Operand(i, 0)
		}
	}
	return 0
}

// shiftedOperand fetches a right operand that may be shifted.
func (e *emitter) shiftedOperand(v ir.Value) operand {
	if inner, how, count, ok := e.shiftIn(v); ok {
		return shifted(e.Use(inner), how, count)
	}
	return plain(e.useOrZero(v))
}

// addendOf fetches the right operand of an addition, a subtraction or a comparison. The left one must not be zr.
func (e *emitter) addendOf(v ir.Value) operand {
	if n, ok := e.Int(v); ok {
		if o, ok := addend(n); ok {
			return o
		}
	}
	field, count := v, 0
	if inner, n, ok := e.byConstant(v, ir.OpShl); ok && n <= 4 {
		field, count = inner, int(n)
	}
	if inner, how, ok := e.extensionIn(field); ok {
		return how.of(e.Use(inner), count)
	}
	return e.shiftedOperand(v)
}

// maskOf fetches the right operand of a logical instruction. A constant has zeros above its width.
func (e *emitter) maskOf(v ir.Value, size opcode) operand {
	if n, ok := e.Uint(v); ok {
		if o, ok := bitmask(n, size); ok {
			return o
		}
	}
	if inner := e.notIn(v); inner != 0 && e.F.TypeOf(v) != ir.I1 {
		o := e.shiftedOperand(inner)
		o.form |= inverted
		return o
	}
	return e.shiftedOperand(v)
}
