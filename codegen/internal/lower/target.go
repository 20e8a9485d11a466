// Package lower turns a legal function into machine code, in one walk over its schedule. It does all
// that is the same on every target: finding registers for operands, edges, calls, switches and the
// frame. A [Target] chooses and encodes the instructions.
package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/linker/graph"
)

// Reg and Set are the allocator's.
type (
	Reg = regalloc.Reg
	Set = regalloc.Set
)

// None is no register.
const None = regalloc.None

// A Machine describes an architecture and its C calling convention as data.
type Machine struct {
	Arch      *graph.Arch
	Registers regalloc.Registers
	Unwind    unwind.Machine
	// Rules returns what the legaliser may leave in a function that has some features.
	Rules func(*ir.Module, target.Features) legalize.Rules
	// Refuses, if it is set, reports whether a function cannot be compiled with an item of its "target-features".
	Refuses func(feature string) bool
	// GuardVariable says that the stack protector's value is in [legalize.GuardVariable].
	GuardVariable bool
	// New returns a Target that writes to a Context.
	New func(*Context) Target

	// Stack is the stack pointer, and Frame the frame pointer. Base takes the place of the stack
	// pointer, as the start of the frame, in a function whose allocas move that.
	Stack, Frame, Base Reg
	Results            [2][]Reg
	// Exception has the pointer and the selector that a landing pad receives.
	Exception [2]Reg
	// Special gives the register of a parameter that has an attribute such as nest.
	Special []SpecialRegister
	// VectorCount is where a variadic call says how many vector registers it uses, or None.
	VectorCount Reg
	// SwiftResult holds the sret parameter in Swift's conventions.
	SwiftResult Reg
	// ReturnsAddress says that a function gives back the address of its sret parameter.
	ReturnsAddress bool
	// ReturnAddressBytes is what a call instruction pushes.
	ReturnAddressBytes int32
	// EvenPairs says that an integer of two words starts at an even register, and that
	// once an argument's parts go on the stack, so does every later argument of their class.
	EvenPairs bool
	// IncomingNeedsPointer says that only the frame pointer reaches the arguments on the stack, as an
	// instruction has no room for whatever their distance from the stack pointer turns out to be.
	IncomingNeedsPointer bool
	// Reach is how far one instruction can refer to a constant or a table that follows the code, or 0 for any distance.
	Reach int
	// FunctionAlign and LoopAlign are logarithms.
	FunctionAlign, LoopAlign uint8
	// Relocations for data: a 32-bit number, and a 32-bit and a 64-bit distance from the place.
	Absolute32, Relative32, Relative64 graph.EdgeKind
	// ThreadOffset64 gives a thread-local variable's offset in its module, or is 0.
	ThreadOffset64 graph.EdgeKind
}

// A SpecialRegister holds the parameter that has an attribute.
type SpecialRegister struct {
	Attr ir.AttrKind
	Reg  Reg
}

// A Frame is what the prologue and the epilogue must do.
type Frame struct {
	Size, Align int32 // of all that lies between the stack pointer and the saved registers
	Saved       Set
	Calls       bool
	// Pointer asks for a frame pointer. Dynamic, which implies it, asks for the base register too.
	Pointer, Dynamic bool
	// Lead is bytes to leave between the function's own stack arguments and its frame, for a tail call that passes more than those.
	Lead int32
	// SignReturn is the function's "sign-return-address".
	SignReturn string
}

// A Target writes the instructions of one architecture.
type Target interface {
	regalloc.Mover
	schedule.Selector
	asm.Encoder

	// Begin starts a function.
	Begin()
	// Emit writes any instruction but a terminator or the call of a function.
	Emit(i ir.Inst)
	// Branch ends a fragment with a branch on an i1.
	Branch(condition ir.Value, then, otherwise asm.Label)
	// Integer sets a register. It may change the flags.
	Integer(to Reg, n int64)
	// Extend extends the low bits of a register to all 64.
	Extend(to, from Reg, bits int, signed bool)

	// The parts of a switch. Its value is zero-extended in a register, and temps may be changed.

	// BranchIf branches away if the value compares so with n. The predicate is EQ or unsigned.
	BranchIf(value Reg, pred ir.Predicate, n uint64, to asm.Label, temp Reg)
	// Subtract sets a register to the value less n.
	Subtract(to, value Reg, n uint64)
	// BranchIfBit branches away if the bit of a mask that index numbers is set.
	BranchIfBit(index Reg, mask uint64, to asm.Label, temp Reg)
	// JumpTable jumps through an entry of a table from asm.Buffer.Table.
	JumpTable(index Reg, table asm.Label, temps [2]Reg)
	// JumpTo jumps to the address in a register.
	JumpTo(address Reg)

	// Call calls a global, or if that is 0, the address in a register. With tail it jumps.
	Call(callee ir.Value, address Reg, tail bool)
	// Return returns, and pops some bytes of arguments.
	Return(pop int32)
	// MoveStack adds to the stack pointer, and changes no register that holds an argument.
	MoveStack(bytes int32)
	// Address sets a register to the address of a place on the stack.
	Address(to Reg, place StackPlace)
	// Load and Store access a place on the stack.
	Load(to Reg, place StackPlace, bytes uint8)
	Store(place StackPlace, from Reg, bytes uint8)
	// CopyBytes copies memory at the address in a temporary to a place on the stack. It may ask for more temporaries.
	CopyBytes(to StackPlace, from Reg, bytes int64)
	// SaveVariadic stores the argument registers that a variadic function's parameters left over.
	SaveVariadic()

	// Prologue and Epilogue write to the end of Code, and describe what they do. The prologue is written last.
	Prologue(*Frame, *unwind.Program)
	Epilogue(*Frame, *unwind.Program)

	// AsmRegister returns the register that inline assembly names, or None.
	AsmRegister(name string) Reg
	// Assemble writes one statement of inline assembly, and reports false if it does not know it.
	Assemble(mnemonic string, operands []AsmOperand, intel bool) bool
}

// An x87Target returns x86_fp80 on a stack of its own.
type x87Target interface {
	PushResult(v ir.Value)
	PopResult(to Reg)
}

// A StackArea is a part of the stack.
type StackArea uint8

// The areas.
const (
	InFrame  StackArea = iota
	Outgoing           // the arguments of the next call
	Incoming           // the function's own arguments
)

// A StackPlace is an offset in an area.
type StackPlace struct {
	Area   StackArea
	Offset int32
}
