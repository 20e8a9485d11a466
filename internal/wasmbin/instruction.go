package wasmbin

// Instruction reads an instruction of WebAssembly 2.0 or a tail call. It returns the opcode, and
// after a prefix the number that follows it.
func (r *Reader) Instruction() (op byte, number uint32) {
	switch op = r.Byte(); {
	case op >= Block && op <= If, op == I32Const, op == I64Const:
		r.Int()
	case op == Br, op == BrIf, op == Call, op == ReturnCall, op >= LocalGet && op <= TableSet,
		op == MemorySize, op == MemoryGrow, op == RefNull, op == RefFunc:
		r.Uint()
	case op == CallIndirect, op == ReturnCallIndirect, op >= I32Load && op <= I64Store32:
		r.skipNumbers(2)
	case op == BrTable:
		r.skipNumbers(r.Count() + 1)
	case op == SelectTyped:
		r.Bytes()
	case op == F32Const:
		r.Take(4)
	case op == F64Const:
		r.Take(8)
	case op == PrefixMisc:
		switch number = r.Uint(); {
		case number == MemoryInit, number == MemoryCopy, number == TableInit, number == TableCopy:
			r.skipNumbers(2)
		case number > MemoryInit:
			r.Uint()
		}
	case op == PrefixSIMD:
		number = r.Uint()
		r.skipSIMD(number)
	case op <= Nop, op == Else, op == End, op == Return, op == Drop, op == Select, op >= I32Eqz && op <= I64Extend32S, op == RefIsNull:
	default:
		r.Fail("the instruction %#02x is of a WebAssembly feature that is not supported", op)
	}
	return op, number
}

func (r *Reader) skipNumbers(n int) {
	for range n {
		r.Uint()
	}
}

func (r *Reader) skipSIMD(number uint32) {
	switch {
	case number <= 0x0b, number == 0x5c, number == 0x5d: // loads and the store
		r.skipNumbers(2)
	case number == 0x0c, number == 0x0d: // v128.const and i8x16.shuffle
		r.Take(16)
	case number >= 0x15 && number <= 0x22: // one lane
		r.Byte()
	case number >= 0x54 && number <= 0x5b: // one lane, in memory
		r.skipNumbers(2)
		r.Byte()
	}
}
