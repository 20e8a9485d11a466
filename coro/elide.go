package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// An elidedCall starts a coroutine whose frame is an object of the caller's.
type elidedCall struct {
	call   ir.Inst
	callee *calleeFrame
}

// A calleeFrame is what a caller needs to know to hold a coroutine's frame.
type calleeFrame struct {
	size, align uint64
	noAllocType ir.Type
	noAlloc     *ir.Function // nil unless the coroutine has been rewritten
}

// asCallee returns nil for a coroutine that cannot be handed its frame.
func (p *plan) asCallee() *calleeFrame {
	if !p.canBeElided() {
		return nil
	}
	return &calleeFrame{p.size, p.align, p.noAllocType(), p.noAlloc}
}

// elisionSafeCalls returns the calls whose front end promises that the callee is destroyed before the caller is.
func elisionSafeCalls(f *ir.Function) []ir.Inst {
	var calls []ir.Inst
	for i := range f.AllInsts() {
		if f.CalledFunction(i) != nil && f.Module.HasAttr(f.Module.FunctionAttrs(f.Info(i).Attrs), ir.AttrCoroElideSafe) {
			calls = append(calls, i)
		}
	}
	return calls
}

// canBeElided reports whether the coroutine can be handed its frame.
func (p *plan) canBeElided() bool {
	if p.abi != Switch || len(p.sites) == 0 || len(p.calls[ir.IntrCoroAlloc]) == 0 {
		return false
	}
	// Another module's definition may win, and then this one's must not run.
	return !p.f.IsInterposable() && !p.m.IsVariadic(p.f.ValueType) && p.m.Layout().AllocaAddrSpace == 0
}

func (p *plan) noAllocType() ir.Type {
	return p.m.FunctionType(p.f.ResultType(), append(slices.Clone(p.f.ParamTypes()), ir.Ptr), false)
}

// reserveCalleeFrames passes an alloca as one more argument of each call that can be elided.
func reserveCalleeFrames(f *ir.Function, all map[*ir.Function]*coroutineInfo) (elided []elidedCall) {
	m := f.Module
	for _, i := range elisionSafeCalls(f) {
		called := f.CalledFunction(i)
		if all[called] == nil || all[called].frame == nil || f.Info(i).Flags&ir.MustTail != 0 {
			continue
		}
		b, callee := f.BuildAt(f.Top(f.Entry())), all[called].frame
		frame := b.Named(called.Name()+".frame", b.Alloca(m.ArrayType(callee.size, ir.I8), callee.align))
		f.SetOperands(i, slices.Insert(slices.Clone(f.Operands(i)), 1+len(f.Args(i)), frame)...)
		info := f.Info(i)
		info.Elem = callee.noAllocType
		info.Attrs = m.WithFunctionAttrs(info.Attrs, m.RemoveAttrs(m.FunctionAttrs(info.Attrs), ir.AttrCoroElideSafe))
		elided = append(elided, elidedCall{i, callee})
	}
	if len(elided) > 0 {
		transform.ClearTailCalls(f)
	}
	return elided
}

func (p *rewriter) redirectElidedCalls(f *ir.Function) {
	for _, e := range p.elided {
		if f.Op(e.call) != ir.OpNone {
			f.SetOperand(e.call, 0, e.callee.noAlloc.Value())
		}
	}
}

// defineNoAllocRamp copies the finished ramp.
func (p *rewriter) defineNoAllocRamp() {
	attrs := p.m.WithParamAttrs(p.rampAttrs(), p.f.NumParams(), p.frameParamAttrs(p.size, p.align))
	p.noAlloc = p.addPart(".noalloc", p.noAllocType(), p.f.CallConv, attrs)
	f := p.noAlloc
	f.CopyBody(p.f)
	p.resolveAllocation(f, false)
	f.Replace(p.begin, ir.Arg(p.f.NumParams()))
	f.Erase(p.id)
	p.finish(f)
}

// resolveAllocation says whether the frame came from the allocator, in a function with the coroutine's handles.
func (p *rewriter) resolveAllocation(f *ir.Function, allocated bool) {
	for _, i := range slices.Concat(p.calls[ir.IntrCoroAlloc], p.calls[ir.IntrCoroFree]) {
		if f.Op(i) != ir.OpNone {
			replaceAllocationCall(f, i, allocated)
		}
	}
}

// replaceAllocationCall replaces a coro.alloc or a coro.free.
func replaceAllocationCall(f *ir.Function, i ir.Inst, allocated bool) {
	switch t := f.Info(i).Type; {
	case t == ir.I1:
		f.Replace(i, f.Module.Bool(allocated))
	case allocated:
		f.Replace(i, f.Args(i)[1])
	default:
		f.Replace(i, f.Module.Zero(t))
	}
}
