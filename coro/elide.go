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
	if p.abi != Switch || len(p.sites) == 0 || len(p.calls[coroAlloc]) == 0 {
		return false
	}
	// Another module's definition may win, and then this one's must not run.
	replaceable := p.f.Linkage == ir.WeakAny || p.f.Linkage == ir.LinkOnce
	return !replaceable && !p.m.IsVariadic(p.f.ValueType) && p.m.Layout().AllocaAddrSpace == 0
}

func (p *plan) noAllocType() ir.Type {
	return p.m.FunctionType(p.f.ResultType(), append(slices.Clone(p.f.ParamTypes()), ir.Ptr), false)
}

// reserveCalleeFrames passes an alloca as one more argument of each call that can be elided.
func (p *plan) reserveCalleeFrames() {
	f := p.f
	for _, i := range elisionSafeCalls(f) {
		called := f.CalledFunction(i)
		if p.peers[called] == nil || p.peers[called].frame == nil || f.Info(i).Flags&ir.MustTail != 0 {
			continue
		}
		b, callee := f.BuildAt(f.Top(f.Entry())), p.peers[called].frame
		frame := b.Named(called.Name()+".frame", b.Alloca(p.m.ArrayType(callee.size, ir.I8), callee.align))
		f.SetOperands(i, slices.Insert(slices.Clone(f.Operands(i)), 1+len(f.Args(i)), frame)...)
		info := f.Info(i)
		info.Elem = callee.noAllocType
		info.Attrs = p.m.WithFunctionAttrs(info.Attrs, p.m.RemoveAttrs(p.m.FunctionAttrs(info.Attrs), ir.AttrCoroElideSafe))
		p.elided = append(p.elided, elidedCall{i, callee})
	}
	if len(p.elided) > 0 {
		transform.ClearTailCalls(f)
	}
}

func (p *plan) redirectElidedCalls(f *ir.Function) {
	for _, e := range p.elided {
		if f.Op(e.call) != ir.OpNone {
			f.SetOperand(e.call, 0, e.callee.noAlloc.Value())
		}
	}
}

// defineNoAllocRamp copies the finished ramp.
func (p *plan) defineNoAllocRamp() {
	attrs := p.m.WithParamAttrs(p.rampAttrs(), p.f.NumParams(), p.frameParamAttrs(p.size, p.align))
	p.noAlloc = p.addPart(".noalloc", p.noAllocType(), p.f.CallConv, attrs)
	f := p.noAlloc
	f.CopyBody(p.f)
	p.settleAllocation(f, false)
	f.Replace(p.begin, ir.Arg(p.f.NumParams()))
	f.Erase(p.id)
	p.finish(f)
}

// settleAllocation says whether the frame came from the allocator, in a function with the coroutine's handles.
func (p *plan) settleAllocation(f *ir.Function, allocated bool) {
	for _, i := range slices.Concat(p.calls[coroAlloc], p.calls[coroFree]) {
		if f.Op(i) != ir.OpNone {
			settle(f, i, allocated)
		}
	}
}

// settle replaces a coro.alloc or a coro.free.
func settle(f *ir.Function, i ir.Inst, allocated bool) {
	switch t := f.Info(i).Type; {
	case t == ir.I1:
		f.Replace(i, f.Module.Bool(allocated))
	case allocated:
		f.Replace(i, f.Args(i)[1])
	default:
		f.Replace(i, f.Module.Zero(t))
	}
}

// finish tidies a function that was cut from the coroutine, and gives it debug info of its own.
func (p *plan) finish(f *ir.Function) {
	transform.SimplifyCFG(f)
	transform.RemoveDeadCode(f)
	dropUnpairedMarkers(f)
	if p.f.Subprogram() != 0 {
		transform.CloneDebugInfo(p.f, f).RemapBody(f)
	}
	f.Compact()
}
