package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// The switch ABI's frame starts with the addresses of these functions.
const resumeSlot, destroySlot = 0, 1

func early(ctx *pass.Context) error {
	users, err := findUsers(ctx)
	if err != nil {
		return err
	}
	if err := holdThreadLocals(ctx, users); err != nil {
		return err
	}
	if ctx.Has(cxxParam) {
		if err := prepareCXX(ctx, users); err != nil {
			return err
		}
		if users, err = findUsers(ctx); err != nil {
			return err
		}
	}
	noop := noopFrame(ctx.Module, users)
	err = ctx.EachFunction(functionsOf(users), func(u *pass.Unit) error {
		f, calls := u.Function, users[u.Index].calls
		unsplit := isUnsplit(f, calls)
		for _, c := range calls {
			if lowerHandleUse(f, c, noop) {
				u.Count("intrinsics lowered", 1)
			} else if unsplit {
				protect(f, c)
			}
		}
		u.Changed()
		return nil
	})
	for _, u := range users {
		if m := ctx.Module; isUnsplit(u.f, u.calls) {
			attrs := m.AddFlagAttrs(m.FunctionAttrs(u.f.Attrs), ir.AttrPresplitCoroutine)
			u.f.Attrs = mapParamAttrs(m, m.WithFunctionAttrs(u.f.Attrs, attrs), func(_ int, set ir.AttrSet) ir.AttrSet {
				// While the coroutine is suspended, its caller may use what an argument points to.
				return m.RemoveAttrs(set, ir.AttrNoAlias)
			})
		}
	}
	return err
}

func mapParamAttrs(m *ir.Module, list ir.AttrList, change func(int, ir.AttrSet) ir.AttrSet) ir.AttrList {
	params := slices.Clone(m.AllParamAttrs(list))
	for n, set := range params {
		params[n] = change(n, set)
	}
	return m.AttrList(m.FunctionAttrs(list), m.ResultAttrs(list), params...)
}

// protect keeps an optimiser that runs before the split from duplicating what must stay single.
func protect(f *ir.Function, c call) {
	m := f.Module
	switch {
	case c.kind == ir.IntrCoroId && isPresplitID(f, c.inst):
		nameCoroutine(f, c.inst)
	case c.kind == ir.IntrCoroBegin && isPresplitBegin(f, c.inst),
		c.kind == ir.IntrCoroSuspend && constantArg(f, c.inst, 1) != 0,
		isEnd(c.kind) && constantArg(f, c.inst, endUnwinds) == 0:
		info := f.Info(c.inst)
		info.Attrs = m.WithFunctionAttrs(info.Attrs, m.AddFlagAttrs(m.FunctionAttrs(info.Attrs), ir.AttrNoDuplicate))
	}
}

// nameCoroutine makes a coro.id say whose it is, which tells it apart once it is inlined.
func nameCoroutine(f *ir.Function, id ir.Inst) {
	if f.TypeOf(f.Args(id)[idFunction]) == f.TypeOf(f.Value()) {
		f.SetOperand(id, 1+idFunction, f.Value())
	}
}

// lowerHandleUse lowers an intrinsic that needs only the ABI's fixed part of a frame, and reports whether the call is one.
func lowerHandleUse(f *ir.Function, c call, noop ir.Value) bool {
	m, i := f.Module, c.inst
	switch b := f.BuildBefore(i); c.kind {
	case ir.IntrCoroResume, ir.IntrCoroDestroy:
		slot := resumeSlot
		if c.kind == ir.IntrCoroDestroy {
			slot = destroySlot
		}
		f.SetOperand(i, 0, subfunction(b, f.Args(i)[0], slot))
		f.Info(i).CallConv = subfunctionConv(m)
	case ir.IntrCoroDone:
		resume := b.Load(ir.Ptr, f.Args(i)[0], 0)
		replace(f, i, b.Compare(ir.EQ, resume, m.Zero(ir.Ptr)))
	case ir.IntrCoroPromise:
		lowerPromise(f, i)
	case ir.IntrCoroNoop:
		replace(f, i, b.Cast(ir.OpAddrSpaceCast, noop, f.Info(i).Type))
	default:
		return false
	}
	return true
}

// replace is Function.Replace that hands the name on to a new instruction.
func replace(f *ir.Function, old ir.Inst, with ir.Value) {
	if with.Inst() > old && f.NameOf(with) == "" {
		f.SetName(with, f.NameOf(old.Value()))
	}
	f.Replace(old, with)
}

// subfunction returns the address of a frame's resume or destroy function, in the form that LLVM's elision looks for.
func subfunction(b *ir.Builder, handle ir.Value, slot int) ir.Value {
	return b.CallIntrinsic(ir.IntrCoroSubfnAddr, ir.Ptr, handle, b.F.Module.Int(ir.I8, int64(slot))).Value()
}

func pointerSize(m *ir.Module) uint64 { return m.Layout().Size(ir.Ptr) }

func promiseOffset(m *ir.Module, align uint64) uint64 { return ir.AlignUp(2*pointerSize(m), align) }

func lowerPromise(f *ir.Function, i ir.Inst) {
	offset := int64(promiseOffset(f.Module, max(1, ir.AlignOf(constantArg(f, i, 1)).Bytes())))
	if constantArg(f, i, 2) != 0 {
		offset = -offset
	}
	replace(f, i, f.BuildBefore(i).Offset(f.Args(i)[0], offset))
}

func subfunctionType(m *ir.Module) ir.Type { return m.FunctionType(ir.Void, []ir.Type{ir.Ptr}, false) }

// versionCoroDead is the first LLVM that calls resume and destroy functions as C does, and that may
// elide the frame of a coroutine which is never destroyed, but runs off its end.
const versionCoroDead = 23

func subfunctionConv(m *ir.Module) ir.CallConv {
	if m.Dialect.Version >= versionCoroDead {
		return ir.CallC
	}
	return ir.CallFast
}

// noopFrame adds the frame of a coroutine that does nothing, if any of the users needs it.
func noopFrame(m *ir.Module, users []user) ir.Value {
	i := slices.IndexFunc(users, func(u user) bool {
		return slices.ContainsFunc(u.calls, func(c call) bool { return c.kind == ir.IntrCoroNoop })
	})
	if i < 0 {
		return 0
	}
	f := m.AddFunction("__NoopCoro_ResumeDestroy", subfunctionType(m))
	f.Linkage, f.CallConv = ir.Internal, subfunctionConv(m)
	// It is called through a pointer, so it needs the landing pad that the target's other functions have.
	attrs := m.FilterAttrs(m.FunctionAttrs(users[i].f.Attrs), func(a ir.Attr) bool {
		return a.Key == "branch-target-enforcement" || a.Key == "sign-return-address" || a.Key == "target-features"
	})
	if m.NumberOf(m.ModuleFlag("branch-target-enforcement")) != 0 {
		attrs = m.AddAttrs(attrs, ir.Attr{Kind: ir.AttrString, Key: "branch-target-enforcement"})
	}
	f.Attrs = m.AttrList(m.AddFlagAttrs(attrs, ir.AttrNoUnwind), 0)
	f.BuildAt(f.End(f.NewBlock("entry"))).Ret(0)

	address := f.TypeOf(f.Value())
	frame := m.AddVariable("NoopCoro.Frame.Const", m.Aggregate(m.StructType(false, address, address), f.Value(), f.Value()))
	frame.Linkage, frame.Constant = ir.Private, true
	return frame.Value()
}
