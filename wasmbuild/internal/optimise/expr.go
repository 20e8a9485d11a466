package optimise

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/leb"
	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// An expr is an instruction with the instructions that give its operands. In code that Go
// compiled, only the root of a tree has an effect.
type expr struct {
	op byte
	// n is a constant, an index, the offset of a load or a store, or the number after a prefix.
	n    int
	args []*expr
}

// frameAddress is the opcode of the i32 that is n bytes above Go's stack pointer. WebAssembly does not use it.
const frameAddress = 0xff

func op(op byte, args ...*expr) *expr            { return &expr{op: op, args: args} }
func opWith(op byte, n int, args ...*expr) *expr { return &expr{op, n, args} }
func i32(n int) *expr                            { return opWith(wasm.I32Const, n) }
func i64(n int) *expr                            { return opWith(wasm.I64Const, n) }
func get(local int) *expr                        { return opWith(wasm.LocalGet, local) }
func set(local int, value *expr) *expr           { return opWith(wasm.LocalSet, local, value) }
func plus(value *expr, n int) *expr              { return op(wasm.I32Add, value, i32(n)) }
func returning(value *expr) *expr                { return op(wasm.Return, value) }
func call(callee int, args ...*expr) *expr       { return opWith(wasm.Call, callee, args...) }

func when(condition *expr, body ...*expr) *expr {
	return op(wasm.If, append([]*expr{condition}, body...)...)
}

func (e *expr) isLoad() bool  { return e.op >= wasm.I32Load && e.op <= wasm.I64Load32U }
func (e *expr) isStore() bool { return e.op >= wasm.I32Store && e.op <= wasm.I64Store32 }

// isInFrame reports whether it loads or stores at a fixed distance from the stack pointer.
func (e *expr) isInFrame() bool {
	return (e.isLoad() || e.isStore()) && len(e.args) > 0 && e.args[0].op == frameAddress
}

// accessSizes has the bytes of each load and store, in the order of their opcodes.
var accessSizes = [...]int{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}

func (e *expr) accessSize() int { return accessSizes[e.op-wasm.I32Load] }

// walk visits a tree in the order in which it runs.
func (e *expr) walk(visit func(*expr)) {
	if e == nil {
		return
	}
	for _, arg := range e.args {
		arg.walk(visit)
	}
	visit(e)
}

// decode returns an instruction of the kinds that compute, with no operands yet, or nil.
func decode(i instruction) (e *expr, operands int, hasValue bool) {
	e = &expr{op: i[0]}
	switch op := i[0]; {
	case op == wasm.LocalGet, op == wasm.GlobalGet:
		e.n = i.immediate()
		return e, 0, true
	case op == wasm.LocalSet, op == wasm.GlobalSet:
		e.n = i.immediate()
		return e, 1, false
	case op == wasm.I32Const, op == wasm.I64Const:
		e.n = int((&wasm.Reader{Rest: i[1:]}).Int())
		return e, 0, true
	case op == wasm.F32Const, op == wasm.F64Const:
		var bits [8]byte
		copy(bits[:], i[1:])
		e.n = int(le.Uint64(bits[:]))
		return e, 0, true
	case e.isLoad():
		e.n = i[1:].immediate() // after the alignment
		return e, 1, true
	case e.isStore():
		e.n = i[1:].immediate()
		return e, 2, false
	case op == wasm.Select:
		return e, 3, true
	case op == wasm.PrefixMisc:
		if e.n = i.immediate(); e.n < wasm.MemoryInit {
			return e, 1, true
		}
		return e, 3, false
	case op == wasm.I32Eqz, op == wasm.I64Eqz, op >= wasm.I32Clz && op <= wasm.I32Popcnt, op >= wasm.I64Clz && op <= wasm.I64Popcnt,
		op >= wasm.F32Abs && op <= wasm.F32Sqrt, op >= wasm.F64Abs && op <= wasm.F64Sqrt, op >= wasm.I32WrapI64 && op <= wasm.I64Extend32S:
		return e, 1, true
	case op >= wasm.I32Eq && op <= wasm.F64Copysign:
		return e, 2, true
	}
	return nil, 0, false
}

// An encoder writes the code of a function.
type encoder struct {
	out []byte
	// lastSet is the last local.set, and where it lies. A local.get straight after it makes it a local.tee.
	lastSet struct{ local, from, to int }
}

// narrowLoads gives the load that is another one and i32.wrap_i64.
var narrowLoads = map[byte]byte{
	wasm.I64Load: wasm.I32Load, wasm.I64Load32U: wasm.I32Load, wasm.I64Load32S: wasm.I32Load,
	wasm.I64Load16U: wasm.I32Load16U, wasm.I64Load8U: wasm.I32Load8U,
}

func (w *encoder) write(code ...byte) { w.out = append(w.out, code...) }

func (w *encoder) writeExprs(list ...*expr) {
	for _, e := range list {
		w.writeExpr(e)
	}
}

func (w *encoder) writeExpr(e *expr) {
	switch {
	case e.op == frameAddress:
		w.writeExpr(plus(get(stackLocal), e.n+returnAddressSize))
	case e.isInFrame():
		w.writeExpr(get(stackLocal))
		w.writeExprs(e.args[1:]...)
		w.writeInstruction(e.op, e.n+e.args[0].n+returnAddressSize)
	case e.op == wasm.I32WrapI64 && e.args[0].isLoad() && narrowLoads[e.args[0].op] != 0:
		w.writeExpr(opWith(narrowLoads[e.args[0].op], e.args[0].n, e.args[0].args...))
	case e.op == wasm.If, e.op == wasm.Loop:
		body := e.args
		if e.op == wasm.If {
			w.writeExpr(body[0])
			body = body[1:]
		}
		w.write(e.op, wasm.NoResult)
		w.writeExprs(body...)
		w.write(wasm.End)
	default:
		w.writeExprs(e.args...)
		w.writeInstruction(e.op, e.n)
	}
}

func (w *encoder) writeInstruction(op byte, n int) {
	from := len(w.out)
	if op == wasm.LocalGet && from > 0 && w.lastSet.to == from && w.lastSet.local == n {
		w.out[w.lastSet.from], w.lastSet.to = wasm.LocalTee, 0
		return
	}
	w.write(op)
	switch {
	case op == wasm.I32Const, op == wasm.I64Const:
		w.out = leb.AppendSigned(w.out, int64(n))
	case op == wasm.F32Const:
		w.out = le.AppendUint32(w.out, uint32(n))
	case op == wasm.F64Const:
		w.out = le.AppendUint64(w.out, uint64(n))
	case op >= wasm.I32Load && op <= wasm.I64Store32:
		w.out = binary.AppendUvarint(append(w.out, 0), uint64(n)) // no host reads the hint of alignment
	case op == wasm.Br, op == wasm.BrIf, op == wasm.Call, op >= wasm.LocalGet && op <= wasm.GlobalSet:
		w.out = binary.AppendUvarint(w.out, uint64(n))
	case op == wasm.CallIndirect, op == wasm.PrefixMisc && n == wasm.MemoryFill:
		w.write(byte(n), 0)
	case op == wasm.PrefixMisc && n == wasm.MemoryCopy:
		w.write(byte(n), 0, 0)
	case op == wasm.PrefixMisc:
		w.write(byte(n))
	case op == wasm.MemorySize, op == wasm.MemoryGrow:
		w.write(0)
	}
	if op == wasm.LocalSet {
		w.lastSet.local, w.lastSet.from, w.lastSet.to = n, from, len(w.out)
	}
}

// encodeBody returns the body of a function. locals has the type of each local after the parameters.
func encodeBody(locals []byte, code ...*expr) []byte {
	w := encoder{out: declare(locals)}
	w.writeExprs(code...)
	return append(w.out, wasm.End)
}

// declare returns the start of a function's body, which counts each run of locals of one type.
func declare(locals []byte) []byte {
	var groups wasm.Vector
	for len(locals) > 0 {
		run := 1
		for run < len(locals) && locals[run] == locals[0] {
			run++
		}
		groups.Add(append(wasm.AppendUint(groups.Bytes, run), locals[0]))
		locals = locals[run:]
	}
	return append(wasm.AppendUint(nil, groups.Count), groups.Bytes...)
}
