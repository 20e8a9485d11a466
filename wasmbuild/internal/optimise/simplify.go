package optimise

import (
	"bytes"
	"encoding/binary"
)

// simplify shortens what Go's compiler spells at length. wazero and V8's first tier take code as it comes.
func simplify(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	for len(code) > 0 {
		switch {
		case foldStackOffset(code):
			out, code = append(out, code[0]), code[stackAddressLength:]
		case isEpilogue(code):
			size := constant(opI32Const, code[1].immediate()+8)
			out, code = append(out, code[0], size, code[2], code[4]), code[2*popLength:]
		default:
			out, code = appendJoined(out, code[0]), code[1:]
		}
	}
	return out
}

// opposites gives the negation of each of the ten integer comparisons, in the order of their opcodes.
var opposites = [...]byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

// appendJoined appends an instruction, or joins it with those before it.
func appendJoined(out []instruction, i instruction) []instruction {
	if len(out) < 2 {
		return append(out, i)
	}
	last, rest := out[len(out)-1], out[:len(out)-1]
	switch op := i[0]; {
	case op == opNop:
		return out
	case op == opWrap && last[0] == opExtend,
		op == opLocalSet && last[0] == opLocalGet && bytes.Equal(i[1:], last[1:]):
		return rest
	case op == opWrap && last.isSmallConstant(opI64Const):
		return append(rest, constant(opI32Const, last.immediate()))
	case op == opI64Eqz && last[0] == opExtend:
		return appendJoined(rest, instruction{opI32Eqz})
	case op == opIf && last[0] == opI32Eqz && rest[len(rest)-1][0] == opI32Eqz:
		return appendJoined(rest[:len(rest)-1], i)
	case op == opI32Eqz:
		for _, first := range [...]byte{opI32Eq, opI64Eq} {
			if n := int(last[0] - first); n < len(opposites) {
				return append(rest, instruction{first + opposites[n]})
			}
		}
	}
	return append(out, i)
}

const popLength = 5

// isEpilogue reports whether code pops a frame, then pops a return address, and returns.
func isEpilogue(code []instruction) bool {
	pops := func(code []instruction) bool {
		return startsWith(code, opLocalGet, stackLocal, opI32Const) && code[1].isSmallConstant(opI32Const) &&
			startsWith(code[2:], opI32Add, opLocalTee, stackLocal, opGlobalSet, 0)
	}
	return pops(code) && pops(code[popLength:]) && code[popLength+1].immediate() == 8 &&
		startsWith(code[2*popLength:], opI32Const, 0, opReturn)
}

const stackAddressLength = 5

// foldStackOffset reports whether code starts by adding a constant to the stack pointer in 64 bits,
// for a load or a store. If so, it adds the constant to the offset of that.
func foldStackOffset(code []instruction) bool {
	if !startsWith(code, opLocalGet, stackLocal, opExtend) || !code[2].isSmallConstant(opI64Const) || !startsWith(code[3:], opI64Add, opWrap) {
		return false
	}
	above := 0 // operands on top of the address
	for n, i := range code[stackAddressLength:] {
		op := i[0]
		isLoad := op >= opFirstLoad && op <= opLastLoad
		switch {
		case isLoad && above == 0, op > opLastLoad && op <= opLastStore && above == 1:
			offset := i[1:].immediate() + code[2].immediate() // after the alignment
			code[stackAddressLength+n] = binary.AppendUvarint([]byte{op, i[1]}, uint64(offset))
			return true
		case op == opLocalGet, op >= opI32Const && op <= opF64Const:
			above++
		case above >= 1 && (isLoad || op == opWrap || op == opExtend):
		case above >= 2 && op >= opI64Add && op <= opI64Rotr:
			above--
		default:
			return false
		}
	}
	return false
}
