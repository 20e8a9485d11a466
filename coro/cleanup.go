package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

func cleanup(ctx *pass.Context) error {
	m := ctx.Module
	users, err := findUsers(ctx)
	if err != nil {
		return err
	}
	if err := replaceAsyncSizes(m, users); err != nil {
		return err
	}
	noop := noopFrame(m, users)
	err = ctx.EachFunction(functionsOf(users), func(u *pass.Unit) error {
		f, calls := u.Function, users[u.Index].calls
		if isUnsplit(f, calls) {
			u.Remark(pass.Missed, 0, "left alone, as coro-split has not run on it")
			return nil
		}
		for _, c := range calls {
			if lowerHandleUse(f, c, noop) && (c.kind == ir.IntrCoroResume || c.kind == ir.IntrCoroDestroy) {
				c = call{f.Callee(c.inst).Inst(), ir.IntrCoroSubfnAddr}
			}
			lowerRemainder(f, c)
		}
		transform.SimplifyCFG(f)
		u.Count("intrinsics lowered", len(calls))
		u.Changed()
		return nil
	})
	if removeUnusedDeclarations(m, users); err != nil {
		return err
	}
	return unpinIntrinsics(ctx) // an optimiser may have left coro-split no coroutine to run for
}

// lowerRemainder lowers what the split leaves for the sake of elision.
func lowerRemainder(f *ir.Function, c call) {
	m, i := f.Module, c.inst
	switch c.kind {
	case ir.IntrCoroBegin, ir.IntrCoroBeginCustomAbi, ir.IntrCoroFree:
		f.Replace(i, f.Args(i)[1])
	case ir.IntrCoroPrepareRetcon, ir.IntrCoroPrepareAsync:
		f.Replace(i, f.Args(i)[0])
	case ir.IntrCoroAlloc:
		f.Replace(i, m.Bool(true))
	case ir.IntrCoroId, ir.IntrCoroIdRetcon, ir.IntrCoroIdRetconOnce, ir.IntrCoroIdAsync, ir.IntrCoroAsyncResume:
		f.Replace(i, m.Zero(f.Info(i).Type))
	case ir.IntrCoroAsyncSizeReplace, ir.IntrCoroDead:
		f.Erase(i)
	case ir.IntrCoroSubfnAddr:
		b := f.BuildBefore(i)
		slot := b.Offset(f.Args(i)[0], int64(min(constantArg(f, i, 1), destroySlot)*pointerSize(m)))
		replace(f, i, b.Load(f.Info(i).Type, slot, 0))
	}
}

// lowerInlinedAllocations lowers the allocations of the split coroutines that were inlined into a function,
// where that leaves it several. An optimiser has had its chance to elide them, and the coro-early
// of LLVM 22 stops at a second llvm.coro.begin.
func lowerInlinedAllocations(ctx *pass.Context) error {
	users, err := findUsers(ctx)
	if err != nil {
		return err
	}
	users = slices.DeleteFunc(users, func(u user) bool {
		begins := slices.DeleteFunc(slices.Clone(u.calls), func(c call) bool { return c.kind != ir.IntrCoroBegin })
		return len(begins) < 2 || isUnsplit(u.f, u.calls)
	})
	return ctx.EachFunction(functionsOf(users), func(u *pass.Unit) error {
		f, calls := u.Function, users[u.Index].calls
		own := slices.IndexFunc(calls, func(c call) bool { return c.kind == ir.IntrCoroId && f.Args(c.inst)[idFunction] == f.Value() })
		inlined := slices.DeleteFunc(slices.Clone(calls), func(c call) bool {
			switch c.kind {
			case ir.IntrCoroId:
				return own >= 0 && c == calls[own]
			case ir.IntrCoroAlloc, ir.IntrCoroBegin, ir.IntrCoroFree:
				return own >= 0 && f.Args(c.inst)[0] == calls[own].inst.Value()
			case ir.IntrCoroSubfnAddr:
				// As a load, the address of a resume can still be found by forwarding the ramp's store.
				return constantArg(f, c.inst, 1) != resumeSlot
			}
			return true
		})
		for _, c := range inlined {
			lowerRemainder(f, c)
		}
		u.Changed()
		return nil
	})
}

// replaceAsyncSizes gives one async function pointer the context size of another, for each coro.async.size.replace.
func replaceAsyncSizes(m *ir.Module, users []user) error {
	var pairs [][2]*ir.Global
	for _, u := range users {
		for _, c := range u.calls {
			if c.kind != ir.IntrCoroAsyncSizeReplace || isUnsplit(u.f, u.calls) {
				continue
			}
			target, source := asyncPointerOf(m, u.f.Args(c.inst)[0]), asyncPointerOf(m, u.f.Args(c.inst)[1])
			if target == nil || source == nil {
				return malformed(u.f, c.inst, "%v takes two async function pointers", c.kind)
			}
			pairs = append(pairs, [2]*ir.Global{target, source})
		}
	}
	for _, pair := range pairs {
		size, _ := m.UintValue(m.ConstOperands(pair[1].Init)[contextSizeField])
		setContextSize(m, pair[0], size)
	}
	return nil
}

// removeUnusedDeclarations lets any release of LLVM read the result, although they declare coro.end differently.
// An intrinsic's address cannot be taken, so only calls keep one.
func removeUnusedDeclarations(m *ir.Module, users []user) {
	declared, _ := declaredIntrinsics(m)
	if declared == nil {
		return
	}
	called := map[ir.Value]bool{}
	for _, u := range users {
		for i := range u.f.AllInsts() {
			if isCoro(u.f.CalledIntrinsic(i)) {
				called[u.f.Callee(i)] = true
			}
		}
	}
	m.RemoveGlobals(func(g *ir.Global) bool { return declared.Has(g.Value().Index()) && !called[g.Value()] })
}
