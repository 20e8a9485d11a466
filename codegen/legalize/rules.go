package legalize

import "github.com/tenon/tenon/core/ir"

// Rules say what a target has.
type Rules struct {
	ABI ABI
	// Vectors says that there are registers for vectors of 128 bits.
	Vectors bool
	// WideRegisters says that the ABI passes vectors of more than 128 bits in one register, which is refused.
	WideRegisters bool
	// SwapPair, unless it is nil, is assembly for a sequentially consistent cmpxchg of 16 bytes. It takes a pointer, the
	// two words that are expected and the two new ones, and gives the two that it found. Its Type is not used.
	SwapPair *ir.Asm
	// Has reports whether the back end selects instructions for an operation. It is asked about every
	// intrinsic and atomicrmw, every operation on vectors that computes, unsigned conversions between
	// integers and floating point, and divisions by a constant.
	Has func(Operation) bool
}

// An ABI says how values are passed, what a va_list and a long double are, and what the system has.
//
// Results that its registers cannot hold go through memory, whose address becomes a first parameter with sret.
type ABI uint8

// The ABIs. The native ones have exceptions, and honour the ssp attributes through llvm.stackguard and llvm.stackprotector.
const (
	WebAssembly ABI = iota
	SystemV         // of x86-64, the only one in which x86_fp80 is legal
	AAPCS
)

// An Operation is an instruction on legal types, without its operands.
type Operation struct {
	Op        ir.Opcode
	Intrinsic ir.IntrinsicID // if Op is a call
	Type      ir.Type        // of the result
	From      ir.Type        // of the first operand or argument, if there is one
	Pred      ir.Predicate
	RMW       ir.RMWOp
	// Constant says that the right operand of a binary operation is a constant, the same in all lanes;
	// or that the size of a memory intrinsic is a constant small enough for plain loads and stores.
	Constant bool
}

// PartAttr is a string attribute of a parameter or an argument that continues the one before it.
// Such parts go all in consecutive registers or all on the stack, where the attribute's value is
// the distance between them in bytes. The first part has any alignstack.
const PartAttr = "tenon-part"

// PairAttr marks the first of two parts that are an integer of 128 bits.
const PairAttr = "tenon-pair"

// IsIgnored reports whether a call of an intrinsic needs no code. Its arguments may be of any type.
func IsIgnored(id ir.IntrinsicID) bool {
	switch id {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd, ir.IntrAssume, ir.IntrNoaliasScopeDecl, ir.IntrInvariantEnd,
		ir.IntrSideeffect, ir.IntrDonothing, ir.IntrVarAnnotation, ir.IntrVaEnd, ir.IntrFakeUse, ir.IntrPseudoprobe,
		ir.IntrCodeviewAnnotation, ir.IntrDbgDeclare, ir.IntrDbgValue, ir.IntrDbgAssign, ir.IntrDbgLabel:
		return true
	}
	return false
}

// IsIdentity reports whether an intrinsic returns its first argument and does nothing else.
func IsIdentity(id ir.IntrinsicID) bool {
	switch id {
	case ir.IntrExpect, ir.IntrExpectWithProbability, ir.IntrLaunderInvariantGroup, ir.IntrStripInvariantGroup,
		ir.IntrAnnotation, ir.IntrPtrAnnotation, ir.IntrSsaCopy, ir.IntrArithmeticFence, ir.IntrPreserveStaticOffset:
		return true
	}
	return false
}

// Address takes apart a constant that is a global, a blockaddress or null, plus an offset, as a
// pointer or an integer of the same width. The base is 0 for null.
func Address(m *ir.Module, v ir.Value) (base ir.Value, offset int64, ok bool) {
	for layout := m.Layout(); ; v = m.ConstOperands(v)[0] {
		switch m.ConstKind(v) {
		case ir.ConstGlobal, ir.ConstBlockAddress:
			return v, offset, true
		case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
			return 0, offset, true
		case ir.ConstInt:
			n, ok := m.IntValue(v)
			return 0, offset + n, ok
		case ir.ConstDSOLocal, ir.ConstNoCFI:
			continue
		case ir.ConstExpr:
		default:
			return 0, 0, false
		}
		e := m.ExprOf(v)
		if width := layout.BitSize(ir.Ptr); m.Kind(e.Type) == ir.KindVector || layout.BitSize(e.Type) != width ||
			layout.BitSize(m.ConstType(e.Operands[0])) != width {
			return 0, 0, false
		}
		var n int64
		switch e.Op {
		case ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
			ok = true
		case ir.OpGetElementPtr:
			n, ok = layout.IndexOffset(e.Elem, e.Operands[1:])
		case ir.OpAdd:
			n, ok = m.IntValue(e.Operands[1])
		default:
			ok = false
		}
		if !ok {
			return 0, 0, false
		}
		offset += n
	}
}

// Splat returns the integer that a constant is, or has in every lane that is defined.
func Splat(m *ir.Module, v ir.Value) (n int64, ok bool) {
	switch m.ConstKind(v) {
	case ir.ConstInt:
		return m.IntValue(v)
	case ir.ConstZero:
		return 0, true
	case ir.ConstSplat, ir.ConstAggregate:
		var only ir.Value
		for _, lane := range m.ConstOperands(v) {
			if m.IsUndefined(lane) {
				continue
			}
			if only != 0 && lane != only {
				return 0, false
			}
			only = lane
		}
		return m.IntValue(only)
	}
	return 0, false
}

// Mask appends the indices of a shufflevector's mask, with -1 for a lane that is poison.
func Mask(dst []int, m *ir.Module, mask ir.Value) []int {
	for n := range int(m.Len(m.ConstType(mask))) {
		index, ok := m.UintValue(constMember(m, mask, n))
		if dst = append(dst, int(index)); !ok {
			dst[len(dst)-1] = -1
		}
	}
	return dst
}

// constMember returns an element of a constant aggregate or vector that is not an expression.
func constMember(m *ir.Module, v ir.Value, n int) ir.Value {
	t := m.Member(m.ConstType(v), uint64(n))
	switch m.ConstKind(v) {
	case ir.ConstAggregate:
		return m.ConstOperands(v)[n]
	case ir.ConstSplat:
		return m.ConstOperands(v)[0]
	case ir.ConstBytes:
		return m.Int(ir.I8, int64(m.BytesValue(v)[n]))
	case ir.ConstZero:
		return m.Zero(t)
	}
	return m.Poison(t)
}
