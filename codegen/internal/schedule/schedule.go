// Package schedule decides, for a legal function, the order of its blocks and where each instruction
// is evaluated. It records every use of every value at the position where the machine code needs it.
//
// Most instructions are computed where they stand. One whose users can absorb it is deferred: it has no
// code and no register of its own, and its operands stay live up to each user, which evaluates it.
//
//	%p = getelementptr i32, ptr %a, i64 %i    ; deferred
//	%x = load i32, ptr %p                     ; deferred
//	%c = icmp slt i32 %x, 7                   ; deferred
//	br i1 %c, label %then, label %else        ; cmpl $7, (%a,%i,4); jl then
//
// Deferring is only ever a matter of speed: a user that has no pattern for a deferred operand computes it into a temporary.
package schedule

import (
	"math/bits"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// An ID numbers the instructions and then the parameters of a function. 0 is none.
type ID int32

// A Kind says how a value comes to be.
type Kind uint8

// The kinds of value.
const (
	Dead     Kind = iota // nothing needs it
	Computed             // where it stands, into a register
	Deferred             // by each user
	Alias                // it has the bits of its Same, and that value's register
	Slot                 // an address in the frame, which is computed wherever it is needed
)

// A Value is what is known about an instruction's result or a parameter.
type Value struct {
	Kind  Kind
	Class Class
	Bytes uint8 // that it takes when spilled
	// Spans says that it is used outside the block that defines it.
	Spans bool
	// Argument is the number, from 1, of the register of its class that a call wants it in, or Callee.
	Argument uint8
	roles    role
	access   uint8 // the bytes that its users load or store, or mixedAccess
	depth    uint8 // how many deferred instructions lie between it and a user

	Block     int32 // that defines it; until then, the block of some use
	Def, Last int32 // the positions of its definition and its last use
	Uses      int32 // the first of its Uses
	count     int32
	user      ir.Inst  // one of its users
	Same      ir.Value // for an Alias
	Phi       ID       // a phi that it feeds
	address   int32    // for a getelementptr, its index in Plan.addresses
}

// Callee is the Argument of a value that is called.
const Callee = 0xff

// A Use is a position that needs a value.
type Use struct {
	Position, Block int32
	Next            int32 // among the value's; 0 ends the list
}

// A Copy gives a phi its value on one edge.
type Copy struct {
	Phi  ID
	From ir.Value
	To   int32 // the phi's block
	Next int32 // among the copies of the edge's source; those to one block are neighbours
}

// A Block is a reachable basic block.
type Block struct {
	IR ir.Block
	// Entry and Exit are the positions before its first instruction and after its terminator.
	// Phis are defined at the one, and their operands are used at the other.
	Entry, Exit int32
	Copies      int32 // the first of the copies on its edges
	Frequency   float32
	Loop        *analysis.Loop // the innermost, or nil
	Clobbered   uint64         // the registers that its instructions need for themselves, calls apart
	// Join says that it is entered from several blocks, or in a way that an earlier block cannot hand its registers on to.
	Join bool
	Pad  bool
	// Assembly says that it has inline assembly.
	Assembly bool
	// Addressed says that it is a destination of an indirectbr, in a function with several.
	Addressed bool
}

// A Selector tells the scheduler what a target's instructions can absorb.
type Selector interface {
	// Folds reports whether user's code can do the work of its operand i, which has no other use.
	// For a load, it is asked only if memory does not change in between.
	Folds(user, i ir.Inst) bool
	// Indexes reports whether an access of some bytes (0 if not known) can add a scaled index, and with that a displacement.
	Indexes(scale int64, bytes int, displaced bool) bool
	// Clobbers returns the registers that a division, a shift or an intrinsic needs for itself.
	Clobbers(i ir.Inst) uint64
}

// A Plan is the schedule of one function. Compute reuses its storage.
type Plan struct {
	F *ir.Function
	*Types
	CFG         analysis.CFG
	Frequencies *analysis.Frequencies // nil for a function of one block

	Blocks []Block // in the order of the code; each comes after its dominators
	Index  []int32 // in Blocks, for each ir.Block
	Values []Value // by ID
	Uses   []Use
	Copies []Copy
	// Insts has the instruction at each position, and 0 at the entries and exits of blocks.
	Insts []ir.Inst
	// Calls lists the calls of functions, and Allocas the allocas that have a place in the frame, both last first.
	Calls, Allocas []ir.Inst
	// Intrinsics lists the calls of intrinsics that have code, and Declares the dbg_declare records.
	Intrinsics, Declares []ir.Inst
	DynamicStack         bool // some alloca moves the stack pointer

	callsFrom []int32 // for each position, the number of calls at it and after it
	addresses []Offset
	aliases   []ID
	order     orderer
}

// ID returns the number of an instruction or a parameter, and 0 for any other value.
func (p *Plan) ID(v ir.Value) ID {
	switch v.Kind() {
	case ir.ValueInst:
		return ID(v.Index())
	case ir.ValueArg:
		return ID(p.F.NumInsts() + v.Index())
	}
	return 0
}

// Resolve returns the value whose register v shares, which is v itself unless it is an Alias, and its ID.
func (p *Plan) Resolve(v ir.Value) (ir.Value, ID) {
	id := p.ID(v)
	if p.Values[id].Kind == Alias {
		v = p.Values[id].Same
		id = p.ID(v)
	}
	return v, id
}

// DeferredAs returns the instruction that v resolves to, if that is deferred and has the opcode, and otherwise 0.
func (p *Plan) DeferredAs(v ir.Value, op ir.Opcode) ir.Inst {
	if _, id := p.Resolve(v); p.Values[id].Kind == Deferred && p.F.Op(ir.Inst(id)) == op {
		return ir.Inst(id)
	}
	return 0
}

// Width returns the bits of a scalar value.
func (p *Plan) Width(v ir.Value) int { return p.Bits(p.F.TypeOf(v)) }

// CallsBetween returns how many calls lie strictly between two positions.
func (p *Plan) CallsBetween(from, to int32) int32 {
	if to <= from {
		return 0
	}
	return p.callsFrom[from+1] - p.callsFrom[to]
}

// FirstResult returns the first of the extractvalues that take an instruction's struct apart.
func (p *Plan) FirstResult(i ir.Inst) ir.Inst {
	if p.F.Op(i) == ir.OpInvoke {
		return p.F.First(p.F.NormalDest(i))
	}
	return p.F.Next(i)
}

// Significant returns how many low bits of an integer's register may be set. Back ends keep these
// promises, so that most zero extensions need no code:
//
//   - a constant, a load, a comparison and a zext have zeros above their width;
//   - arithmetic on 32 bits or fewer has zeros above bit 31, and an and with a constant above that constant.
func (p *Plan) Significant(v ir.Value) int {
	f := p.F
	if v.IsConst() {
		return p.Width(v)
	}
	i := v.Inst()
	in := f.Info(i)
	if in.Type > ir.Ptr && in.Op != ir.OpBitCast {
		return 64
	}
	switch in.Op {
	case ir.OpLoad:
		return max(8, p.Bits(in.Type))
	case ir.OpICmp, ir.OpFCmp:
		return 1
	case ir.OpZExt:
		return p.Width(f.Operand(i, 0))
	case ir.OpBitCast:
		if p.IsMask(f.TypeOf(f.Operand(i, 0))) {
			return p.Bits(in.Type)
		}
	case ir.OpTrunc:
		if from := f.Operand(i, 0).Inst(); f.Op(from) != ir.OpTrunc && from != 0 {
			return p.Significant(from.Value())
		}
	case ir.OpAnd:
		if n, ok := f.Module.UintValue(f.Operand(i, 1)); ok {
			return bits.Len64(n)
		}
		fallthrough
	case ir.OpOr, ir.OpXor:
		if in.Type == ir.I1 && isCompare(f, f.Operand(i, 0)) && (isCompare(f, f.Operand(i, 1)) || f.Operand(i, 1).IsConst()) {
			return 1
		}
		fallthrough
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpAShr, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpSelect, ir.OpSExt:
		if in.Type >= ir.I1 && in.Type <= ir.I32 {
			return 32
		}
	case ir.OpLShr:
		if n, ok := f.Module.UintValue(f.Operand(i, 1)); ok && n < uint64(p.Bits(in.Type)) {
			return p.Bits(in.Type) - int(n)
		}
		return p.Bits(in.Type)
	}
	return 64
}

func isCompare(f *ir.Function, v ir.Value) bool {
	op := f.Op(v.Inst())
	return op == ir.OpICmp || op == ir.OpFCmp
}
