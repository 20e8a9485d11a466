package wasm

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// Without the tail-call feature, a tail call that must not grow the stack goes by a trampoline.
// Any code may call a function that makes one, so the function keeps the C convention:
//
//	f:           bounced = state.callee == &f; state.callee = 0
//	             ...
//	             store the arguments; state.callee = &g; state.thunk = &thunk
//	             return bounced ? 0 : trampoline()
//	thunk:       return state.callee(the stored arguments)
//	trampoline:  do { t = state.thunk; state.thunk = 0; result = t() } while (state.thunk); return result
//
// There is a thunk for each signature and a trampoline for each type of result. They and the
// state are weak symbols, so that a chain of calls can cross objects.
const (
	stateCallee    = 0
	stateThunk     = 4
	stateSize      = 8
	argumentStride = 16
)

// isTailCall reports whether a call is made as a tail call.
func (fn *function) isTailCall(i ir.Inst) bool {
	f, info := fn.f, fn.f.Info(i)
	if fn.m.ConstKind(f.Callee(i)) == ir.ConstAsm {
		return false
	}
	if info.Flags&ir.MustTail != 0 {
		return true
	}
	next := f.Next(i)
	for f.Op(next).IsDebug() {
		next = f.Next(next)
	}
	if info.Flags&ir.Tail == 0 || f.Op(next) != ir.OpRet || info.Type != f.ResultType() || isNarrow(info.Type) ||
		info.Type != ir.Void && f.Operand(next, 0) != i.Value() {
		return false
	}
	// A fastcc call is how one coroutine resumes another where musttail is not allowed. It is
	// indirect, unless the optimiser has found which function of the type void (ptr) it calls.
	params := fn.m.Params(info.Elem)
	isLikeResume := f.CallConv == ir.CallFast && info.Elem == f.ValueType && info.Type == ir.Void && len(params) == 1 && params[0] == ir.Ptr
	isNeeded := info.CallConv == ir.CallTail || info.CallConv == ir.CallSwiftTail || info.CallConv == ir.CallFast && (!f.Callee(i).IsConst() || isLikeResume)
	if !isNeeded && !fn.features.Has(target.TailCall) {
		return false
	}
	c := fn.callSiteOf(i)
	for n := range c.args {
		if _, _, ok := fn.byValue(i, n); ok {
			return false
		}
	}
	return !c.isVariadic && !c.isImpossible && c.result == info.Type
}

func (fn *function) surveyTailCall(n *node) {
	if n.exit = exitNone; fn.isBounced == 0 && !fn.features.Has(target.TailCall) {
		fn.isBounced = fn.newReg(wasmbin.I32)
	}
}

func (fn *function) tailCall(i ir.Inst) {
	c := fn.callSiteOf(i)
	if c.isImpossible || c.Results != fn.signature.Results || c.isVariadic && len(c.args) > len(c.params) {
		refuse.Construct("a musttail call of a function of another type")
	}
	// A byval argument goes where the caller's own is, by way of the frame as they may overlap.
	m := fn.prepareMemory(&c)
	for n := range c.args {
		if size, _, ok := fn.byValue(i, n); ok {
			fn.barrier() // another argument may be loaded from there
			fn.copyBytes(fn.placeAt(ir.Arg(n)), fn.placeInFrame(m.copies[n]), size)
		}
	}
	pushParam := func(n int) {
		if _, isCopied := m.copies[n]; isCopied {
			fn.get(reg(n))
		} else if n == len(c.params) {
			fn.get(fn.variadicBuffer())
		} else {
			fn.pushArgument(&c, &m, n, c.params[n])
		}
	}
	if fn.features.Has(target.TailCall) {
		for k := range len(c.Params) {
			pushParam(k)
		}
		if c.callee == nil {
			fn.push(fn.f.Callee(i))
		}
		fn.event(eventEpilogue, 0)
		fn.callInstruction(&c, wasmbin.ReturnCall)
		return
	}
	arguments := fn.refer(extra{kind: extraArguments, signature: c.Signature})
	for k := range len(c.Params) {
		fn.i32(0)
		pushParam(k)
		fn.access(storeOf(storageOf(c.Params[k])), naturalAlign, offset{int32(k * argumentStride), arguments})
	}
	fn.setState(stateCallee, func() { fn.push(fn.f.Callee(i)) })
	fn.setState(stateThunk, func() { fn.pushSlot(fn.refer(extra{kind: extraThunk, signature: c.Signature})) })
	fn.event(eventEpilogue, 0)
	fn.get(fn.isBounced)
	if fn.ops(wasmbin.If, wasmbin.NoResult); c.Results != "" {
		fn.constant(c.Results[0], 0)
	}
	fn.ops(wasmbin.Return, wasmbin.End, wasmbin.Call)
	fn.reloc(link.RelocFunction, fn.refer(extra{kind: extraTrampoline, signature: link.Signature{Results: c.Results}}), 0)
	fn.op(wasmbin.Return)
}

func (fn *function) setState(field int32, pushValue func()) {
	fn.i32(0)
	pushValue()
	fn.access(storeOf(wordStorage), naturalAlign, offset{field, fn.refer(extra{kind: extraState})})
}

func (fn *function) enterFromTrampoline() {
	fn.i32(0)
	fn.access(loadOf(wordStorage, zeroExtended, false), naturalAlign, offset{stateCallee, fn.refer(extra{kind: extraState})})
	fn.pushSlot(referenceTo(&fn.f.Global))
	fn.op(wasmbin.I32Eq)
	fn.set(fn.isBounced)
	fn.setState(stateCallee, func() { fn.i32(0) })
}

// A helper is a function that is written by hand, with no control flow but its own and symbols for references.
type helper struct{ code }

func (h *helper) loadFrom(symbol uint32, s storage, at int32) {
	h.i32(0)
	a := loadOf(s, zeroExtended, false)
	h.accessWithoutOffset(a, naturalAlign)
	h.reloc(link.RelocOffset, reference(symbol), at)
}

func (h *helper) callIndirect(typeIndex uint32) {
	h.op(wasmbin.CallIndirect)
	h.reloc(link.RelocType, reference(typeIndex), 0)
	h.op(0)
}

func (h *helper) chunk() (c link.Chunk) {
	from := int32(0)
	for k, e := range h.events {
		c.Bytes, from = append(c.Bytes, h.bytes[from:e.offset]...), e.offset
		h.relocs[k].Offset, c.Bytes = uint32(len(c.Bytes)), wasmbin.AppendPadded(c.Bytes, 0)
	}
	return link.Chunk{Bytes: append(append(c.Bytes, h.bytes[from:]...), wasmbin.End), Relocs: h.relocs}
}

func (b *builder) thunk(s link.Signature) link.Chunk {
	var h helper
	h.op(0) // no locals
	for k := range len(s.Params) {
		h.loadFrom(b.extra(extra{kind: extraArguments, signature: s}), storageOf(s.Params[k]), int32(k*argumentStride))
	}
	h.loadFrom(b.extra(extra{kind: extraState}), wordStorage, stateCallee)
	h.callIndirect(b.extra(extra{kind: extraType, signature: s}))
	return h.chunk()
}

func (b *builder) trampoline(s link.Signature) link.Chunk {
	var h helper
	state := b.extra(extra{kind: extraState})
	h.ops(0, wasmbin.Loop, (s.Results + "\x40")[0])
	h.loadFrom(state, wordStorage, stateThunk)
	h.ops(wasmbin.I32Const, 0, wasmbin.I32Const, 0)
	h.accessWithoutOffset(storeOf(wordStorage), naturalAlign)
	h.reloc(link.RelocOffset, reference(state), stateThunk)
	h.callIndirect(b.extra(extra{kind: extraType, signature: s}))
	h.loadFrom(state, wordStorage, stateThunk)
	h.ops(wasmbin.BrIf, 0, wasmbin.End)
	return h.chunk()
}
