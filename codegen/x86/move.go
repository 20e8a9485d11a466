package x86

import (
	"encoding/binary"
	"math"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// Moves between SSE registers, integer registers and memory.
const (
	movaps    opcode = 0x0f28
	movups    opcode = 0x0f10 // with pf3 and pf2, movss and movsd; one more stores
	movdIn           = p66 | 0x0f6e
	movdOut          = p66 | 0x0f7e
	pinsrw           = p66 | 0x0fc4
	pextrw           = p66 | 0x0fc5
	xorps     opcode = 0x0f57
	andps     opcode = 0x0f54
	andnps    opcode = 0x0f55
	orps      opcode = 0x0f56
	pcmpeqd          = p66 | 0x0f76
	loadWord  opcode = 0x8b
	storeWord opcode = 0x89
)

func (e *emitter) Move(to, from reg) {
	switch {
	case to == from:
	case to.Class() == schedule.Vector:
		e.sse(movaps, to, direct(from))
	default:
		e.op(loadWord, 8, to, direct(from))
	}
}

// vectorMove returns the load of 4, 8 or 16 bytes.
func vectorMove(bytes uint8) opcode { return [...]opcode{4: pf3, 8: pf2, 16: 0}[bytes] | movups }

func (e *emitter) loadBytes(to reg, from operand, bytes uint8) {
	if to.Class() == schedule.Vector {
		e.sse(vectorMove(bytes), to, from)
	} else {
		e.op(loadWord, size(bytes), to, from)
	}
}

func (e *emitter) storeBytes(to operand, from reg, bytes uint8) {
	if from.Class() == schedule.Vector {
		e.sse(vectorMove(bytes)+1, from, to)
	} else {
		e.sized(storeWord, size(bytes), from, to)
	}
}

func (e *emitter) Reload(to reg, offset int32, bytes uint8) { e.loadBytes(to, e.slot(offset), bytes) }
func (e *emitter) Spill(offset int32, from reg, bytes uint8) {
	e.storeBytes(e.slot(offset), from, bytes)
}

func (e *emitter) Integer(to reg, n int64) {
	switch {
	case n == 0:
		e.arithmetic(xor, 4, to, direct(to))
	case n > 0 && n <= math.MaxUint32:
		e.withRegister(0xb8, 4, to)
		e.Word(uint32(n))
	case fits32(n):
		e.opImm(0xc7, 8, 0, direct(to), 4, n)
	default:
		e.withRegister(0xb8, 8, to)
		e.Code = binary.LittleEndian.AppendUint64(e.Code, uint64(n))
	}
}

func (e *emitter) Materialize(to reg, v ir.Value) {
	if to.Class() == schedule.Vector {
		switch content, bytes := e.BytesOf(v); {
		case content == [16]byte{}:
			e.sse(xorps, to, direct(to))
		case binary.LittleEndian.Uint64(content[:])&binary.LittleEndian.Uint64(content[8:]) == math.MaxUint64:
			e.sse(pcmpeqd, to, direct(to))
		default:
			e.loadBytes(to, atLabel(e.Bytes(content, bytes)), bytes)
		}
		return
	}
	if n, ok := e.Uint(v); ok {
		e.Integer(to, int64(n))
	} else if a := e.AddressOf(v); a.InFrame {
		e.op(0x8d, 8, to, e.slot(int32(a.Bytes)))
	} else {
		e.loadSymbol(to, a.Symbol, int32(a.Bytes))
	}
}

func (e *emitter) Extend(to, from reg, bits int, signed bool) {
	e.extend(to, direct(from), bits, 8, signed)
}

// extend reads some bits into a register of a size. The bits above that size become zeros.
func (e *emitter) extend(to reg, from operand, bits int, s size, signed bool) {
	switch {
	case bits == 1:
		e.extend(to, from, 8, 4, false)
		if e.arithmeticImm(and, 4, direct(to), 1); signed {
			e.op(0xf7, s, neg, direct(to))
		}
	case bits == 32 && signed && s == 8:
		e.op(0x63, 8, to, from)
	case bits >= 32:
		e.op(loadWord, size(bits/8), to, from)
	default:
		code := 0x0fb6 + opcode(bits/16)
		if signed {
			code += 8
		}
		if s == 4 || !signed {
			if s = 4; bits == 8 && from.direct != none {
				s = 1 // only for the prefix that a byte register may need
			}
		}
		e.op(code, s, to, from)
	}
}

func (e *emitter) load(to reg, from operand, t ir.Type) {
	switch bits := e.Bits(t); {
	case t == ir.X86FP80:
		e.loadBytes(to, from, 8)
		e.sseImm(pinsrw, to, from.plus(8), 4)
	case to.Class() == schedule.Vector:
		e.loadBytes(to, from, uint8(bits/8))
	default:
		e.extend(to, from, max(8, bits), 4, false)
	}
}

func (e *emitter) storeValue(in *ir.Info, v, pointer ir.Value) {
	t := e.F.TypeOf(v)
	bytes := uint8((e.Bits(t) + 7) / 8)
	n, constant := e.immediate(v)
	if e.M.ConstKind(v) == ir.ConstFloat && bytes <= 8 {
		low, _ := e.M.FloatBits(v)
		n, constant = int64(low), bytes == 4 || fits32(int64(low))
	}
	switch {
	case in.Ordering == ir.SeqCst:
		e.sized(0x87, size(bytes), e.Copy(v), e.memory(pointer))
	case t == ir.X86FP80:
		to := e.memory(pointer)
		x87{e}.push(v)
		x87{e}.popTo(to)
	case t == ir.I1 && !constant:
		e.storeBytes(e.memory(pointer), e.Extended(v, 8, false), 1)
	case constant:
		if t == ir.I1 {
			n &= 1
		}
		e.opImm(0xc7-opcode(bytes&1), size(bytes), 0, e.memory(pointer), int(min(bytes, 4)), n)
	case v.IsConst() || !e.modify(v, pointer):
		e.storeBytes(e.memory(pointer), e.Use(v), bytes)
	}
}

// modify writes one instruction for a load, an operation on it and a store to the same place, if v is that operation.
func (e *emitter) modify(v, pointer ir.Value) bool {
	f, i := e.F, v.Inst()
	op, ok := aluOf(f.Op(i))
	if !ok || e.Values[i].Kind != schedule.Deferred {
		return false
	}
	load, s := f.Operand(i, 0).Inst(), exact(f.Info(i).Type)
	if f.Op(load) != ir.OpLoad || e.Values[load].Kind != schedule.Deferred || f.Operand(load, 0) != pointer {
		return false
	}
	if n, ok := e.immediate(f.Operand(i, 1)); ok {
		e.arithmeticImm(op, s, e.memory(pointer), n)
	} else {
		e.sized(opcode(op)<<3|1, s, e.Use(f.Operand(i, 1)), e.memory(pointer))
	}
	return true
}

func (e *emitter) computeAddress(i ir.Inst) {
	o := e.operandFor(e.AddressFor(i))
	switch r := e.Result(i); {
	case r == o.base && o.index == none:
		e.arithmeticImm(add, 8, direct(r), int64(o.displacement))
	case r == o.base && o.scale == 0 && o.displacement == 0:
		e.arithmetic(add, 8, r, direct(o.index))
	default:
		e.op(0x8d, 8, r, o)
	}
}

func (e *emitter) atomic(i ir.Inst, in *ir.Info, operands []ir.Value) {
	const lock = 0xf0
	if in.Op == ir.OpFence {
		// The processor keeps every order but that of a store before a load.
		if in.Ordering == ir.SeqCst && in.Scope == 0 {
			e.bytes(0x0f, 0xae, 0xf0)
		}
		return
	}
	s := exact(e.F.TypeOf(operands[1]))
	if in.Op == ir.OpCmpXchg {
		e.Regs.Claim(rax.Set())
		e.LoadInto(rax, operands[1])
		place, v := e.memory(operands[0]), e.Use(operands[2])
		e.bytes(lock)
		e.sized(0x0fb1, s, v, place)
		old := e.FirstResult(i)
		e.Give(old, rax)
		e.set(e.Fresh(e.F.Next(old)), equal)
		return
	}
	place, v := e.memory(operands[0]), e.Copy(operands[1])
	if in.RMW == ir.RMWSub {
		e.op(0xf7, 8, neg, direct(v))
	}
	if in.RMW == ir.RMWXchg {
		e.sized(0x87, s, v, place)
	} else {
		e.bytes(lock)
		e.sized(0x0fc1, s, v, place)
	}
	e.Give(i, v)
}
