package coro

import "github.com/tenon/tenon/core/ir"

// A Handle is how code drives a coroutine that a [Builder] wrote. Its methods insert that code.
// The pointer may be stored and passed around like any other, and made a Handle again.
type Handle struct {
	// Value is what the coroutine's function returned.
	Value ir.Value
	// Promise is the type of its promise, or 0.
	Promise ir.Type
}

// Resume runs the coroutine up to its next suspend. It must not be done.
func (h Handle) Resume(b *ir.Builder) {
	b.CallIntrinsic(ir.IntrCoroResume, ir.Void, h.Value)
}

// Destroy frees a suspended coroutine, done or not, after running its cleanups.
func (h Handle) Destroy(b *ir.Builder) {
	b.CallIntrinsic(ir.IntrCoroDestroy, ir.Void, h.Value)
}

// Done returns an i1 that says whether a suspended coroutine has finished.
func (h Handle) Done(b *ir.Builder) ir.Value {
	return b.CallIntrinsic(ir.IntrCoroDone, ir.I1, h.Value).Value()
}

// Next resumes a generator unless it is done, and returns an i1 that says whether it yielded a
// value. The builder, which stands at the end of a block, moves to a new one.
func (h Handle) Next(b *ir.Builder) ir.Value {
	resume := b.F.NewBlockAfter(b.At.Block, "coro.next")
	after := b.F.NewBlockAfter(resume, "coro.stopped")
	b.CondBr(h.Done(b), after, resume)
	b.MoveToEnd(resume)
	h.Resume(b)
	b.Br(after)
	b.MoveToEnd(after)
	return b.Binary(ir.OpXor, h.Done(b), b.F.Module.Bool(true))
}

// Yielded returns what the promise holds: the value that a generator yielded last.
func (h Handle) Yielded(b *ir.Builder) ir.Value {
	return b.Load(h.Promise, h.PromiseAddress(b), h.promiseAlign(b.F.Module))
}

// PromiseAddress returns the address of the promise. It is aligned for the promise's type,
// but to no more than twice the size of a pointer.
func (h Handle) PromiseAddress(b *ir.Builder) ir.Value {
	if h.Promise == 0 {
		panic("coro: in @" + b.F.Name() + ", a handle has no promise")
	}
	m := b.F.Module
	align := m.Int(ir.I32, int64(h.promiseAlign(m)))
	return b.CallIntrinsic(ir.IntrCoroPromise, m.PointerType(0), h.Value, align, m.Bool(false)).Value()
}

// promiseAlign is capped at what malloc gives, because a promise has a fixed offset in the frame.
func (h Handle) promiseAlign(m *ir.Module) uint64 {
	return min(m.Layout().Align(h.Promise), 2*m.Layout().Size(m.PointerType(0)))
}
