package x86

import (
	"encoding/binary"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/core/ir"
	linker "github.com/tenon/tenon/linker/x86"
)

// An emitter encodes instructions, and finds their operands.
type emitter struct {
	*lower.Context
	// incoming lists the displacements that count from the function's arguments, to be mended once the frame is known.
	incoming []int
	scratch  int32 // the offset of 32 bytes of the frame that any instruction may use, or -1
	saveArea int32 // of a variadic function's registers
	// If nothing has been written since flagsAt, the flags tell whether flagsSize bytes of flagsOf are zero or negative.
	flagsAt   asm.Position
	flagsOf   reg
	flagsSize size
}

// An opcode is written as in the manuals, 0x660f3800 for pshufb, but with any prefix in the top byte: 0x66_000f6f.
type opcode uint32

const (
	p66 opcode = 0x66 << 24
	pf2 opcode = 0xf2 << 24
	pf3 opcode = 0xf3 << 24
)

// A size is the bytes of an integer operand. An SSE instruction has size 4, or 8 for REX.W.
type size uint8

// An operand is what the r/m field names.
type operand struct {
	direct       reg // or none for memory
	base, index  reg
	scale        uint8 // the logarithm
	incoming     bool
	displacement int32
	// With one of these two, the address is relative to the instruction.
	symbol ir.Value
	label  asm.Label
}

func direct(r reg) operand { return operand{direct: r} }

func at(base reg, displacement int32) operand {
	return operand{direct: none, base: base, index: none, displacement: displacement}
}

func indexed(base, index reg, scale uint8, displacement int32) operand {
	return operand{direct: none, base: base, index: index, scale: scale, displacement: displacement}
}

func atLabel(l asm.Label) operand { return operand{direct: none, base: none, index: none, label: l} }

func (o operand) plus(bytes int32) operand {
	o.displacement += bytes
	return o
}

func fits8(n int64) bool  { return n == int64(int8(n)) }
func fits32(n int64) bool { return n == int64(int32(n)) }

func (e *emitter) bytes(code ...byte) { e.Code = append(e.Code, code...) }

// op writes an instruction with a register and an r/m operand.
func (e *emitter) op(code opcode, s size, r reg, rm operand) { e.encode(code, s, byte(r), rm, 0) }

// opImm is op for an instruction with an immediate of some bytes. r may be an extension of the opcode.
func (e *emitter) opImm(code opcode, s size, r reg, rm operand, bytes int, n int64) {
	e.encode(code, s, byte(r), rm, bytes)
	e.Code = binary.LittleEndian.AppendUint32(e.Code, uint32(n))[:len(e.Code)+bytes]
}

// sse writes an instruction on vector registers.
func (e *emitter) sse(code opcode, r reg, rm operand) { e.encode(code, 4, byte(r), rm, 0) }

func (e *emitter) sseImm(code opcode, r reg, rm operand, n int) { e.opImm(code, 4, r, rm, 1, int64(n)) }

// sized is op for the instructions whose opcode is one less for bytes.
func (e *emitter) sized(code opcode, s size, r reg, rm operand) {
	if s == 1 {
		code--
	}
	e.encode(code, s, byte(r), rm, 0)
}

func extensionBits(r byte, rm *operand) byte {
	if rm.direct != none {
		return r>>1&4 | byte(rm.direct)>>3&1
	}
	return r>>1&4 | byte(rm.index)>>2&2 | byte(rm.base)>>3&1
}

func (e *emitter) encode(code opcode, s size, r byte, rm operand, trailing int) {
	out, rex := e.Code, extensionBits(r, &rm)
	switch s {
	case 8:
		rex |= 8
	case 2:
		out = append(out, 0x66)
	case 1:
		// Without a REX prefix, these numbers mean ah to bh.
		if r >= 4 && r < 8 || rm.direct >= 4 && rm.direct < 8 {
			rex |= 0x40
		}
	}
	if code >= 1<<24 {
		out = append(out, byte(code>>24))
	}
	if rex != 0 {
		out = append(out, 0x40|rex)
	}
	if code&0xff0000 != 0 {
		out = append(out, byte(code>>16))
	}
	if code&0xff00 != 0 {
		out = append(out, byte(code>>8))
	}
	if rm.direct != none {
		e.Code = append(out, byte(code), 0xc0|r&7<<3|byte(rm.direct)&7)
		return
	}
	e.Code = append(out, byte(code))
	e.address(r&7<<3, &rm, trailing)
}

// vex writes an instruction of BMI2, which has a third register. prefix is the pp field.
func (e *emitter) vex(prefix, code byte, s size, r, third reg, rm operand) {
	e.bytes(0xc4, ^extensionBits(byte(r), &rm)<<5|2, byte(s)/8<<7|^byte(third)&15<<3|prefix, code)
	if rm.direct != none {
		e.bytes(0xc0 | byte(r)&7<<3 | byte(rm.direct)&7)
	} else {
		e.address(byte(r)&7<<3, &rm, 0)
	}
}

// address writes the ModRM byte of a memory operand, and what follows it.
func (e *emitter) address(field byte, rm *operand, trailing int) {
	index := byte(rsp) // which means none
	if rm.index != none {
		index = byte(rm.index) & 7
	}
	if rm.base == none {
		if rm.symbol == 0 && rm.label == 0 {
			e.bytes(field|4, rm.scale<<6|index<<3|5)
			e.Word(uint32(rm.displacement))
			return
		}
		e.bytes(field | 5)
		e.Relocate(linker.PC32, asm.Target{Value: rm.symbol, Label: rm.label}, int64(rm.displacement)-4-int64(trailing))
		e.Word(0)
		return
	}
	base, mode := byte(rm.base)&7, byte(0x80)
	switch {
	case rm.incoming:
	case rm.displacement == 0 && base != byte(rbp):
		mode = 0
	case fits8(int64(rm.displacement)):
		mode = 0x40
	}
	if rm.index != none || base == byte(rsp) {
		e.Code = append(e.Code, mode|field|4, rm.scale<<6|index<<3|base)
	} else {
		e.Code = append(e.Code, mode|field|base)
	}
	if mode == 0x40 {
		e.Code = append(e.Code, byte(rm.displacement))
	} else if mode == 0x80 {
		if rm.incoming {
			e.incoming = append(e.incoming, len(e.Code))
		}
		e.Word(uint32(rm.displacement))
	}
}

// withRegister writes an instruction whose opcode holds the register.
func (e *emitter) withRegister(code opcode, s size, r reg) {
	if rex := byte(s)&8 | byte(r)>>3&1; rex != 0 {
		e.bytes(0x40 | rex)
	}
	if code > 0xff {
		e.bytes(byte(code >> 8))
	}
	e.bytes(byte(code) | byte(r)&7)
}

// An alu is one of the eight operations that share their encodings.
type alu reg

const (
	add alu = iota
	or
	_
	_
	and
	sub
	xor
	cmp
)

// arithmetic writes "op r, rm".
func (e *emitter) arithmetic(op alu, s size, r reg, rm operand) { e.sized(opcode(op)<<3|3, s, r, rm) }

// arithmeticImm writes "op rm, n". n is taken modulo the size, and must fit 32 bits.
func (e *emitter) arithmeticImm(op alu, s size, rm operand, n int64) {
	spare := 64 - 8*min(s, 4)
	switch n = n << spare >> spare; {
	case s == 1:
		e.opImm(0x80, s, reg(op), rm, 1, n)
	case fits8(n):
		e.opImm(0x83, s, reg(op), rm, 1, n)
	default:
		e.opImm(0x81, s, reg(op), rm, int(min(s, 4)), n)
	}
}

// The extensions of the opcodes of shifts, and of 0xf7.
const (
	rol, ror, shl, shr, sar            reg = 0, 1, 4, 5, 7
	not, neg, mul, div, signedDivision reg = 2, 3, 4, 6, 7
)

func (e *emitter) shiftImm(op reg, s size, r reg, n int64) {
	e.opImm(0xc1, s, op, direct(r), 1, n&(8*int64(s)-1))
}

// A condition is the low four bits of the opcode of a jcc, a setcc or a cmovcc.
type condition byte

const (
	overflow condition = iota
	_
	below
	aboveOrEqual
	equal
	notEqual
	belowOrEqual
	above
	negative
	notNegative
	parity
	noParity
	less
	greaterOrEqual
	lessOrEqual
	greater
)

func (c condition) inverse() condition    { return c ^ 1 }
func (c condition) branch() asm.Condition { return asm.Condition(0x10 | c) }

func (*emitter) Invert(c asm.Condition) asm.Condition { return c ^ 1 }

func (*emitter) BranchSize(c asm.Condition, distance int32) uint8 {
	switch {
	case fits8(int64(distance) - 2):
		return 2
	case c == 0:
		return 5
	}
	return 6
}

func (*emitter) PutBranch(code []byte, c asm.Condition, distance int32) {
	distance -= int32(len(code))
	switch {
	case len(code) == 2 && c == 0:
		code[0], code[1] = 0xeb, byte(distance)
		return
	case len(code) == 2:
		code[0], code[1] = 0x70|byte(c)&15, byte(distance)
		return
	case c == 0:
		code[0] = 0xe9
	default:
		code[0], code[1] = 0x0f, 0x80|byte(c)&15
	}
	binary.LittleEndian.PutUint32(code[len(code)-4:], uint32(distance))
}

// nops has the instruction of each length that the manuals recommend.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func (*emitter) Pad(code []byte) {
	for len(code) > 0 {
		code = code[copy(code, nops[min(len(code), len(nops)-1)]):]
	}
}
