package ir

import "github.com/tenon/tenon/internal/align"

// A Value is an operand: an instruction, argument or block of one function, or a constant,
// global or piece of metadata of the module. The zero Value is none.
type Value uint32

// A ValueKind says which table a Value is in.
type ValueKind uint8

// The kinds of value. Globals are constants.
const (
	ValueNone ValueKind = iota
	ValueConst
	ValueMetadata
	ValueInst
	ValueArg
	ValueBlock
	// ValueForward stands, while a function is being read, for a value that is not yet defined.
	ValueForward
)

const (
	valueIndexBits = 29
	valueIndexMask = 1<<valueIndexBits - 1
)

func makeValue(kind ValueKind, index uint32) Value {
	return Value(uint32(kind)<<valueIndexBits | index)
}

// Kind returns the kind of the value.
func (v Value) Kind() ValueKind { return ValueKind(v >> valueIndexBits) }

// Index returns the value's position among those of its kind; an argument's is its number.
func (v Value) Index() int { return int(v & valueIndexMask) }

func (v Value) index() uint32 { return uint32(v & valueIndexMask) }

// IsConst reports whether v is a constant or a global.
func (v Value) IsConst() bool { return v.Kind() == ValueConst }

// IsLocal reports whether v is an instruction or an argument.
func (v Value) IsLocal() bool { return v.Kind() == ValueInst || v.Kind() == ValueArg }

// Inst returns the instruction that v is, or 0.
func (v Value) Inst() Inst {
	if v.Kind() != ValueInst {
		return 0
	}
	return Inst(v.index())
}

// Block returns the block that v is, or 0.
func (v Value) Block() Block {
	if v.Kind() != ValueBlock {
		return 0
	}
	return Block(v.index())
}

// Arg returns a function's argument, counted from 0.
func Arg(n int) Value { return makeValue(ValueArg, uint32(n)) }

// An Inst is an instruction of one function.
type Inst uint32

// Value returns the instruction's result.
func (i Inst) Value() Value { return makeValue(ValueInst, uint32(i)) }

// A Block is a basic block of one function.
type Block uint32

// Value returns the block as an operand.
func (b Block) Value() Value { return makeValue(ValueBlock, uint32(b)) }

// An Align is an alignment, stored as one more than its logarithm. Zero means that none is given.
type Align uint8

// MaxAlign is the largest alignment, in bytes.
const MaxAlign = 1 << 32

// AlignOf returns the largest alignment that divides bytes, or none for 0.
func AlignOf(bytes uint64) Align {
	if bytes == 0 {
		return 0
	}
	a := Align(1)
	for ; bytes&1 == 0; bytes >>= 1 {
		a++
	}
	return a
}

// Bytes returns the alignment in bytes, or 0 if none is given.
func (a Align) Bytes() uint64 { return 1 << a >> 1 }

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, to uint64) uint64 { return align.Up(n, to) }
