package extract

import "github.com/tenon/tenon/core/ir"

// Options say how to extract a region. The zero value passes each input as a parameter.
type Options struct {
	// AggregateArgs passes the inputs, and the outputs that get no register, in one struct.
	AggregateArgs bool
	// Exclude lists the values that stay out of that struct.
	Exclude []ir.Value
	// StructInAddrSpaceZero passes the struct by a pointer in address space 0, and not that of allocas.
	StructInAddrSpaceZero bool
	// AllowAllocas lets a region hold allocas whose address does not outlive it.
	AllowAllocas bool
	// AllowVarArgs lets a region hold va_start, if all use of the variable arguments is inside it.
	AllowVarArgs bool
	// GlobalsAsInputs makes inputs of the global variables that the region's instructions use.
	GlobalsAsInputs bool
	// Suffix follows the function's name and a dot in the new name. The default is the header's
	// name, or else "extracted".
	Suffix string
	// SlotBlock is where the caller's allocas for outputs and the struct go. It must dominate the
	// region. The default is the entry block.
	SlotBlock ir.Block

	noInline bool // the new function will be marked so
}

// A Plan is the interface of a region, or the reason that it cannot move.
type Plan struct {
	// Refusal is nil for a region that can move. Otherwise the other fields hold what could be worked out.
	Refusal *Refusal
	// Blocks starts with the header, and goes on in the order of the function. Unreachable blocks are left out.
	Blocks []ir.Block
	// Inputs are the values that the region is handed. A phi of the header stands for what it takes from outside.
	Inputs  []ir.Value
	Outputs []Output
	Exits   []Exit
	// Moved are the allocas from outside that only the region uses, and their casts. They move with it.
	Moved []ir.Inst

	options           Options
	loops             bool       // the region branches to its own header
	entering          []ir.Value // what each phi of such a header takes from outside
	merges            []merge    // by exit
	assumptions       []ir.Inst  // outside, about values inside
	unmarked          []ir.Inst  // allocas that lose their lifetime markers
	ended             []ir.Inst  // markers of ends that move to after the call
	vaStart           ir.Inst    // one of those inside
	funclet           ir.Inst    // the pad that the call runs under
	usedByUnreachable bool       // an unreachable block branches to the region or uses its values
}

// An Output is a value that the region hands back.
type Output struct {
	// Value is an instruction of the region. Where edges to one exit carry different values, it is
	// the phi that they meet in, or the first ret or resume.
	Value ir.Value
	Type  ir.Type
	// InRegister says that it is a part of the new function's result, and not stored in a slot.
	InRegister bool
	// Thrown says that it is an exception, which leaves by the exit that unwinds.
	Thrown bool

	merge *merge // or nil, for an instruction of the region
}

// An Exit is a place where control goes on after a region.
type Exit struct {
	// Block is the block outside. It is 0 if the function ends here, by Op.
	Block ir.Block
	// Op is ir.OpRet or ir.OpResume, which stay in the caller, or ir.OpBr.
	Op ir.Opcode
	// Unwinds says that the new function leaves by resuming an exception, which lands again before Block.
	Unwinds bool

	from []ir.Block // once for each edge
}

// A merge is what the edges to one exit hand to a phi there, or to the ret or resume that the exit is.
type merge struct {
	exit    int
	user    ir.Inst
	entries []ir.Use
	same    ir.Value // the value of all entries, or 0 if they differ
}
