package ir

import "math"

// A ConstKind says which accessors apply to a constant.
type ConstKind uint8

// The kinds of constant.
const (
	ConstNone         ConstKind = iota // not a constant
	ConstInt                           // has IntValue and IntWords
	ConstFloat                         // has FloatBits
	ConstZero                          // null, none or zeroinitializer
	ConstUndef                         //
	ConstPoison                        //
	ConstBytes                         // an array of i8; has BytesValue
	ConstGlobal                        // has GlobalOf
	ConstAsm                           // has AsmOf
	ConstAggregate                     // an array, struct or vector of its ConstOperands
	ConstSplat                         // a vector of its one operand
	ConstExpr                          // has ExprOf
	ConstBlockAddress                  // its operand is the function; has AddressedBlock
	ConstDSOLocal                      // dso_local_equivalent of its operand
	ConstNoCFI                         // no_cfi of its operand
	ConstPtrAuth                       // its operands: pointer, key, then optional discriminators
)

// A constant's record is its kind, its type, then words whose meaning the kind gives.
const (
	constHeader = 2
	exprHeader  = constHeader + 5
)

func (m *Module) makeConst(kind ConstKind, t Type, words ...uint32) Value {
	key := append(make([]uint32, 0, 16), uint32(kind), uint32(t))
	return makeValue(ValueConst, m.consts.intern(append(key, words...)))
}

func (m *Module) constRecord(v Value) []uint32 { return *m.consts.at(v.index()) }

// NumConsts returns a bound on the Index of the module's constants.
func (m *Module) NumConsts() int { return m.consts.count() }

// ConstAt returns the constant with an Index.
func ConstAt(index int) Value { return makeValue(ValueConst, uint32(index)) }

// ConstKind returns the kind of a constant, and ConstNone for any other value.
func (m *Module) ConstKind(v Value) ConstKind {
	if !v.IsConst() {
		return ConstNone
	}
	return ConstKind(m.constRecord(v)[0])
}

// ConstType returns the type of a constant.
func (m *Module) ConstType(v Value) Type { return Type(m.constRecord(v)[1]) }

// Int returns n, truncated or sign-extended to the integer type t.
func (m *Module) Int(t Type, n int64) Value {
	if bits := m.Bits(t); bits < 64 {
		n = n << (64 - bits) >> (64 - bits)
	}
	return makeValue(ValueConst, m.consts.intern([]uint32{uint32(ConstInt), uint32(t), uint32(n), uint32(n >> 32)}))
}

// Bool returns true or false as an i1.
func (m *Module) Bool(b bool) Value { return m.Int(I1, int64(flagIf(b, 1))) }

// WideInt returns a two's-complement number, least significant word first, truncated or
// sign-extended to the integer type t.
func (m *Module) WideInt(t Type, words []uint64) Value {
	bits := m.Bits(t)
	n := min(len(words), (bits+63)/64)
	if n == 0 {
		return m.Int(t, 0)
	}
	top := int64(words[n-1])
	if spare := 64*n - bits; spare > 0 {
		top = top << spare >> spare
	}
	// The shortest form is the one that is interned.
	for n > 1 && top == int64(words[n-2])>>63 {
		n--
		top = int64(words[n-1])
	}
	halves := make([]uint32, 0, 2*n)
	for _, w := range words[:n-1] {
		halves = append(halves, uint32(w), uint32(w>>32))
	}
	return m.makeConst(ConstInt, t, append(halves, uint32(top), uint32(top>>32))...)
}

// IntValue returns the signed value of an integer constant; true as an i1 is -1.
// It reports false for any other value, and for a number that needs more than 64 bits.
func (m *Module) IntValue(v Value) (int64, bool) {
	if !v.IsConst() {
		return 0, false
	}
	record := m.constRecord(v)
	if len(record) != constHeader+2 || ConstKind(record[0]) != ConstInt {
		return 0, false
	}
	return int64(join(record[2], record[3])), true
}

// UintValue is IntValue for the unsigned value.
func (m *Module) UintValue(v Value) (uint64, bool) {
	if m.ConstKind(v) != ConstInt {
		return 0, false
	}
	record, bits := m.constRecord(v)[constHeader:], m.Bits(m.ConstType(v))
	n := join(record[0], record[1])
	if bits <= 64 {
		return n << (64 - bits) >> (64 - bits), true
	}
	return n, len(record) == 2 && int64(n) >= 0 || len(record) == 4 && record[2]|record[3] == 0
}

// IntWords returns an integer constant in the shortest form that WideInt takes.
func (m *Module) IntWords(v Value) []uint64 {
	halves := m.constRecord(v)[constHeader:]
	words := make([]uint64, len(halves)/2)
	for i := range words {
		words[i] = join(halves[2*i], halves[2*i+1])
	}
	return words
}

// FloatFromBits returns the constant of a floating-point type with the given encoding.
// For x86_fp80, high is the sign and exponent; for ppc_fp128, low is the larger double.
func (m *Module) FloatFromBits(t Type, low, high uint64) Value {
	return m.makeConst(ConstFloat, t, uint32(low), uint32(low>>32), uint32(high), uint32(high>>32))
}

// Float32 returns a float constant.
func (m *Module) Float32(x float32) Value {
	return m.FloatFromBits(Float, uint64(math.Float32bits(x)), 0)
}

// Float64 returns a double constant.
func (m *Module) Float64(x float64) Value { return m.FloatFromBits(Double, math.Float64bits(x), 0) }

// FloatBits returns the encoding of a floating-point constant.
func (m *Module) FloatBits(v Value) (low, high uint64) {
	record := m.constRecord(v)
	return join(record[2], record[3]), join(record[4], record[5])
}

// Zero returns the constant of a type whose bits are all zero.
func (m *Module) Zero(t Type) Value {
	switch m.Kind(t) {
	case KindInt, KindByte:
		return m.Int(t, 0)
	case KindFloat:
		return m.FloatFromBits(t, 0, 0)
	}
	return m.makeConst(ConstZero, t)
}

// IsZero reports whether v is what Zero returns for its type.
func (m *Module) IsZero(v Value) bool {
	switch m.ConstKind(v) {
	case ConstInt:
		n, ok := m.IntValue(v)
		return ok && n == 0
	case ConstFloat:
		low, high := m.FloatBits(v)
		return low|high == 0
	}
	return m.ConstKind(v) == ConstZero
}

// Undef returns the undefined value of a type.
func (m *Module) Undef(t Type) Value { return m.makeConst(ConstUndef, t) }

// Poison returns the poison value of a type. For a token, which has none, it is "none".
func (m *Module) Poison(t Type) Value {
	if t == Token {
		return m.Zero(t)
	}
	return m.makeConst(ConstPoison, t)
}

// IsUndefined reports whether v is undef or poison.
func (m *Module) IsUndefined(v Value) bool {
	kind := m.ConstKind(v)
	return kind == ConstUndef || kind == ConstPoison
}

// Bytes returns an array of i8. It adds no terminating zero.
func (m *Module) Bytes(s string) Value {
	return m.makeConst(ConstBytes, m.ArrayType(uint64(len(s)), I8), m.internText(s))
}

// BytesValue returns the content of a ConstBytes.
func (m *Module) BytesValue(v Value) string { return m.text(m.constRecord(v)[2]) }

// Aggregate returns an array, struct or vector of constants.
func (m *Module) Aggregate(t Type, elems ...Value) Value {
	return m.Compound(ConstAggregate, t, elems...)
}

// Compound returns a constant that is only its operands: a ConstAggregate, ConstSplat,
// ConstDSOLocal, ConstNoCFI or ConstPtrAuth. Operandless ConstUndef and ConstPoison work too.
func (m *Module) Compound(kind ConstKind, t Type, operands ...Value) Value {
	return m.makeConst(kind, t, handles[uint32](operands)...)
}

// ConstOperands returns the constants that a constant is made of. A global has none.
func (m *Module) ConstOperands(v Value) []Value {
	record := m.constRecord(v)
	switch kind := ConstKind(record[0]); {
	case kind < ConstAggregate:
		return nil
	case kind == ConstExpr:
		return handles[Value](record[exprHeader:])
	case kind == ConstBlockAddress:
		return handles[Value](record[constHeader : constHeader+1])
	}
	return handles[Value](record[constHeader:])
}

// An Expr is a constant expression. Its fields mean what they do in an instruction.
type Expr struct {
	Op       Opcode
	Pred     Predicate
	Flags    Flags
	Type     Type
	Elem     Type
	Operands []Value
	// InRange is a getelementptr's inrange(low, high), as an array of two i64, or 0.
	InRange Value
	// InRangeOperand is the operand that LLVM 18 and older mark inrange, or 0.
	InRangeOperand int
}

// ConstExpr returns a constant expression. A bitcast that changes nothing is its operand.
func (m *Module) ConstExpr(e Expr) Value {
	if e.Op == OpBitCast && m.ConstType(e.Operands[0]) == e.Type {
		return e.Operands[0]
	}
	words := append(make([]uint32, 0, 12),
		uint32(e.Op)|uint32(e.Pred)<<8, uint32(e.Flags), uint32(e.Elem), uint32(e.InRange), uint32(e.InRangeOperand))
	return m.makeConst(ConstExpr, e.Type, append(words, handles[uint32](e.Operands)...)...)
}

// ExprOf returns the parts of a ConstExpr.
func (m *Module) ExprOf(v Value) Expr {
	r := m.constRecord(v)
	return Expr{
		Type: Type(r[1]), Op: Opcode(r[2]), Pred: Predicate(r[2] >> 8), Flags: Flags(r[3]), Elem: Type(r[4]),
		InRange: Value(r[5]), InRangeOperand: int(r[6]), Operands: handles[Value](r[exprHeader:]),
	}
}

// StripConstCasts returns the constant behind any casts and getelementptrs of all zeros.
func (m *Module) StripConstCasts(v Value) Value {
	for m.ConstKind(v) == ConstExpr {
		e := m.ExprOf(v)
		if e.Op != OpBitCast && e.Op != OpAddrSpaceCast && e.Op != OpGetElementPtr {
			break
		}
		for _, index := range e.Operands[1:] {
			if !m.IsZero(index) {
				return v
			}
		}
		v = e.Operands[0]
	}
	return v
}

// An Asm is inline assembly, which only a call can use, as its callee.
type Asm struct {
	Type                                 Type // a function type
	Text, Constraints                    string
	SideEffect, AlignStack, Intel, Throw bool
}

// InlineAsm returns assembly as a callee.
func (m *Module) InlineAsm(a Asm) Value {
	flags := flagIf(a.SideEffect, 1) | flagIf(a.AlignStack, 2) | flagIf(a.Intel, 4) | flagIf(a.Throw, 8)
	return m.makeConst(ConstAsm, Ptr, uint32(a.Type), m.internText(a.Text), m.internText(a.Constraints), flags)
}

// AsmOf returns the parts of a ConstAsm.
func (m *Module) AsmOf(v Value) Asm {
	r := m.constRecord(v)
	return Asm{
		Type: Type(r[2]), Text: m.text(r[3]), Constraints: m.text(r[4]),
		SideEffect: r[5]&1 != 0, AlignStack: r[5]&2 != 0, Intel: r[5]&4 != 0, Throw: r[5]&8 != 0,
	}
}

// BlockAddress returns the address of one of the function's blocks.
func (f *Function) BlockAddress(b Block) Value {
	if f.blocks[b].address == 0 {
		f.Module.bindBlockAddress(f.Module.newBlockAddress(f.Value()), f, b)
	}
	return f.blocks[b].address
}

// HasAddress reports whether a blockaddress constant names the block.
func (f *Function) HasAddress(b Block) bool { return f.blocks[b].address != 0 }

// HasAddressedBlock reports whether a blockaddress constant names any of the function's blocks.
func (f *Function) HasAddressedBlock() bool {
	for b := range f.Blocks() {
		if f.HasAddress(b) {
			return true
		}
	}
	return false
}

// AddressedBlock returns the function and block that a ConstBlockAddress names.
func (m *Module) AddressedBlock(v Value) (*Function, Block) {
	record := m.constRecord(v)
	return m.FunctionOf(Value(record[2])), Block(record[3])
}

func (m *Module) newBlockAddress(function Value) Value {
	return makeValue(ValueConst, m.consts.unique(uint32(ConstBlockAddress), uint32(m.ConstType(function)), uint32(function), 0))
}

func (m *Module) bindBlockAddress(v Value, f *Function, b Block) {
	m.constRecord(v)[3] = uint32(b)
	f.blocks[b].address = v
}
