package optimise

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLastLoad     = 0x35
	opI64Store     = 0x37
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32Eq        = 0x46
	opI32GeS       = 0x4e
	opI64Eqz       = 0x50
	opI64Eq        = 0x51
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32ShrU      = 0x76
	opI64Add       = 0x7c
	opI64Rotr      = 0x8a
	opWrap         = 0xa7 // i32.wrap_i64
	opExtend       = 0xad // i64.extend_i32_u
	opPrefix       = 0xfc

	memoryCopy   = 10
	memoryFill   = 11
	typeI32      = 0x7f
	typeI64      = 0x7e
	typeFunction = 0x60
	mutable      = 1
	minusOne     = 0x7f
	noResult     = 0x40
)

// An instruction is an opcode and its immediates, as bytes.
type instruction []byte

func withIndex(op byte, n int) instruction { return binary.AppendUvarint([]byte{op}, uint64(n)) }

func constant(op byte, n int) instruction { return appendSigned([]byte{op}, n) }

func (i instruction) immediate() int {
	r := reader(i[1:])
	return r.unsigned()
}

// isSmallConstant reports whether it is a constant of one type that is neither negative nor large.
func (i instruction) isSmallConstant(op byte) bool {
	return i[0] == op && i[len(i)-1] < 0x40 && len(i) <= 5
}

// nesting is how many more blocks are open after the instruction.
func (i instruction) nesting() int {
	switch {
	case i[0] >= opBlock && i[0] <= opIf:
		return 1
	case i[0] == opEnd:
		return -1
	}
	return 0
}

// startsWith reports whether code begins with some bytes.
func startsWith(code []instruction, prefix ...byte) bool {
	for _, i := range code {
		if len(prefix) <= len(i) {
			return bytes.HasPrefix(i, prefix)
		}
		var ok bool
		if prefix, ok = bytes.CutPrefix(prefix, i); !ok {
			return false
		}
	}
	return false
}

// instruction reads one of those that Go's compiler writes.
func (r *reader) instruction() instruction {
	start := *r
	numbers := 0
	switch op := r.take(1)[0]; {
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall,
		op >= opLocalGet && op <= opGlobalSet, op >= opMemorySize && op <= opI64Const:
		numbers = 1
	case op == opCallIndirect, op >= opFirstLoad && op <= opLastStore:
		numbers = 2
	case op == opBrTable:
		numbers = r.unsigned() + 1
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opPrefix:
		numbers = map[int]int{memoryCopy: 2, memoryFill: 1}[r.unsigned()]
	}
	for range numbers {
		r.take(1 + slices.IndexFunc(*r, func(b byte) bool { return b < 0x80 }))
	}
	return instruction(start[:len(start)-len(*r)])
}
