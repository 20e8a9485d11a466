package wasm

import (
	"fmt"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// A frame is a function's part of the stack in memory, which holds what has an address. It grows as slots are asked for.
//
// The stack starts above address 0 and grows down. A stack pointer that has passed 0 is negative as
// an i32: the code traps on that, and a host that sees it knows that the stack overflowed.
type frame struct {
	size, align uint64
	// base holds the frame's lowest address, and caller the stack pointer on entry if that does not follow from it.
	base, caller reg
	isDynamic    bool
	// scratch is the slot that calls share, for what they pass in memory.
	scratch, scratchSize, scratchAlign uint64
}

const (
	stackAlign   = 16
	largestFrame = link.MaxStackSize
)

// slot returns the offset of new room in the frame.
func (f *frame) slot(size, align uint64) int32 {
	offset := ir.AlignUp(f.size, align)
	if size > largestFrame || offset+size > largestFrame {
		panic(failure(fmt.Sprintf("the variables need more than the %d bytes that a stack can have", largestFrame)))
	}
	f.size, f.align = offset+max(size, 1), max(f.align, align)
	return int32(offset)
}

// scratchSlot returns room that is good until the next call.
func (f *frame) scratchSlot(size, align uint64) int32 {
	if size > f.scratchSize || align > f.scratchAlign {
		f.scratchSize, f.scratchAlign = ir.AlignUp(max(size, f.scratchSize+f.scratchSize/2), stackAlign), max(align, f.scratchAlign, stackAlign)
		f.scratch = uint64(f.slot(f.scratchSize, f.scratchAlign))
	}
	return int32(f.scratch)
}

// finish marks the registers that the prologue and the epilogue use.
func (f *frame) finish(regs []register) {
	f.size = ir.AlignUp(f.size, stackAlign)
	regs[f.base].uses += int32(count(f.size > 0))
	regs[f.caller].uses += int32(count(f.isDynamic || f.align > stackAlign))
}

func (e *encoder) stackPointer(op byte) {
	e.write(op)
	e.writeReloc(link.Reloc{Kind: link.RelocGlobal, Index: uint32(e.refer(extra{kind: extraStackPointer}))})
}

func (e *encoder) prologue() {
	f := &e.frame
	if f.size == 0 && !f.isDynamic {
		return
	}
	e.stackPointer(wasmbin.GlobalGet)
	if f.size == 0 {
		e.writeSet(f.caller)
		return
	}
	e.writeTee(f.caller)
	e.writeConst(wasmbin.I32, int64(f.size))
	e.write(wasmbin.I32Sub)
	if f.align > stackAlign {
		e.writeConst(wasmbin.I32, -int64(f.align))
		e.write(wasmbin.I32And)
	}
	e.writeTee(f.base)
	e.stackPointer(wasmbin.GlobalSet)
	e.writeGet(f.base)
	e.write(trapIfNegative...)
}

var trapIfNegative = []byte{wasmbin.I32Const, 0, wasmbin.I32LtS, wasmbin.If, wasmbin.NoResult, wasmbin.Unreachable, wasmbin.End}

func (e *encoder) epilogue() {
	switch f := &e.frame; {
	case e.regs[f.caller].uses > 0:
		e.writeGet(f.caller)
	case f.size > 0:
		e.writeGet(f.base)
		e.writeConst(wasmbin.I32, int64(f.size))
		e.write(wasmbin.I32Add)
	default:
		return
	}
	e.stackPointer(wasmbin.GlobalSet)
}
