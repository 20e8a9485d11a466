package coro

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// A coroutine may be resumed on another thread, but LLVM takes the current thread for a constant.
// It sinks %before to its use, where the two are equal:
//
//	%before = call ptr @llvm.threadlocal.address(ptr @variable)
//	suspend
//	%after = call ptr @llvm.threadlocal.address(ptr @variable)
//	%same = icmp eq ptr %before, %after
//
// So each function that answers for the current thread is declared to read memory, which a suspend
// may write, and its callers inherit that. An intrinsic's attributes are fixed, so an intrinsic goes
// by another name until the last coroutine is split.

const pinnedPrefix = "tenon.pinned."

// pinThreadQueries does that to the intrinsics, and to functions such as pthread_self and
// __errno_location, which are declared const. It returns them, as their calls have attributes too.
func pinThreadQueries(m *ir.Module) map[*ir.Function]bool {
	queries := map[*ir.Function]bool{}
	for _, f := range m.Functions() {
		if k := f.IntrinsicID(); k == ir.IntrThreadlocalAddress || k == ir.IntrThreadPointer {
			m.Rename(&f.Global, pinnedPrefix+f.Name())
			// Two calls that were merged would take a phi, where the intrinsic needs a variable.
			attrs := m.AddFlagAttrs(0, ir.AttrNoUnwind, ir.AttrWillReturn, ir.AttrNoSync, ir.AttrNoFree, ir.AttrNoMerge)
			queries[f], f.Attrs = true, withoutConst(m, m.WithFunctionAttrs(f.Attrs, attrs))
			continue
		}
		attrs := m.FunctionAttrs(f.Attrs)
		memory := m.Attr(attrs, ir.AttrMemory)
		isConst := m.HasAttr(attrs, ir.AttrReadNone) || memory.Kind != ir.AttrNone && memory.Int == 0
		if isConst && f.NumParams() == 0 && !f.IsIntrinsic() {
			queries[f], f.Attrs = true, withoutConst(m, f.Attrs)
		}
	}
	return queries
}

func withoutConst(m *ir.Module, list ir.AttrList) ir.AttrList {
	attrs := m.RemoveAttrs(m.FunctionAttrs(list), ir.AttrSpeculatable)
	return m.WithFunctionAttrs(list, m.WithEffects(attrs, ir.MemoryEffects(0).With(ir.InaccessibleMem, ir.Reads)))
}

// unpinIntrinsics makes their calls call the intrinsics again.
func unpinIntrinsics(ctx *pass.Context) error {
	m := ctx.Module
	var pinned []*ir.Function
	for _, f := range m.Functions() {
		if strings.HasPrefix(f.Name(), pinnedPrefix) && f.IsDeclaration() {
			pinned = append(pinned, f)
		}
	}
	intrinsics := map[ir.Value]ir.Value{}
	for _, f := range pinned {
		if intrinsic := m.DeclareIntrinsic(ir.LookupIntrinsic(f.Name()[len(pinnedPrefix):]), f.ValueType); intrinsic != nil {
			intrinsics[f.Value()] = intrinsic.Value()
		}
	}
	if len(intrinsics) == 0 {
		return nil
	}
	err := ctx.EachFunction(m.Definitions(), func(u *pass.Unit) error {
		f := u.Function
		for i := range f.AllInsts() {
			if info := f.Info(i); info.Op.IsCall() && intrinsics[f.Callee(i)] != 0 {
				f.SetOperand(i, 0, intrinsics[f.Callee(i)])
				info.Attrs = m.WithFunctionAttrs(info.Attrs, 0)
				u.Changed()
			}
		}
		return nil
	})
	m.RemoveGlobals(func(g *ir.Global) bool { return intrinsics[g.Value()] != 0 })
	return err
}
