package optimise

import (
	"bytes"
	"encoding/binary"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// simplify shortens what Go's compiler spells at length. wazero and V8's first tier take code as it comes.
func simplify(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	for len(code) > 0 {
		switch {
		case foldStackOffset(code):
			out, code = append(out, code[0]), code[stackAddressLength:]
		case isEpilogue(code):
			size := constant(wasm.I32Const, code[1].immediate()+8)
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
	case op == wasm.Nop:
		return out
	case op == wasm.I32WrapI64 && last[0] == wasm.I64ExtendI32U,
		op == wasm.LocalSet && last[0] == wasm.LocalGet && bytes.Equal(i[1:], last[1:]):
		return rest
	case op == wasm.I32WrapI64 && last.isSmallConstant(wasm.I64Const):
		return append(rest, constant(wasm.I32Const, last.immediate()))
	case op == wasm.I64Eqz && last[0] == wasm.I64ExtendI32U:
		return appendJoined(rest, instruction{wasm.I32Eqz})
	case op == wasm.If && last[0] == wasm.I32Eqz && rest[len(rest)-1][0] == wasm.I32Eqz:
		return appendJoined(rest[:len(rest)-1], i)
	case op == wasm.I32Eqz:
		for _, first := range [...]byte{wasm.I32Eq, wasm.I64Eq} {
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
		return startsWith(code, wasm.LocalGet, stackLocal, wasm.I32Const) && code[1].isSmallConstant(wasm.I32Const) &&
			startsWith(code[2:], wasm.I32Add, wasm.LocalTee, stackLocal, wasm.GlobalSet, 0)
	}
	return pops(code) && pops(code[popLength:]) && code[popLength+1].immediate() == 8 &&
		startsWith(code[2*popLength:], wasm.I32Const, 0, wasm.Return)
}

const stackAddressLength = 5

// foldStackOffset reports whether code starts by adding a constant to the stack pointer in 64 bits,
// for a load or a store. If so, it adds the constant to the offset of that.
func foldStackOffset(code []instruction) bool {
	if !startsWith(code, wasm.LocalGet, stackLocal, wasm.I64ExtendI32U) || !code[2].isSmallConstant(wasm.I64Const) || !startsWith(code[3:], wasm.I64Add, wasm.I32WrapI64) {
		return false
	}
	above := 0 // operands on top of the address
	for n, i := range code[stackAddressLength:] {
		op := i[0]
		isLoad := op >= wasm.I32Load && op <= wasm.I64Load32U
		switch {
		case isLoad && above == 0, op > wasm.I64Load32U && op <= wasm.I64Store32 && above == 1:
			offset := i[1:].immediate() + code[2].immediate() // after the alignment
			code[stackAddressLength+n] = binary.AppendUvarint([]byte{op, i[1]}, uint64(offset))
			return true
		case op == wasm.LocalGet, op >= wasm.I32Const && op <= wasm.F64Const:
			above++
		case above >= 1 && (isLoad || op == wasm.I32WrapI64 || op == wasm.I64ExtendI32U):
		case above >= 2 && op >= wasm.I64Add && op <= wasm.I64Rotr:
			above--
		default:
			return false
		}
	}
	return false
}
