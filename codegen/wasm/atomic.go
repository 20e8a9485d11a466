package wasm

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
)

// A program has one thread, so an atomic operation is a load and a store.

var modifications = map[ir.RMWOp]byte{
	ir.RMWAdd: wasmbin.I32Add, ir.RMWSub: wasmbin.I32Sub, ir.RMWAnd: wasmbin.I32And, ir.RMWOr: wasmbin.I32Or, ir.RMWXor: wasmbin.I32Xor,
}

// loadOld loads what an atomic operation replaces, and pushes the address for its store.
func (w *blockWriter) loadOld(i ir.Inst, t ir.Type) (old reg, o offset) {
	at := w.placeAt(w.f.Operand(i, 0))
	for _, v := range w.f.Operands(i)[1:] {
		w.hold(v)
	}
	w.barrier()
	w.access(loadOf(w.storage(t), zeroExtended, false), naturalAlign, at())
	return w.pop(w.valueType(t)), at()
}

func (w *blockWriter) readModifyWrite(i ir.Inst) {
	info := w.f.Info(i)
	old, o := w.loadOld(i, info.Type)
	if op, ok := modifications[info.RMW]; ok {
		w.get(old)
		w.push(w.f.Operand(i, 1))
		w.op(wide(op, w.valueType(info.Type)))
	} else {
		w.push(w.f.Operand(i, 1))
	}
	w.access(storeOf(w.storage(info.Type)), naturalAlign, o)
	w.get(old)
}

// compareExchange leaves its two results in consecutive registers.
func (w *blockWriter) compareExchange(i ir.Inst) {
	operands := w.f.Operands(i)
	t := w.f.TypeOf(operands[1])
	old, o := w.loadOld(i, t)
	w.values[i].offset = int32(old)
	w.push(operands[2])
	w.get(old)
	w.get(old)
	w.pushExtended(operands[1], zeroExtended)
	w.op(wide(wasmbin.I32Eq, w.valueType(t)))
	w.save(wasmbin.I32)
	w.op(wasmbin.Select)
	w.access(storeOf(w.storage(t)), naturalAlign, o)
}
