package shrink

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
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
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opI64Store     = 0x37
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI64Add       = 0x7c
	opPrefix       = 0xfc

	memoryCopy = 10
	memoryFill = 11
	typeI32    = 0x7f
	typeI64    = 0x7e
	noResult   = 0x40
)

// An instruction is an opcode and its immediates, as bytes.
type instruction []byte

func (i instruction) immediate() int {
	r := reader(i[1:])
	return r.unsigned()
}

// isLargePositive reports whether a constant is in the range of code addresses.
func (i instruction) isLargePositive() bool {
	return i[len(i)-1] < 0x40 && i.immediate() >= 1<<28 && len(i) < 8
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

func rewriteCode(r reader) []byte {
	count := r.unsigned()
	out := binary.AppendUvarint(nil, uint64(count))
	for range count {
		body := rewriteFunction(r.take(r.unsigned()))
		out = append(binary.AppendUvarint(out, uint64(len(body))), body...)
	}
	return out
}

func rewriteFunction(body reader) []byte {
	r := body
	groups := r.unsigned()
	locals := r
	for range groups {
		r.unsigned()
		r.take(1)
	}
	locals = locals[:len(locals)-len(r)]
	var code []instruction
	for len(r) > 0 {
		code = append(code, r.instruction())
	}
	// The runtime's assembly has other shapes, and stays as it is.
	d := findDispatcher(code)
	stackPointer := []byte{1, typeI32}
	if d.levels == nil || !bytes.HasPrefix(locals, stackPointer) {
		return body
	}
	header := slices.Concat(binary.AppendUvarint(nil, uint64(groups+1)), stackPointer, []byte{1, typeI64}, locals[len(stackPointer):])
	return d.rewriteBranches(header, shareReturnAddresses(code))
}

// ownAddress is the local that shareReturnAddresses adds, after Go's for the block and the stack pointer.
const ownAddress = 2

// shareReturnAddresses spells the return address that each call pushes as the function's own address
// plus the number of a block, so that calls look alike from one function to the next. An optimising
// host folds the sum again.
func shareReturnAddresses(code []instruction) []instruction {
	const blockBits = 0xffff
	out, address := make([]instruction, 2, len(code)), 0
	for n, i := range code {
		switch {
		case i[0] >= opLocalGet && i[0] <= opLocalTee && i.immediate() >= ownAddress:
			i = binary.AppendUvarint([]byte{i[0]}, uint64(i.immediate()+1))
		case i[0] == opI64Const && n >= 2 && code[n-2][0] == opGlobalSet && code[n+1][0] == opI64Store && i.isLargePositive():
			if address == 0 {
				address = i.immediate() &^ blockBits
			}
			if i.immediate()&^blockBits == address {
				out = append(out, instruction{opLocalGet, ownAddress}, appendSigned([]byte{opI64Const}, i.immediate()&blockBits))
				i = instruction{opI64Add}
			}
		}
		out = append(out, i)
	}
	out[0], out[1] = appendSigned([]byte{opI64Const}, address), instruction{opLocalSet, ownAddress}
	return out
}
