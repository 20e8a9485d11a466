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
func (fn *function) slot(size, align uint64) int32 {
	offset := ir.AlignUp(fn.frame.size, align)
	if size > largestFrame || offset+size > largestFrame {
		panic(failure(fmt.Sprintf("the variables need more than the %d bytes that a stack can have", largestFrame)))
	}
	fn.frame.size, fn.frame.align = offset+max(size, 1), max(fn.frame.align, align)
	return int32(offset)
}

// scratchSlot returns room that is good until the next call.
func (fn *function) scratchSlot(size, align uint64) int32 {
	if f := &fn.frame; size > f.scratchSize || align > f.scratchAlign {
		f.scratchSize, f.scratchAlign = ir.AlignUp(max(size, f.scratchSize+f.scratchSize/2), stackAlign), max(align, f.scratchAlign, stackAlign)
		f.scratch = uint64(fn.slot(f.scratchSize, f.scratchAlign))
	}
	return int32(fn.frame.scratch)
}

func (fn *function) pushFrame(offset int32) {
	fn.get(fn.frame.base)
	fn.add(offset)
}

// finishFrame marks the registers that the prologue and the epilogue use.
func (fn *function) finishFrame() {
	f := &fn.frame
	f.size = ir.AlignUp(f.size, stackAlign)
	fn.regs[f.base].uses += int32(count(f.size > 0))
	fn.regs[f.caller].uses += int32(count(f.isDynamic || f.align > stackAlign))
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

func (fn *function) stackPointer(op byte) {
	fn.op(op)
	fn.reloc(link.RelocGlobal, fn.refer(extra{kind: extraStackPointer}), 0)
}

// dynamicAlloca pushes the address of new room on the stack. Its size is worked out in 64 bits, so that none wraps around.
func (fn *function) dynamicAlloca(i ir.Inst) {
	fn.frame.isDynamic = true
	size := min(fn.layout.Size(fn.f.Info(i).Elem), largestFrame+1)
	n := fn.f.Operand(i, 0)
	fn.hold(n)
	fn.barrier()
	// The count is capped where even one byte each overflows.
	pushCount := func() { fn.pushAs(n, ir.I64, zeroExtended) }
	fn.stackPointer(wasmbin.GlobalGet)
	fn.op(wasmbin.I64ExtendI32U)
	pushCount()
	fn.constant(wasmbin.I64, largestFrame+1)
	pushCount()
	fn.constant(wasmbin.I64, largestFrame)
	fn.ops(wasmbin.I64LeU, wasmbin.Select)
	fn.constant(wasmbin.I64, size)
	fn.ops(wasmbin.I64Mul, wasmbin.I64Sub)
	wanted := fn.save(wasmbin.I64)
	fn.op(wasmbin.I32WrapI64)
	fn.i32(-1)
	fn.get(wanted)
	fn.ops(wasmbin.I64Const, 0, wasmbin.I64GeS, wasmbin.Select)
	fn.i32(-int32(min(max(fn.f.AlignOf(i), stackAlign), largestFrame)))
	fn.op(wasmbin.I32And)
	address := fn.save(wasmbin.I32)
	fn.stackPointer(wasmbin.GlobalSet)
	fn.get(address)
	fn.ops(trapIfNegative...)
	fn.get(address)
}
