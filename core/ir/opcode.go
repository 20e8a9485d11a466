package ir

// An Opcode is the operation of an instruction. The comments give the operands, in order.
type Opcode uint8

// The opcodes.
const (
	OpNone Opcode = iota // an erased instruction

	OpRet         // [value]
	OpBr          // target | condition, then, else
	OpSwitch      // value, default, (constant, block)...
	OpIndirectBr  // address, block...
	OpInvoke      // callee, argument..., bundle operand..., normal, unwind
	OpCallBr      // callee, argument..., bundle operand..., default, indirect...
	OpResume      // exception
	OpCatchSwitch // parent pad, handler..., [unwind, unless UnwindToCaller]
	OpCatchRet    // pad, target
	OpCleanupRet  // pad, [unwind]
	OpUnreachable

	OpFNeg // value

	OpAdd // left, right; and so on to OpXor
	OpFAdd
	OpSub
	OpFSub
	OpMul
	OpFMul
	OpUDiv
	OpSDiv
	OpFDiv
	OpURem
	OpSRem
	OpFRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor

	OpTrunc // value; and so on to OpPtrToAddr
	OpZExt
	OpSExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpFPTrunc
	OpFPExt
	OpPtrToInt
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast
	OpPtrToAddr

	OpAlloca         // count
	OpLoad           // pointer
	OpStore          // value, pointer
	OpGetElementPtr  // pointer, index...
	OpFence          //
	OpCmpXchg        // pointer, expected, new
	OpAtomicRMW      // pointer, value
	OpICmp           // left, right
	OpFCmp           // left, right
	OpPhi            // (value, block)...
	OpSelect         // condition, then, else
	OpCall           // callee, argument..., bundle operand...
	OpVAArg          // list
	OpExtractElement // vector, index
	OpInsertElement  // vector, element, index
	OpShuffleVector  // left, right, mask
	OpExtractValue   // aggregate, index... (each an i32 constant)
	OpInsertValue    // aggregate, value, index...
	OpFreeze         // value
	OpLandingPad     // clause...; one of array type is a filter
	OpCatchPad       // catchswitch, argument...
	OpCleanupPad     // parent pad, argument...

	// A location is a local, a constant, or metadata (an empty node) for none. There is one, or
	// any number with the flag ArgList.
	OpDbgValue        // variable, expression, location...
	OpDbgDeclare      // variable, expression, location...
	OpDbgDeclareValue // variable, expression, location...
	OpDbgAssign       // variable, expression, assignment ID, address expression, address, location...
	OpDbgLabel        // label

	NumOpcodes
)

// Flags are the keywords that an instruction either has or lacks.
type Flags uint32

// The flags, in the order that they are written.
const (
	Tail Flags = 1 << iota
	MustTail
	NoTail
	InBounds // implies NUSW, which is then not set
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	SameSign
	Reassoc
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	Contract
	ApproxFunc
	NNeg
	Weak
	Volatile
	Elementwise // of an atomicrmw: each element of the vector is atomic on its own
	InAlloca
	SwiftError
	Cleanup // of a landingpad
	UnwindToCaller
	ArgList // of a debug record

	FastMath  = Reassoc | NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | Contract | ApproxFunc
	TailFlags = Tail | MustTail | NoTail
	// PoisonFlags are those that make a result poison when their promise is broken.
	PoisonFlags = InBounds | NUSW | NUW | NSW | Exact | Disjoint | NNeg | SameSign | NoNaNs | NoInfs
)

// FlagKeywords spells the flags that are written next to an opcode.
var FlagKeywords = Enum{
	{"tail", uint64(Tail)}, {"musttail", uint64(MustTail)}, {"notail", uint64(NoTail)},
	{"inbounds", uint64(InBounds)}, {"nusw", uint64(NUSW)}, {"nuw", uint64(NUW)}, {"nsw", uint64(NSW)},
	{"exact", uint64(Exact)}, {"disjoint", uint64(Disjoint)}, {"samesign", uint64(SameSign)},
	{"fast", uint64(FastMath)}, {"reassoc", uint64(Reassoc)}, {"nnan", uint64(NoNaNs)}, {"ninf", uint64(NoInfs)},
	{"nsz", uint64(NoSignedZeros)}, {"arcp", uint64(AllowReciprocal)}, {"contract", uint64(Contract)},
	{"afn", uint64(ApproxFunc)}, {"nneg", uint64(NNeg)}, {"weak", uint64(Weak)}, {"volatile", uint64(Volatile)},
	{"elementwise", uint64(Elementwise)}, {"inalloca", uint64(InAlloca)}, {"swifterror", uint64(SwiftError)},
}

var opcodes = [NumOpcodes]struct {
	name  string
	flags Flags // those that may follow the name
	code  uint8 // of a binary operation or a cast, in bitcode
}{
	OpRet: {name: "ret"}, OpBr: {name: "br"}, OpSwitch: {name: "switch"}, OpIndirectBr: {name: "indirectbr"},
	OpInvoke: {name: "invoke"}, OpCallBr: {name: "callbr"}, OpResume: {name: "resume"},
	OpCatchSwitch: {name: "catchswitch"}, OpCatchRet: {name: "catchret"}, OpCleanupRet: {name: "cleanupret"},
	OpUnreachable: {name: "unreachable"},

	OpFNeg: {"fneg", FastMath, 0},
	OpAdd:  {"add", NUW | NSW, 0}, OpFAdd: {"fadd", FastMath, 0},
	OpSub: {"sub", NUW | NSW, 1}, OpFSub: {"fsub", FastMath, 1},
	OpMul: {"mul", NUW | NSW, 2}, OpFMul: {"fmul", FastMath, 2},
	OpUDiv: {"udiv", Exact, 3}, OpSDiv: {"sdiv", Exact, 4}, OpFDiv: {"fdiv", FastMath, 4},
	OpURem: {"urem", 0, 5}, OpSRem: {"srem", 0, 6}, OpFRem: {"frem", FastMath, 6},
	OpShl: {"shl", NUW | NSW, 7}, OpLShr: {"lshr", Exact, 8}, OpAShr: {"ashr", Exact, 9},
	OpAnd: {"and", 0, 10}, OpOr: {"or", Disjoint, 11}, OpXor: {"xor", 0, 12},

	OpTrunc: {"trunc", NUW | NSW, 0}, OpZExt: {"zext", NNeg, 1}, OpSExt: {"sext", 0, 2},
	OpFPToUI: {"fptoui", 0, 3}, OpFPToSI: {"fptosi", 0, 4}, OpUIToFP: {"uitofp", FastMath | NNeg, 5}, OpSIToFP: {"sitofp", FastMath, 6},
	OpFPTrunc: {"fptrunc", FastMath, 7}, OpFPExt: {"fpext", FastMath, 8},
	OpPtrToInt: {"ptrtoint", 0, 9}, OpIntToPtr: {"inttoptr", 0, 10}, OpBitCast: {"bitcast", 0, 11},
	OpAddrSpaceCast: {"addrspacecast", 0, 12}, OpPtrToAddr: {"ptrtoaddr", 0, 13},

	OpAlloca: {"alloca", InAlloca | SwiftError, 0}, OpLoad: {"load", Volatile, 0}, OpStore: {"store", Volatile, 0},
	OpGetElementPtr: {"getelementptr", InBounds | NUSW | NUW, 0}, OpFence: {name: "fence"},
	OpCmpXchg: {"cmpxchg", Weak | Volatile, 0}, OpAtomicRMW: {"atomicrmw", Volatile | Elementwise, 0},
	OpICmp: {"icmp", SameSign, 0}, OpFCmp: {"fcmp", FastMath, 0}, OpPhi: {"phi", FastMath, 0},
	OpSelect: {"select", FastMath, 0}, OpCall: {"call", FastMath, 0}, OpVAArg: {name: "va_arg"},
	OpExtractElement: {name: "extractelement"}, OpInsertElement: {name: "insertelement"},
	OpShuffleVector: {name: "shufflevector"}, OpExtractValue: {name: "extractvalue"},
	OpInsertValue: {name: "insertvalue"}, OpFreeze: {name: "freeze"}, OpLandingPad: {name: "landingpad"},
	OpCatchPad: {name: "catchpad"}, OpCleanupPad: {name: "cleanuppad"},

	OpDbgValue: {name: "dbg_value"}, OpDbgDeclare: {name: "dbg_declare"}, OpDbgDeclareValue: {name: "dbg_declare_value"},
	OpDbgAssign: {name: "dbg_assign"}, OpDbgLabel: {name: "dbg_label"},
}

// String returns the opcode's keyword.
func (op Opcode) String() string { return opcodes[op].name }

// AllowedFlags returns the flags that may follow the opcode's keyword in the newest release: see FlagsSince.
func (op Opcode) AllowedFlags() Flags { return opcodes[op].flags }

// Code returns the number that bitcode gives a unary or binary operation or a cast.
func (op Opcode) Code() uint8 { return opcodes[op].code }

// IsTerminator reports whether the opcode ends a block.
func (op Opcode) IsTerminator() bool { return op >= OpRet && op <= OpUnreachable }

// IsBinary reports whether the opcode is arithmetic or logic on two operands.
func (op Opcode) IsBinary() bool { return op >= OpAdd && op <= OpXor }

// IsFloatArithmetic reports whether the opcode is fneg or a binary operation on floating point.
func (op Opcode) IsFloatArithmetic() bool {
	return op >= OpFNeg && op <= OpXor && opcodes[op].flags == FastMath
}

// IsCast reports whether the opcode is a conversion.
func (op Opcode) IsCast() bool { return op >= OpTrunc && op <= OpPtrToAddr }

// IsCall reports whether the opcode is call, invoke or callbr.
func (op Opcode) IsCall() bool { return op == OpCall || op == OpInvoke || op == OpCallBr }

// IsPad reports whether the opcode starts a block that exceptions unwind to.
func (op Opcode) IsPad() bool { return op >= OpLandingPad && op <= OpCleanupPad || op == OpCatchSwitch }

// IsDebug reports whether the opcode is a debug record.
func (op Opcode) IsDebug() bool { return op >= OpDbgValue }

// The operands of debug records.
const (
	DbgVariable = iota // or the label
	DbgExpression
	DbgAssignID
	DbgAddressExpression
	DbgAddress
)

// FirstLocation returns the operand at which a debug record's locations start.
func (op Opcode) FirstLocation() int {
	switch op {
	case OpDbgAssign:
		return DbgAddress + 1
	case OpDbgLabel:
		return DbgVariable + 1
	}
	return DbgExpression + 1
}

// DebugIntrinsic returns the function that LLVM 18 and older call in place of a debug record.
func (op Opcode) DebugIntrinsic() string {
	switch op {
	case OpDbgValue, OpDbgDeclareValue:
		return IntrDbgValue.String()
	case OpDbgDeclare:
		return IntrDbgDeclare.String()
	case OpDbgAssign:
		return IntrDbgAssign.String()
	case OpDbgLabel:
		return IntrDbgLabel.String()
	}
	return ""
}

// DebugOpcode returns the debug record that a call of the named function stands for, or OpNone.
func DebugOpcode(function string) Opcode {
	for op := OpDbgValue; op < NumOpcodes; op++ {
		if op.DebugIntrinsic() == function {
			return op
		}
	}
	return OpNone
}
