package wasm

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
)

// A program has one thread, so an atomic operation is a load and a store.

var modifications = map[ir.RMWOp]byte{
	ir.RMWAdd: wasmbin.I32Add, ir.RMWSub: wasmbin.I32Sub, ir.RMWAnd: wasmbin.I32And, ir.RMWOr: wasmbin.I32Or, ir.RMWXor: wasmbin.I32Xor,
}

// loadOld loads what an atomic operation replaces, and pushes the address for its store.
func (fn *function) loadOld(i ir.Inst, t ir.Type) (old reg, o offset) {
	at := fn.placeAt(fn.f.Operand(i, 0))
	for _, v := range fn.f.Operands(i)[1:] {
		fn.hold(v)
	}
	fn.barrier()
	fn.access(loadOf(fn.storage(t), zeroExtended, false), naturalAlign, at())
	return fn.pop(fn.valueType(t)), at()
}

func (fn *function) readModifyWrite(i ir.Inst) {
	info := fn.f.Info(i)
	old, o := fn.loadOld(i, info.Type)
	if op, ok := modifications[info.RMW]; ok {
		fn.get(old)
		fn.push(fn.f.Operand(i, 1))
		fn.op(wide(op, fn.valueType(info.Type)))
	} else {
		fn.push(fn.f.Operand(i, 1))
	}
	fn.access(storeOf(fn.storage(info.Type)), naturalAlign, o)
	fn.get(old)
}

// compareExchange leaves its two results in consecutive registers.
func (fn *function) compareExchange(i ir.Inst) {
	operands := fn.f.Operands(i)
	t := fn.f.TypeOf(operands[1])
	old, o := fn.loadOld(i, t)
	fn.values[i].offset = int32(old)
	fn.push(operands[2])
	fn.get(old)
	fn.get(old)
	fn.pushExtended(operands[1], zeroExtended)
	fn.op(wide(wasmbin.I32Eq, fn.valueType(t)))
	fn.save(wasmbin.I32)
	fn.op(wasmbin.Select)
	fn.access(storeOf(fn.storage(t)), naturalAlign, o)
}

func (fn *function) exchangeResult(operands []ir.Value) {
	exchange := operands[0].Inst()
	if fn.f.Op(exchange) != ir.OpCmpXchg {
		refuse.Construct("several results of inline assembly")
	}
	fn.get(reg(fn.values[exchange].offset) + reg(count(!fn.m.IsZero(operands[1]))))
}
