package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// leavesOf returns the coroutines that have nothing to gain from waiting until those that they call are
// split and inlined. It returns all of them if there are none such, or if one's frame may go into
// another's, for which both are planned together.
func leavesOf(coroutines []*ir.Function) []*ir.Function {
	var walker analysis.PointerWalker
	r := ramps{inlinable: make(map[*ir.Function]bool, len(coroutines)), borrows: map[parameter]bool{}}
	for _, f := range coroutines {
		if len(elisionSafeCalls(f)) > 0 {
			return coroutines
		}
		r.inlinable[f] = !f.HasAttr(ir.AttrNoInline)
		for n, t := range f.ParamTypes() {
			r.borrows[parameter{f, n}] = r.inlinable[f] && f.Module.IsPointer(t) && walker.Walk(f, ir.Arg(n)).Escape() == nil
		}
	}
	leaves := slices.DeleteFunc(slices.Clone(coroutines), r.gainsFromInlining)
	if len(leaves) == 0 {
		return coroutines
	}
	return leaves
}

// ramps holds the coroutines that could be inlined once they are split, and their parameters whose address does not escape.
type ramps struct {
	inlinable map[*ir.Function]bool
	borrows   map[parameter]bool
}

// gainsFromInlining reports whether a callee's frame might be elided into a coroutine's, or a local
// that the callee takes by address might dissolve into registers.
func (r ramps) gainsFromInlining(f *ir.Function) bool {
	calls, holdsHandle := false, false
	for i := range f.AllInsts() {
		if callee := f.CalledFunction(i); callee != f && r.inlinable[callee] {
			if calls = true; r.borrowsLocal(f, i) {
				return true
			}
		} else if handle, _ := handleCall(f, i); mayEndCoroutine(f, i) && !isLoadedFromOutside(f, handle) {
			holdsHandle = true
		}
	}
	return calls && holdsHandle
}

// borrowsLocal reports whether a call borrows a local that may be in the frame. A result
// that is no larger than a handle takes the same room wherever it is kept.
func (r ramps) borrowsLocal(f *ir.Function, call ir.Inst) bool {
	m := f.Module
	for n, arg := range f.Args(call) {
		base, _, _ := analysis.StripOffsets(f, arg)
		if f.Op(base.Inst()) != ir.OpAlloca || !r.borrows[parameter{f.CalledFunction(call), n}] ||
			isPreparedCXX(f) && f.Attached(base.Inst(), m.AttachKind(callLocalKind)) != 0 {
			continue
		}
		if size, _ := f.MaxAllocaSize(base.Inst()); size > pointerSize(m) || f.ArgAttr(call, n, ir.AttrSRet).Kind == ir.AttrNone {
			return true
		}
	}
	return false
}

// isLoadedFromOutside reports whether a handle comes from memory that a suspend may write, so
// that no optimiser can tell whose it is.
func isLoadedFromOutside(f *ir.Function, handle ir.Value) bool {
	base, _, _ := analysis.StripOffsets(f, handle)
	if f.Op(base.Inst()) != ir.OpLoad {
		return false
	}
	holder, _, _ := analysis.StripOffsets(f, f.Operand(base.Inst(), 0))
	return f.Op(holder.Inst()) != ir.OpAlloca
}
