package ir

import (
	"iter"
	"slices"

	"github.com/tenon/tenon/core/diag"
)

// A Function is a declaration, or a definition with its blocks and instructions.
type Function struct {
	Global
	Module      *Module
	CallConv    CallConv
	PrefAlign   Align // an alignment that is wanted but not required
	GC          string
	Prefix      Value
	Prologue    Value
	Personality Value

	body
	intrinsic IntrinsicID
	origin    *Function // under EachFunction, the function whose turn added this one
	added     []*Global
	updates   []func() // to the header, at the end of EachFunction
}

// In each table of a body, element 0 is unused.
type body struct {
	insts       []inst
	operands    []Value
	blocks      []block
	names       []string
	argNames    []uint32
	first, last Block
	renamed     bool // some names may be equal
	uses        *useIndex
	spareUses   *useIndex // storage for uses, in a Workspace's copy
	order       []uint64  // sequence numbers within each block, or 0; see Precedes
}

// Info is all of an instruction but its operands, name and place. A field that does not apply to the opcode is zero.
type Info struct {
	Op              Opcode
	Align           Align
	Pred            Predicate
	RMW             RMWOp
	Ordering        Ordering
	FailureOrdering Ordering // of a cmpxchg
	Scope           SyncScope
	CallConv        CallConv
	Flags           Flags
	// Type is the type of the result, or Void.
	Type Type
	// Elem is what an alloca allocates, what a getelementptr indexes, or a call's function type.
	Elem        Type
	Attrs       AttrList
	Bundles     Bundles
	Loc         MD
	Attachments Attachments
}

type inst struct {
	Info
	start, count uint32 // of the operands
	block        Block
	prev, next   Inst
	name         uint32
	offset       uint32 // in the source, plus 1
}

type block struct {
	first, last Inst
	prev, next  Block
	name        uint32
	address     Value
	live        bool
}

// IsDeclaration reports whether the function has no body.
func (f *Function) IsDeclaration() bool { return f.first == 0 }

// ResultType returns the type that the function returns.
func (f *Function) ResultType() Type { return f.Module.Result(f.ValueType) }

// ParamTypes returns the types of the function's parameters.
func (f *Function) ParamTypes() []Type { return f.Module.Params(f.ValueType) }

// NumParams returns the number of parameters.
func (f *Function) NumParams() int { return len(f.ParamTypes()) }

// HasAttr reports whether the function itself has an attribute.
func (f *Function) HasAttr(kind AttrKind) bool {
	return f.Module.HasAttr(f.Module.FunctionAttrs(f.Attrs), kind)
}

// NumInsts returns a bound on the function's Inst handles. Erased instructions count.
func (f *Function) NumInsts() int { return len(f.insts) }

// Weight estimates, in instructions, the work of going over the function and its header.
func (f *Function) Weight() int { return 4 + len(f.insts) }

// Prefetch draws the body into the processor's cache, for a walk that is the first in a while. A walk waits
// for each instruction before it knows the next, but these loads overlap. The result means nothing.
//
//go:noinline
func (f *Function) Prefetch() (sum uint32) {
	const cacheLine, mostThatStay = 64, 1 << 13
	for i := range min(len(f.insts), mostThatStay) {
		sum += f.insts[i].count
	}
	for i := 0; i < min(len(f.operands), 2*mostThatStay); i += cacheLine / 4 {
		sum += uint32(f.operands[i])
	}
	return sum
}

// NumBlocks returns a bound on the function's Block handles. Erased blocks count.
func (f *Function) NumBlocks() int { return len(f.blocks) }

// NumLocals returns a bound on LocalIndex.
func (f *Function) NumLocals() int { return f.NumParams() + len(f.insts) }

// LocalIndex numbers arguments and instructions together, for tables over both.
// A value's index does not change as the function grows.
func (f *Function) LocalIndex(v Value) int {
	if v.Kind() == ValueArg {
		return v.Index()
	}
	return f.NumParams() + v.Index()
}

// TypeOf returns the type of any value.
func (f *Function) TypeOf(v Value) Type {
	if v.Kind() == ValueInst {
		return f.insts[v.index()].Type
	}
	return f.typeOfOther(v)
}

func (f *Function) typeOfOther(v Value) Type {
	switch v.Kind() {
	case ValueConst:
		return f.Module.ConstType(v)
	case ValueArg:
		return f.ParamTypes()[v.index()]
	case ValueBlock:
		return Label
	case ValueMetadata:
		return Metadata
	}
	return 0
}

// Entry returns the first block, or 0 for a declaration.
func (f *Function) Entry() Block { return f.first }

// LastBlock returns the last block, or 0.
func (f *Function) LastBlock() Block { return f.last }

// NextBlock returns the block that is written after b, or 0.
func (f *Function) NextBlock(b Block) Block { return f.blocks[b].next }

// PrevBlock returns the block that is written before b, or 0.
func (f *Function) PrevBlock(b Block) Block { return f.blocks[b].prev }

// IsLive reports whether a block is in the function: it has been placed, and not erased.
func (f *Function) IsLive(b Block) bool { return f.blocks[b].live }

// Blocks yields the blocks in order. The loop may erase or move the block at hand.
func (f *Function) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for b := f.first; b != 0; {
			next := f.blocks[b].next
			if !yield(b) {
				return
			}
			b = next
		}
	}
}

// Insts yields the instructions of a block, debug records included. The loop may erase or move
// the instruction at hand, and does not see what it inserts right after that one.
func (f *Function) Insts(b Block) iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		for i := f.blocks[b].first; i != 0; {
			next := f.insts[i].next
			if !yield(i) {
				return
			}
			i = next
		}
	}
}

// AllInsts is Insts for each block in turn.
func (f *Function) AllInsts() iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		for b := f.first; b != 0; b = f.blocks[b].next {
			for i := f.blocks[b].first; i != 0; {
				next := f.insts[i].next
				if !yield(i) {
					return
				}
				i = next
			}
		}
	}
}

// Phis is Insts for the phis of a block.
func (f *Function) Phis(b Block) iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		for i := f.blocks[b].first; f.insts[i].Op == OpPhi; {
			next := f.insts[i].next
			if !yield(i) {
				return
			}
			i = next
		}
	}
}

// First returns the first instruction of a block, or 0.
func (f *Function) First(b Block) Inst { return f.blocks[b].first }

// Last returns the last instruction of a block, which is its terminator once it is complete.
func (f *Function) Last(b Block) Inst { return f.blocks[b].last }

// FirstNonPhi returns the first instruction of a block that is not a phi, or 0.
func (f *Function) FirstNonPhi(b Block) Inst {
	i := f.blocks[b].first
	for f.insts[i].Op == OpPhi {
		i = f.insts[i].next
	}
	return i
}

// Pad returns the exception pad that a block starts with, or 0.
func (f *Function) Pad(b Block) Inst {
	if i := f.FirstNonPhi(b); f.insts[i].Op.IsPad() {
		return i
	}
	return 0
}

// Next returns the instruction after i in its block, or 0.
func (f *Function) Next(i Inst) Inst { return f.insts[i].next }

// Prev returns the instruction before i in its block, or 0.
func (f *Function) Prev(i Inst) Inst { return f.insts[i].prev }

// BlockOf returns the block that holds an instruction, or 0 if it is erased.
func (f *Function) BlockOf(i Inst) Block { return f.insts[i].block }

// Op returns the opcode of an instruction. It is OpNone for 0 and for an erased one.
func (f *Function) Op(i Inst) Opcode { return f.insts[i].Op }

// Info returns an instruction's Info, to read or change in place.
// The pointer is good until the function gets another instruction.
func (f *Function) Info(i Inst) *Info { return &f.insts[i].Info }

// Operands returns the operands of an instruction.
func (f *Function) Operands(i Inst) []Value {
	in := &f.insts[i]
	return f.operands[in.start : in.start+in.count : in.start+in.count]
}

// MayUse reports whether accept holds for an operand that the function has, or once had.
// It scans only the operand pool, so it is a cheap test of whether a walk over the instructions is needed.
func (f *Function) MayUse(accept func(Value) bool) bool {
	return slices.ContainsFunc(f.operands, accept)
}

// Operand returns one operand of an instruction.
func (f *Function) Operand(i Inst, n int) Value { return f.Operands(i)[n] }

// Offset returns where in the module's Source an instruction is, or -1.
func (f *Function) Offset(i Inst) int { return int(f.insts[i].offset) - 1 }

// ErrorAt returns an error at an instruction of the function, or at the function itself if i is 0.
func (f *Function) ErrorAt(i Inst, message string) *diag.Diagnostic {
	offset := f.Global.Offset()
	if i != 0 && f.Offset(i) >= 0 {
		offset = f.Offset(i)
	}
	d := f.Module.Source.At(offset, message)
	d.Function = f.name
	return d
}

// Successors yields the blocks that a block's terminator names, once for each edge.
func (f *Function) Successors(b Block) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		last := f.blocks[b].last
		if !f.insts[last].Op.IsTerminator() {
			return
		}
		for _, v := range f.Operands(last) {
			if v.Kind() == ValueBlock && !yield(Block(v.index())) {
				return
			}
		}
	}
}

// UnwindDest returns the block that a terminator unwinds to, or 0.
func (f *Function) UnwindDest(i Inst) Block {
	in, operands := &f.insts[i], f.Operands(i)
	if in.Op == OpInvoke || in.Op == OpCleanupRet || in.Op == OpCatchSwitch && in.Flags&UnwindToCaller == 0 {
		return operands[len(operands)-1].Block()
	}
	return 0
}

// NormalDest returns the block where an invoke or a callbr goes on, and where its result is defined.
func (f *Function) NormalDest(i Inst) Block {
	return f.Operand(i, f.callOperands(i)).Block()
}

// Incoming yields the value and block of each of a phi's entries.
func (f *Function) Incoming(phi Inst) iter.Seq2[Value, Block] {
	return func(yield func(Value, Block) bool) {
		for n := 0; n < int(f.insts[phi].count); n += 2 {
			if !yield(f.Operand(phi, n), f.Operand(phi, n+1).Block()) {
				return
			}
		}
	}
}

// IncomingFrom returns the value that a phi takes from a block, or 0.
func (f *Function) IncomingFrom(phi Inst, b Block) Value {
	operands := f.Operands(phi)
	if n := slices.Index(operands, b.Value()); n > 0 {
		return operands[n-1]
	}
	return 0
}

// AlignOf returns the alignment in bytes of an alloca or a memory access: the one given, or else its type's.
func (f *Function) AlignOf(i Inst) uint64 {
	in, layout := &f.insts[i], f.Module.layout
	switch {
	case in.Align != 0:
		return in.Align.Bytes()
	case in.Op == OpAlloca:
		return layout.PreferredAlign(in.Elem)
	case in.Op == OpLoad:
		return layout.Align(in.Type)
	case in.Op == OpStore:
		return layout.Align(f.TypeOf(f.Operand(i, 0)))
	}
	return layout.StoreSize(f.TypeOf(f.Operand(i, 1)))
}

// AllocaSize returns the bytes that an alloca takes. It reports false if that is not a constant.
func (f *Function) AllocaSize(i Inst) (uint64, bool) {
	count, ok := f.Module.UintValue(f.Operand(i, 0))
	layout, elem := f.Module.layout, f.insts[i].Elem
	return saturatingMul(count, layout.Size(elem)), ok && !layout.HasScalableSize(elem)
}
