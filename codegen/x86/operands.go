package x86

import (
	"encoding/binary"
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/linker/graph"
)

// exact returns the size of an integer or a pointer in memory.
func exact(t ir.Type) size {
	switch t {
	case ir.I1, ir.I8:
		return 1
	case ir.I16:
		return 2
	case ir.I32:
		return 4
	}
	return 8
}

// whole returns the size that arithmetic on a type is done in.
func whole(t ir.Type) size { return max(4, exact(t)) }

// Folds says that most instructions take a load, and that lea, test and the shifts take a little arithmetic.
func (e *emitter) Folds(user, i ir.Inst) bool {
	f := e.F
	in, use := f.Info(i), f.Info(user)
	switch in.Op {
	case ir.OpLoad:
		return use.Op.IsBinary() || use.Op == ir.OpICmp || use.Op == ir.OpFCmp || use.Op == ir.OpInsertElement ||
			use.Op == ir.OpBitCast || use.Op >= ir.OpSExt && use.Op <= ir.OpFPExt || use.Op == ir.OpStore && in.Type == ir.X86FP80
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl:
		if in.Type > ir.I64 {
			return false
		}
	default:
		return false
	}
	n, constant := e.Int(f.Operand(i, 1))
	switch use.Op {
	case ir.OpStore:
		load := f.Operand(i, 0).Inst()
		return in.Op != ir.OpShl && f.Operand(user, 0) == i.Value() && f.Op(load) == ir.OpLoad && f.Operand(load, 0) == f.Operand(user, 1)
	case ir.OpICmp:
		return in.Op == ir.OpAnd && f.Operand(user, 0) == i.Value() && (use.Pred == ir.EQ || use.Pred == ir.NE) && e.M.IsZero(f.Operand(user, 1))
	case ir.OpBr, ir.OpSelect:
		return in.Op == ir.OpXor && in.Type == ir.I1 && constant && f.Operand(user, 0) == i.Value()
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return in.Op == ir.OpAnd && constant && n == int64(8*whole(use.Type)-1) && f.Operand(user, 0) != i.Value()
	case ir.OpAdd, ir.OpGetElementPtr:
		if in.Type != use.Type && (in.Type != ir.I64 || use.Op == ir.OpAdd) {
			return false
		}
		return constant && (in.Op == ir.OpShl && n >= 1 && n <= 3 || in.Op == ir.OpAdd && fits8(n))
	}
	return false
}

func (*emitter) Indexes(scale int64, _ int, _ bool) bool {
	return scale == 1 || scale == 2 || scale == 4 || scale == 8
}

func (e *emitter) Clobbers(i ir.Inst) uint64 {
	switch op := e.F.Op(i); {
	case op == ir.OpCall:
		if id := e.F.CalledIntrinsic(i); id != ir.IntrUmulFix && id != ir.IntrUmulWithOverflow {
			return 0
		}
	case op >= ir.OpShl:
		if e.F.Operand(i, 1).IsConst() || e.Features.Has(target.BMI2) {
			return 0
		}
		return uint64(rcx.Set())
	}
	return uint64(regalloc.SetOf(rax, rdx))
}

func (e *emitter) slot(offset int32) operand { return at(e.Base, offset) }

// temporary returns 32 aligned bytes of memory.
func (e *emitter) temporary() operand {
	if e.scratch < 0 {
		e.scratch = e.Regs.Frame.Allocate(32, 16)
	}
	return e.slot(e.scratch)
}

// constant returns 16 bytes of memory that hold two words.
func (e *emitter) constant(low, high uint64) operand {
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], low)
	binary.LittleEndian.PutUint64(bytes[8:], high)
	return atLabel(e.Bytes(bytes, 16))
}

// immediate returns a constant that an instruction of the value's size can hold.
func (e *emitter) immediate(v ir.Value) (int64, bool) {
	n, ok := e.Int(v)
	return n, ok && fits32(n)
}

// source returns a register or memory from which some bytes of a value can be read. Memory of 16 bytes is aligned.
func (e *emitter) source(v ir.Value, bytes size) operand {
	if v.IsConst() && e.ClassOf(e.F.TypeOf(v)) == schedule.Vector {
		content, _ := e.BytesOf(v)
		return atLabel(e.Bytes(content, max(uint8(bytes), uint8(e.Size(e.F.TypeOf(v))))))
	}
	if load := e.DeferredAs(v, ir.OpLoad); load != 0 {
		if in := e.F.Info(load); e.Bits(in.Type) >= 8*int(bytes) && (bytes < 16 || in.Align.Bytes() >= 16) {
			return e.memory(e.F.Operand(load, 0))
		}
	} else if offset, ok := e.Spilled(v); ok && (bytes < 16 || e.SpillBytes(e.F.TypeOf(v)) == 16) {
		return e.slot(offset)
	}
	return direct(e.Use(v))
}

// memory returns the operand for what a pointer points to.
func (e *emitter) memory(pointer ir.Value) operand { return e.operandFor(e.AddressOf(pointer)) }

func (e *emitter) operandFor(a lower.Address) operand {
	o := at(none, 0)
	if a.Index != 0 {
		a = e.foldIndex(a)
		o.index = e.Use(a.Index)
		if e.Indexes(a.Scale, 0, false) {
			o.scale = uint8(bits.TrailingZeros64(uint64(a.Scale)))
		} else {
			// What is left of the scale after an odd factor may fit the address.
			from, t := o.index, e.Temp(schedule.General)
			o.index, o.scale = t, uint8(min(3, bits.TrailingZeros64(uint64(a.Scale))))
			e.multiplyBy(t, from, 8, a.Scale>>o.scale)
		}
	}
	switch {
	case a.InFrame:
		o.base = e.Base
	case a.Base != 0:
		o.base = e.Use(a.Base)
	case a.Symbol != 0 && a.Index == 0 && e.IsNear(a.Symbol) && a.Bytes < 1<<30 && a.Bytes > -1<<30:
		o.symbol = a.Symbol
	case a.Symbol != 0:
		o.base = e.Temp(schedule.General)
		e.loadSymbol(o.base, a.Symbol, 0)
	}
	if fits32(a.Bytes) && fits32(a.Bytes+16) {
		o.displacement = int32(a.Bytes)
		return o
	}
	t := e.Temp(schedule.General)
	e.Integer(t, a.Bytes)
	if o.base != none {
		e.arithmetic(add, 8, t, direct(o.base))
	}
	o.base = t
	return o
}

// foldIndex takes a deferred shift of the index into the scale, or a deferred addition into the displacement.
func (e *emitter) foldIndex(a lower.Address) lower.Address {
	if i := e.DeferredAs(a.Index, ir.OpAdd) | e.DeferredAs(a.Index, ir.OpShl); i != 0 && e.F.Info(i).Type == ir.I64 {
		if n, ok := e.Int(e.F.Operand(i, 1)); ok && e.F.Op(i) == ir.OpAdd {
			a.Index, a.Bytes = e.F.Operand(i, 0), a.Bytes+n*a.Scale
		} else if ok && n >= 0 && n <= 3 && a.Scale < 1<<32 {
			a.Index, a.Scale = e.F.Operand(i, 0), a.Scale<<n
		}
	}
	return a
}

// multiplyBy sets a register to a multiple of another. They must differ if the factor needs more than 32 bits.
func (e *emitter) multiplyBy(to, from reg, s size, n int64) {
	switch {
	case n == 2 || n == 3 || n == 5 || n == 9:
		e.op(0x8d, s, to, indexed(from, from, uint8(bits.TrailingZeros64(uint64(n-1))), 0))
	case n > 0 && n&(n-1) == 0:
		e.Move(to, from)
		e.shiftImm(shl, s, to, int64(bits.TrailingZeros64(uint64(n))))
	case fits8(n):
		e.opImm(0x6b, s, to, direct(from), 1, n)
	case fits32(n):
		e.opImm(0x69, s, to, direct(from), 4, n)
	default:
		e.Integer(to, n)
		e.op(0x0faf, s, to, direct(from))
	}
}

// relative writes an instruction on a register and the memory that a relocation names.
func (e *emitter) relative(code byte, r reg, kind graph.EdgeKind, symbol ir.Value) {
	e.bytes(0x48|byte(r)>>1&4, code, byte(r)&7<<3|5)
	e.Relocate(kind, asm.Target{Value: symbol}, -4)
	e.Word(0)
}

func (e *emitter) loadSymbol(to reg, symbol ir.Value, offset int32) {
	if e.IsNear(symbol) {
		o := at(none, offset)
		o.symbol = symbol
		e.op(0x8d, 8, to, o)
		return
	}
	if e.relative(0x8b, to, relaxableSlot, symbol); offset != 0 {
		e.op(0x8d, 8, to, at(to, offset))
	}
}
