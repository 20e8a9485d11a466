package aarch64

import (
	"encoding/binary"
	"math"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

func (e *emitter) Materialize(to reg, v ir.Value) {
	if to.Class() == schedule.Vector {
		content, size := e.BytesOf(v)
		e.loadBytes(to, content, size)
		return
	}
	if n, ok := e.Uint(v); ok {
		e.Integer(to, int64(n))
	} else if a := e.AddressOf(v); a.InFrame {
		e.addNumber(wide, to, e.Base, a.Bytes, to)
	} else if rest := e.loadSymbol(to, a.Symbol, a.Bytes); rest != 0 && isSplit(rest) {
		e.addNumber(wide, to, to, rest, none)
	} else if rest != 0 {
		e.addNumber(wide, to, to, rest, e.link())
	}
}

// useBytes returns a register that has 16 constant bytes, which may be v31.
func (e *emitter) useBytes(content [16]byte) reg {
	if e.InLoop() {
		word := func(at int) ir.Value { return e.M.Int(ir.I64, int64(binary.LittleEndian.Uint64(content[at:]))) }
		if r := e.Invariant(e.M.Aggregate(e.M.VectorType(2, ir.I64, false), word(0), word(8))); r != none {
			return r
		}
	}
	e.loadBytes(v31, content, 16)
	return v31
}

// loadBytes sets the low 4, 8 or 16 bytes of a vector register.
func (e *emitter) loadBytes(to reg, content [16]byte, size uint8) {
	low, high := binary.LittleEndian.Uint64(content[:]), binary.LittleEndian.Uint64(content[8:])
	if size == 4 {
		low |= low << 32
	}
	if code, ok := vectorImmediate(low); ok && (size < 16 || high == low) {
		e.op(code, to, none, none)
		return
	}
	label, code := e.Bytes(content, size), loadOf(schedule.Vector, int(size))
	if e.Far {
		e.loadNear(e.link(), asm.Target{Label: label}, 0)
		e.access(code, to, at(lr, 0))
		return
	}
	e.relocated((0x1c000000|opcode(code.log()-2)<<30).with(to, none, none), literal19, asm.Target{Label: label}, 0)
}

// vectorImmediate returns the movi, mvni or fmov that fills both halves of a register with a word.
func vectorImmediate(n uint64) (opcode, bool) {
	const other = 1 << 29
	with := func(mode opcode, byteValue uint64) (opcode, bool) {
		return 0x4f000400 | mode | opcode(byteValue>>5&7)<<16 | opcode(byteValue&31)<<5, true
	}
	const eachByte = math.MaxUint64 / 0xff
	switch {
	case n == n&eachByte*0xff:
		return with(other|14<<12, n&eachByte*0x0102040810204080>>56)
	case n == n&0xff*eachByte:
		return with(14<<12, n)
	case n<<16 == 0 && (n>>54&0x1ff == 0x100 || n>>54&0x1ff == 0xff):
		return with(other|15<<12, n>>56&0x80|n>>48&0x7f)
	case n>>32 != n&math.MaxUint32:
		return 0, false
	case n<<45 == 0 && (n>>25&0x3f == 0x20 || n>>25&0x3f == 0x1f):
		return with(15<<12, n>>24&0x80|n>>19&0x7f)
	}
	for inverse, lane := range [...]uint32{uint32(n), ^uint32(n)} {
		for part := range 4 {
			byteValue, mode := lane>>(8*part)&0xff, opcode(inverse)*other|opcode(part)<<13
			if lane == byteValue<<(8*part) {
				return with(mode, uint64(byteValue))
			}
			if part < 2 && lane == byteValue<<(8*part)*0x10001 {
				return with(mode|8<<12, uint64(byteValue))
			}
		}
	}
	return 0, false
}
