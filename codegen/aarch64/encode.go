package aarch64

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// An emitter encodes instructions, and finds their operands.
type emitter struct {
	*lower.Context
	history
	saveArea int32 // of a variadic function's registers
}

// An opcode is an instruction with zeros for its registers. Those on integers are for 32 bits, unless they have wide.
type opcode uint32

const (
	wide opcode = 1 << 31

	// These take a shifted register, or with one of the forms that follow, another right operand.
	add  opcode = 0x0b000000
	sub  opcode = 0x4b000000
	adds        = add | setsFlags
	subs        = sub | setsFlags
	and  opcode = 0x0a000000
	orr  opcode = 0x2a000000
	eor  opcode = 0x4a000000
	ands opcode = 0x6a000000

	setsFlags opcode = 1 << 29
	negated          = add ^ sub
	inverted  opcode = 1 << 21 // makes bic, orn and eon
	extended  opcode = 1 << 21 // for add and sub
	// An exclusive or with these gives the forms that take an immediate.
	addImmediate, logicalImmediate opcode = 0x1a000000, 0x18000000

	lsl, lsr, asr opcode = 0, 1 << 22, 2 << 22

	movn, movz, movk opcode = 0x12800000, 0x52800000, 0x72800000
	sbfm, ubfm       opcode = 0x13000000, 0x53000000
	extr             opcode = 0x13800000
	adr, adrp        opcode = 0x10000000, 0x90000000

	udiv, sdiv             opcode = 0x1ac00800, 0x1ac00c00
	lslv, lsrv, asrv, rorv opcode = 0x1ac02000, 0x1ac02400, 0x1ac02800, 0x1ac02c00
	rbit, rev, clz         opcode = 0x5ac00000, 0x5ac00800, 0x5ac01000

	madd, smaddl, umaddl opcode = 0x1b000000, 0x9b200000, 0x9ba00000
	subtracts            opcode = 1 << 15 // makes msub, smsubl and umsubl
	smulh, umulh         opcode = 0x9b407c00, 0x9bc07c00

	csel, csinc, csinv, csneg opcode = 0x1a800000, 0x1a800400, 0x5a800000, 0x5a800400
	ccmp                      opcode = 0x7a400000

	jump, call     opcode = 0x14000000, 0x94000000
	br, blr, ret   opcode = 0xd61f0000, 0xd63f0000, 0xd65f03c0
	branchIf       opcode = 0x54000000
	cbz, tbz       opcode = 0x34000000, 0x36000000
	nonzero        opcode = 1 << 24 // makes cbnz and tbnz
	svc, brk, hint opcode = 0xd4000001, 0xd4200000, 0xd503201f
	dsb, dmb, isb  opcode = 0xd503309f, 0xd50330bf, 0xd50330df
	mrs, msr       opcode = 0xd5200000, 0xd5000000
)

func isInteger(t ir.Type) bool { return t >= ir.I1 && t <= ir.I64 }

// sizeOf returns the bit that says how wide arithmetic on an integer or a pointer is.
func sizeOf(t ir.Type) opcode {
	if t >= ir.I1 && t <= ir.I32 {
		return 0
	}
	return wide
}

// bits returns the width of the registers that an instruction on integers works with.
func (code opcode) bits() int { return 32 << (code >> 31) }

func (code opcode) with(d, n, m reg) opcode {
	return code | opcode(m.Number()<<16|n.Number()<<5|d.Number())
}

// op writes an instruction that computes d from n and m, which may be none.
func (e *emitter) op(code opcode, d, n, m reg) {
	e.write(code.with(d, n, m), computes, d.Set(), n.Set()|m.Set())
}

// op4 is op with a third source.
func (e *emitter) op4(code opcode, d, n, m, a reg) {
	e.write(code.with(d, n, m)|opcode(a.Number()<<10), computes, d.Set(), n.Set()|m.Set()|a.Set())
}

// An operand is the right one of an addition or a logical instruction.
type operand struct {
	form opcode // what changes in the opcode
	reg  reg    // or none for an immediate
}

func plain(r reg) operand { return operand{reg: r} }

func shifted(r reg, how opcode, count int) operand { return operand{how | opcode(count)<<10, r} }

// An extension says which low bits of a register count, and whether they have a sign.
type extension opcode

const uxtw, uxtx, sxtw extension = 2, 3, 6

func extensionOf(width int, signed bool) extension {
	x := extension(bits.TrailingZeros(uint(width)) - 3)
	if signed {
		x |= 4
	}
	return x
}

// of returns the operand that extends a register, and then shifts it left by at most 4.
func (x extension) of(r reg, count int) operand {
	return operand{extended | opcode(x)<<13 | opcode(count)<<10, r}
}

func (e *emitter) arithmetic(code opcode, d, n reg, right operand) {
	e.op(code^right.form, d, n, right.reg)
}

// addend returns the operand with which an addition, a subtraction or a comparison takes a number.
func addend(n int64) (operand, bool) {
	form, size := addImmediate, uint64(n)
	if n < 0 {
		form, size = form|negated, -size
	}
	if size >= 1<<12 && size&0xfff == 0 {
		form, size = form|1<<22, size>>12
	}
	return operand{form | opcode(size)<<10, none}, size < 1<<12
}

// number is addend for one that is known to fit.
func number(n int64) operand {
	o, _ := addend(n)
	return o
}

// bitmask returns the operand with which a logical instruction of a size takes a number.
// That must be a rotated run of ones, repeated every 2, 4, 8, 16, 32 or 64 bits.
func bitmask(n uint64, size opcode) (operand, bool) {
	if size != wide {
		n = n<<32 | n&math.MaxUint32
	}
	if n == 0 || n == math.MaxUint64 {
		return operand{}, false
	}
	// Rotate so that a run of ones starts at bit 0.
	rotation := bits.TrailingZeros64(n&(n+1)) & 63
	run := bits.RotateLeft64(n, -rotation)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	fields := period>>6<<12 | -rotation&(period-1)<<6 | (-2*period|(ones-1))&63
	return operand{logicalImmediate | opcode(fields)<<10, none}, bits.RotateLeft64(n, period) == n
}

// field returns sbfm or ubfm with its two numbers.
func (code opcode) field(rotation, top int) opcode {
	return code | code&wide>>9 | opcode(rotation&(code.bits()-1))<<16 | opcode(top)<<10
}

func (e *emitter) bitfield(code opcode, d, n reg, rotation, top int) {
	e.op(code.field(rotation, top), d, n, none)
}

// extractField moves some bits from a position of a register to the bottom of another, and extends them.
func (e *emitter) extractField(code opcode, d, n reg, position, width int) {
	e.bitfield(code, d, n, position, position+width-1)
}

// placeField extends the low bits of a register, and shifts them left.
func (e *emitter) placeField(code opcode, d, n reg, position, width int) {
	e.bitfield(code, d, n, -position, min(width, code.bits()-position)-1)
}

// extractPair writes extr, which shifts two registers right as one.
func (e *emitter) extractPair(size opcode, d, high, low reg, count int) {
	e.op(extr|size|size>>9|opcode(count)<<10, d, high, low)
}

func fieldOpcode(signed bool) opcode {
	if signed {
		return sbfm
	}
	return ubfm
}

func (e *emitter) Extend(to, from reg, bits int, signed bool) {
	e.extractField(fieldOpcode(signed)|wide, to, from, 0, bits)
}

func (e *emitter) Move(to, from reg) {
	switch {
	case to == from:
	case to.Class() == schedule.Vector:
		e.op(vorr, to, from, from)
	case to == sp || from == sp:
		e.arithmetic(add|wide, to, from, number(0))
	default:
		e.op(orr|wide, to, zr, from)
	}
}

// otherHalfwords returns how many 16-bit parts of a number are not zero.
func otherHalfwords(n uint64) (count int) {
	for ; n != 0; n >>= 16 {
		if uint16(n) != 0 {
			count++
		}
	}
	return count
}

func (e *emitter) Integer(to reg, number int64) {
	n, size, all := uint64(number), wide, uint64(math.MaxUint64)
	if n <= math.MaxUint32 {
		size, all = 0, math.MaxUint32
	}
	code, rest := movz, n
	if otherHalfwords(n^all) < otherHalfwords(n) {
		code, rest = movn, n^all
	}
	if otherHalfwords(rest) > 1 {
		if mask, ok := bitmask(n, size); ok {
			e.arithmetic(orr|size, to, zr, mask)
			return
		}
	}
	for from := rest; ; code, from = movk, n {
		part := bits.TrailingZeros64(rest) / 16 & 3
		e.op(code|size|opcode(part)<<21|opcode(uint16(from>>(16*part)))<<5, to, none, none)
		if rest &^= 0xffff << (16 * part); rest == 0 {
			return
		}
	}
}

// addNumber adds any number to a register, which may be sp. It changes temp, which must differ from that, if the number has more than 24 bits.
func (e *emitter) addNumber(size opcode, to, from reg, n int64, temp reg) {
	switch right, ok := addend(n); {
	case ok:
		e.arithmetic(add|size, to, from, right)
	case isSplit(n):
		e.arithmetic(add|size, to, from, number(n-n%(1<<12)))
		e.arithmetic(add|size, to, to, number(n%(1<<12)))
	default:
		e.Integer(temp, n)
		e.arithmetic(add|size, to, from, uxtx.of(temp, 0))
	}
}

// isSplit reports whether two immediates can add a number.
func isSplit(n int64) bool { return n > -1<<24 && n < 1<<24 }

// A condition is a state of the flags.
type condition opcode

const (
	eq condition = iota
	ne
	hs
	lo
	mi
	pl
	vs
	vc
	hi
	ls
	ge
	lt
	gt
	le
)

func (c condition) inverse() condition { return c ^ 1 }

// field returns the condition as selects and conditional comparisons hold it.
func (c condition) field() opcode { return opcode(c) << 12 }

// An asm.Condition is the branch itself, with no distance.
func (c condition) branch() asm.Condition { return asm.Condition(branchIf | opcode(c)) }

func branchIfZero(size opcode, r reg) asm.Condition {
	return asm.Condition((cbz | size).with(r, none, none))
}

func branchIfClear(r reg, bit int) asm.Condition {
	return asm.Condition((tbz | opcode(bit>>5)<<31 | opcode(bit&31)<<19).with(r, none, none))
}

func (*emitter) Invert(c asm.Condition) asm.Condition {
	if opcode(c)&0xff000000 == branchIf {
		return c ^ 1
	}
	return c ^ asm.Condition(nonzero)
}

// distanceBits returns the width of a branch's field, which counts instructions.
func distanceBits(c asm.Condition) int {
	switch {
	case c == 0:
		return 26
	case opcode(c)&0x7e000000 == tbz:
		return 14
	}
	return 19
}

func reaches(c asm.Condition, distance int32) bool {
	limit := int32(2) << distanceBits(c)
	return distance >= -limit && distance < limit
}

// BranchSize gives a conditional branch that does not reach the room to go round a jump.
func (*emitter) BranchSize(c asm.Condition, distance int32) uint8 {
	if c == 0 || reaches(c, distance) {
		return 4
	}
	return 8
}

func (e *emitter) PutBranch(code []byte, c asm.Condition, distance int32) {
	field := uint32(distance>>2) & (1<<distanceBits(c) - 1)
	switch {
	case len(code) == 8:
		e.PutBranch(code[:4], e.Invert(c), 8)
		e.PutBranch(code[4:], 0, distance-4)
	case !reaches(c, distance):
		refuse.Construct("a function with more than 128 MiB of code")
	case c == 0:
		binary.LittleEndian.PutUint32(code, uint32(jump)|field)
	default:
		binary.LittleEndian.PutUint32(code, uint32(c)|field<<5)
	}
}

// Pad first fills up a word, which assembly may have left short.
func (*emitter) Pad(code []byte) {
	clear(code)
	for code = code[len(code)%4:]; len(code) > 0; code = code[4:] {
		binary.LittleEndian.PutUint32(code, uint32(hint))
	}
}
