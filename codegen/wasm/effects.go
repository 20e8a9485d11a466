package wasm

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// This file has the instructions that change memory or the stack pointer.

func (w *blockWriter) store(i ir.Inst) {
	operands := w.f.Operands(i)
	o := w.pushAddress(operands[1])
	w.push(operands[0])
	w.barrier()
	w.access(storeOf(w.storage(w.f.TypeOf(operands[0]))), w.f.AlignOf(i), o)
}

// bulk writes memcpy, memmove or memset.
func (w *blockWriter) bulk(args []ir.Value, isFill bool) {
	to, source, length := args[0], args[1], args[2]
	size, isConstant := w.m.UintValue(length)
	pattern, isPattern := w.m.UintValue(source)
	switch {
	case isConstant && size == 0:
		return
	case isConstant && size <= longestInline && !isFill:
		target, from := w.placeAt(to), w.placeAt(source)
		w.barrier()
		w.copyBytes(target, from, size)
		return
	case isConstant && size <= longestInline && isPattern:
		target := w.placeAt(to)
		w.barrier()
		s, starts := pieces(int32(size))
		for _, at := range starts {
			o := target()
			w.constant(s.typ, pattern*0x0101010101010101)
			w.access(storeOf(s), 1, o.plus(at))
		}
		return
	case !isConstant:
		// With a length of 0 the pointers may be anything, and the instruction would check them.
		for _, v := range args[:3] {
			w.hold(v)
		}
		w.barrier()
		w.pushAs(length, ir.I32, zeroExtended)
		w.ops(wasmbin.If, wasmbin.NoResult)
		defer w.op(wasmbin.End)
	}
	w.push(to)
	w.push(source)
	w.pushAs(length, ir.I32, zeroExtended)
	if w.barrier(); isFill {
		w.ops(memoryFill...)
	} else {
		w.ops(memoryCopy...)
	}
}

// machineIntrinsic writes one that changes or reads the memory or the stack pointer.
func (w *blockWriter) machineIntrinsic(id ir.IntrinsicID, args []ir.Value) {
	if id.IsMemIntrinsic() {
		w.bulk(args, id.IsMemSet())
		return
	}
	switch id {
	case ir.IntrTrap:
		w.op(wasmbin.Unreachable)
	case ir.IntrVaStart:
		o := w.pushAddress(args[0])
		w.get(w.variadicBuffer())
		w.barrier()
		w.access(storeOf(wordStorage), naturalAlign, o)
	case ir.IntrStackrestore:
		w.frame.isDynamic = true
		w.push(args[0])
		w.stackPointer(wasmbin.GlobalSet)
	case ir.IntrWasmMemorySize:
		w.ops(wasmbin.MemorySize, 0)
	case ir.IntrWasmMemoryGrow:
		w.push(args[1])
		w.ops(wasmbin.MemoryGrow, 0)
	default:
		w.stackPointer(wasmbin.GlobalGet)
	}
}

func (w *blockWriter) stackPointer(op byte) {
	w.op(op)
	w.reloc(link.RelocGlobal, w.refer(extra{kind: extraStackPointer}), 0)
}

// dynamicAlloca pushes the address of new room on the stack. Its size is worked out in 64 bits, so that none wraps around.
func (w *blockWriter) dynamicAlloca(i ir.Inst) {
	w.frame.isDynamic = true
	size := min(w.layout.Size(w.f.Info(i).Elem), largestFrame+1)
	n := w.f.Operand(i, 0)
	w.hold(n)
	w.barrier()
	// The count is capped where even one byte each overflows.
	pushCount := func() { w.pushAs(n, ir.I64, zeroExtended) }
	w.stackPointer(wasmbin.GlobalGet)
	w.op(wasmbin.I64ExtendI32U)
	pushCount()
	w.constant(wasmbin.I64, largestFrame+1)
	pushCount()
	w.constant(wasmbin.I64, largestFrame)
	w.ops(wasmbin.I64LeU, wasmbin.Select)
	w.constant(wasmbin.I64, size)
	w.ops(wasmbin.I64Mul, wasmbin.I64Sub)
	wanted := w.save(wasmbin.I64)
	w.op(wasmbin.I32WrapI64)
	w.i32(-1)
	w.get(wanted)
	w.ops(wasmbin.I64Const, 0, wasmbin.I64GeS, wasmbin.Select)
	w.i32(-int32(min(max(w.f.AlignOf(i), stackAlign), largestFrame)))
	w.op(wasmbin.I32And)
	address := w.save(wasmbin.I32)
	w.stackPointer(wasmbin.GlobalSet)
	w.get(address)
	w.ops(trapIfNegative...)
	w.get(address)
}
