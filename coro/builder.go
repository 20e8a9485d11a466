package coro

import (
	"github.com/tenon/tenon/core/ir"
)

// BuilderOptions say what kind of coroutine [NewBuilder] starts.
type BuilderOptions struct {
	// Promise is the type of what the coroutine and the holder of its handle can both reach:
	// for a generator, the value that it yields. 0 is none.
	Promise ir.Type
	// Eager runs the body up to its first suspend when the function is called.
	// Otherwise it waits for the first resume.
	Eager bool
	// Allocate and Free stand for malloc and free, whose types they have. Like malloc, Allocate
	// aligns to twice the size of a pointer. The program traps if it returns null.
	Allocate, Free *ir.Function
}

// A Builder writes the body of a coroutine. It is an [ir.Builder] that can also suspend.
// Values and allocas are used as in any function: the "coro" pass finds those that the frame has to keep.
//
// The function returns a [Handle]. Each path through the body ends in [Builder.Return], never in Ret.
type Builder struct {
	*ir.Builder
	self    Handle
	id      ir.Inst
	promise ir.Value
	final   ir.Block // the last suspend
	leave   ir.Block // back to the caller or the resumer
	release ir.Block // frees the frame
	scopes  []builderScope
}

type builderScope struct {
	cleanup func()
	// destroy runs this cleanup and those around it. It is made for the first suspend that needs it.
	destroy ir.Block
}

// NewGenerator adds a function that takes params and returns the handle of a generator of
// values of one type. Its body starts at the first [Handle.Next].
func NewGenerator(m *ir.Module, name string, yields ir.Type, params ...ir.Type) *Builder {
	f := m.AddFunction(name, m.FunctionType(m.PointerType(0), params, false))
	return NewBuilder(f, BuilderOptions{Promise: yields})
}

// NewBuilder makes a coroutine of a function that returns ptr and has no body yet, and
// returns a builder at the start of its body. Like an ir.Builder, it panics when misused.
func NewBuilder(f *ir.Function, options BuilderOptions) *Builder {
	m := f.Module
	ptr := m.PointerType(0)
	if !f.IsDeclaration() || f.ResultType() != ptr {
		panic("coro: @" + f.Name() + " must return ptr and have no body to become a coroutine")
	}
	word := m.Layout().IndexType(ptr)
	if options.Allocate == nil {
		options.Allocate = m.Declare("malloc", m.FunctionType(ptr, []ir.Type{word}, false), 0)
	}
	if options.Free == nil {
		options.Free = m.Declare("free", m.FunctionType(ir.Void, []ir.Type{ptr}, false), 0)
	}
	f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(m.FunctionAttrs(f.Attrs), ir.AttrPresplitCoroutine))

	b := &Builder{Builder: f.BuildAt(f.End(f.NewBlock("entry"))), self: Handle{Promise: options.Promise}}
	if subprogram := f.Subprogram(); subprogram != 0 {
		b.Loc = m.Location(m.NumberField(subprogram, ir.FieldLine), 0, subprogram, 0)
	}
	b.begin(options.Allocate, word)
	body := b.At
	b.end(options.Free)
	b.At = body
	if !options.Eager {
		b.Suspend()
	}
	return b
}

// begin asks for memory, unless an optimiser has found room for the frame in the caller.
func (b *Builder) begin(allocate *ir.Function, word ir.Type) {
	f, m := b.F, b.F.Module
	ptr := m.PointerType(0)
	null := m.Zero(ptr)
	b.promise = null
	if t := b.self.Promise; t != 0 {
		b.promise = b.Named("promise", b.Builder.Alloca(t, b.self.promiseAlign(m)))
	}
	b.id = b.CallIntrinsic(ir.IntrCoroId, ir.Token, m.Int(ir.I32, int64(2*m.Layout().Size(ptr))), b.promise, null, null)
	entry, onHeap, exhausted, start := b.At.Block, f.NewBlock("coro.allocate"), f.NewBlock("coro.exhausted"), f.NewBlock("coro.start")
	b.CondBr(b.CallIntrinsic(ir.IntrCoroAlloc, ir.I1, b.id.Value()).Value(), onHeap, start)

	b.MoveToEnd(onHeap)
	heap := b.Call(allocate, b.CallIntrinsic(ir.IntrCoroSize, word).Value()).Value()
	b.CondBr(b.Compare(ir.EQ, heap, null), exhausted, start)
	b.MoveToEnd(exhausted)
	b.CallIntrinsic(ir.IntrTrap, ir.Void)
	b.Unreachable()

	b.MoveToEnd(start)
	memory := b.Phi(ptr)
	f.AddIncoming(memory, null, entry)
	f.AddIncoming(memory, heap, onHeap)
	b.self.Value = b.Named("handle", b.CallIntrinsic(ir.IntrCoroBegin, ptr, b.id.Value(), memory.Value()).Value())
}

// end writes the blocks that all paths share.
func (b *Builder) end(free *ir.Function) {
	f, m := b.F, b.F.Module
	b.final = f.NewBlock("coro.final")
	never := f.NewBlock("coro.never")
	b.release = f.NewBlock("coro.release")
	onHeap := f.NewBlock("coro.free")
	b.leave = f.NewBlock("coro.leave")

	b.MoveToEnd(b.final)
	b.suspend(m.Zero(ir.Token), true, never)
	b.MoveToEnd(never)
	b.Unreachable()

	b.MoveToEnd(b.release)
	ptr := m.PointerType(0)
	memory := b.CallIntrinsic(ir.IntrCoroFree, ptr, b.id.Value(), b.self.Value).Value()
	b.CondBr(b.Compare(ir.NE, memory, m.Zero(ptr)), onHeap, b.leave)
	b.MoveToEnd(onHeap)
	b.Call(free, memory)
	b.Br(b.leave)

	// llvm.coro.end gained its token in LLVM 18, and lost its result in 22.
	b.MoveToEnd(b.leave)
	result, args := ir.Void, []ir.Value{b.self.Value, m.Bool(false), m.Zero(ir.Token)}
	if declared := m.LookupFunction(ir.IntrCoroEnd.String()); declared != nil {
		result, args = declared.ResultType(), args[:min(len(args), declared.NumParams())]
	} else if m.Dialect.Version < 18 {
		result, args = ir.I1, args[:2]
	} else if m.Dialect.Version < 22 {
		result = ir.I1
	}
	b.CallIntrinsic(ir.IntrCoroEnd, result, args...)
	b.Ret(b.self.Value)
}

// Handle returns the coroutine's own handle, which the body may give to a scheduler.
func (b *Builder) Handle() Handle { return b.self }

// Promise returns the address of the promise, or null if there is none.
func (b *Builder) Promise() ir.Value { return b.promise }

// Alloca makes a local variable. Wherever the builder stands, there is one for each run of the coroutine.
func (b *Builder) Alloca(t ir.Type, align uint64) ir.Value {
	return b.F.BuildBefore(b.id).Alloca(t, align)
}

// Suspend stops the coroutine here. The builder moves to a new block, where it goes on when resumed.
func (b *Builder) Suspend() { b.Await(nil) }

// Await is Suspend with a last act, such as handing the handle to another thread. By the time the
// code that schedule writes runs, the coroutine is ready to be resumed; once that code has given
// the handle away, it must not use the coroutine's values or variables.
func (b *Builder) Await(schedule func()) {
	save := b.CallIntrinsic(ir.IntrCoroSave, ir.Token, b.self.Value).Value()
	if schedule != nil {
		schedule()
	}
	resumed := b.F.NewBlockAfter(b.At.Block, "coro.resumed")
	b.suspend(save, false, resumed)
	b.MoveToEnd(resumed)
}

func (b *Builder) suspend(save ir.Value, final bool, resumed ir.Block) {
	how := b.Switch(b.CallIntrinsic(ir.IntrCoroSuspend, ir.I8, save, b.F.Module.Bool(final)).Value(), b.leave)
	b.F.AddCase(how, 0, resumed)
	b.F.AddCase(how, 1, b.destroyBlock())
}

// destroyBlock returns where a suspend at this point goes when the coroutine is destroyed.
func (b *Builder) destroyBlock() ir.Block {
	scopes, next := b.scopes, b.release
	b.scopes = nil
	for i := range scopes {
		if scopes[i].destroy == 0 {
			scopes[i].destroy = b.F.NewBlock("coro.destroy")
			b.MoveToEnd(scopes[i].destroy)
			scopes[i].cleanup()
			b.Br(next)
		}
		next = scopes[i].destroy
	}
	b.scopes = scopes
	return next
}

// Yield stores a value in the promise and suspends.
func (b *Builder) Yield(v ir.Value) {
	if b.F.TypeOf(v) != b.self.Promise {
		panic("coro: @" + b.F.Name() + " yields a value that does not have the type of its promise")
	}
	b.Store(v, b.promise, b.self.promiseAlign(b.F.Module))
	b.Suspend()
}

// Scope calls body to write code that holds a resource. The code that cleanup writes runs when
// control reaches the end of body, at a Return inside it, and when the coroutine is destroyed
// while suspended inside it. A branch out of body skips it. cleanup must not suspend.
func (b *Builder) Scope(body, cleanup func()) {
	b.scopes = append(b.scopes, builderScope{cleanup: cleanup})
	body()
	b.scopes = b.scopes[:len(b.scopes)-1]
	if last := b.F.Last(b.At.Block); last == 0 || !b.F.Op(last).IsTerminator() {
		cleanup()
	}
}

// Return ends the current block and finishes the coroutine. Its promise can be read until it is destroyed.
func (b *Builder) Return() {
	for i := len(b.scopes) - 1; i >= 0; i-- {
		b.scopes[i].cleanup()
	}
	b.Br(b.final)
	// Suspends are numbered in the order of the text, where the final one belongs last.
	b.F.MoveBlock(b.final, b.F.LastBlock())
}

// Start calls the coroutine from the function that another builder writes.
func (b *Builder) Start(caller *ir.Builder, args ...ir.Value) Handle {
	return Handle{caller.Call(b.F, args...).Value(), b.self.Promise}
}
