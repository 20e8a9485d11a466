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

func (cl *caller) tailCall(i ir.Inst) {
	c := cl.callSiteOf(i)
	if c.isImpossible || c.Results != cl.signature.Results || c.isVariadic && len(c.args) > len(c.params) {
		refuse.Construct("a musttail call of a function of another type")
	}
	// A byval argument goes where the caller's own is, by way of the frame as they may overlap.
	m := cl.prepareMemory(&c)
	for n := range c.args {
		if size, _, ok := cl.byValue(i, n); ok {
			cl.barrier() // another argument may be loaded from there
			cl.copyBytes(cl.placeAt(ir.Arg(n)), cl.placeInFrame(m.copies[n]), size)
		}
	}
	pushParam := func(n int) {
		if _, isCopied := m.copies[n]; isCopied {
			cl.get(reg(n))
		} else if n == len(c.params) {
			cl.get(cl.variadicBuffer())
		} else {
			cl.pushArgument(&c, &m, n, c.params[n])
		}
	}
	if cl.features.Has(target.TailCall) {
		for k := range len(c.Params) {
			pushParam(k)
		}
		if c.callee == nil {
			cl.push(cl.f.Callee(i))
		}
		cl.event(eventEpilogue, 0)
		cl.callInstruction(&c, wasmbin.ReturnCall)
		return
	}
	arguments := cl.refer(extra{kind: extraArguments, signature: c.Signature})
	for k := range len(c.Params) {
		cl.i32(0)
		pushParam(k)
		cl.access(storeOf(storageOf(c.Params[k])), naturalAlign, offset{int32(k * argumentStride), arguments})
	}
	cl.setState(stateCallee, func() { cl.push(cl.f.Callee(i)) })
	cl.setState(stateThunk, func() { cl.pushSlot(cl.refer(extra{kind: extraThunk, signature: c.Signature})) })
	cl.event(eventEpilogue, 0)
	cl.get(cl.isBounced)
	if cl.ops(wasmbin.If, wasmbin.NoResult); c.Results != "" {
		cl.constant(c.Results[0], 0)
	}
	cl.ops(wasmbin.Return, wasmbin.End, wasmbin.Call)
	cl.reloc(link.RelocFunction, cl.refer(extra{kind: extraTrampoline, signature: link.Signature{Results: c.Results}}), 0)
	cl.op(wasmbin.Return)
}

func (cl *caller) setState(field int32, pushValue func()) {
	cl.i32(0)
	pushValue()
	cl.access(storeOf(wordStorage), naturalAlign, offset{field, cl.refer(extra{kind: extraState})})
}

func (cl *caller) enterFromTrampoline() {
	cl.isBounced = cl.newReg(wasmbin.I32)
	cl.i32(0)
	cl.access(loadOf(wordStorage, zeroExtended, false), naturalAlign, offset{stateCallee, cl.refer(extra{kind: extraState})})
	cl.pushSlot(referenceTo(&cl.f.Global))
	cl.op(wasmbin.I32Eq)
	cl.set(cl.isBounced)
	cl.setState(stateCallee, func() { cl.i32(0) })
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
