package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

func cleanup(ctx *pass.Context) error {
	m := ctx.Module
	declared, users, err := findUsers(ctx)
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
			if lowerHandleUse(f, c, noop) && (c.kind == coroResume || c.kind == coroDestroy) {
				c = call{f.Callee(c.inst).Inst(), coroSubfnAddr}
			}
			lowerRemainder(f, c)
		}
		transform.SimplifyCFG(f)
		u.Count("intrinsics lowered", len(calls))
		u.Changed()
		return nil
	})
	if declared != nil {
		removeUnusedDeclarations(m, users)
	}
	return err
}

// lowerRemainder lowers what the split leaves for the sake of elision.
func lowerRemainder(f *ir.Function, c call) {
	m, i := f.Module, c.inst
	switch c.kind {
	case coroBegin, coroBeginCustom, coroFree:
		f.Replace(i, f.Args(i)[1])
	case coroPrepareRetcon, coroPrepareAsync:
		f.Replace(i, f.Args(i)[0])
	case coroAlloc:
		f.Replace(i, m.Bool(true))
	case coroID, coroIDRetcon, coroIDRetconOnce, coroIDAsync, coroAsyncResume:
		f.Replace(i, m.Zero(f.Info(i).Type))
	case coroAsyncSizeReplace:
		f.Erase(i)
	case coroSubfnAddr:
		b := f.BuildBefore(i)
		slot := b.Offset(f.Args(i)[0], int64(min(constantArg(f, i, 1), destroySlot)*pointerSize(m)))
		replace(f, i, b.Load(f.Info(i).Type, slot, 0))
	}
}

// settleInlinedRamps lowers the allocations of the split coroutines that were inlined into a function,
// where that leaves it several. An optimiser has had its chance to elide them, and the coro-early
// of LLVM 22 stops at a second llvm.coro.begin.
func settleInlinedRamps(ctx *pass.Context) error {
	_, users, err := findUsers(ctx)
	if err != nil {
		return err
	}
	users = slices.DeleteFunc(users, func(u user) bool {
		begins := slices.DeleteFunc(slices.Clone(u.calls), func(c call) bool { return c.kind != coroBegin })
		return len(begins) < 2 || isUnsplit(u.f, u.calls)
	})
	return ctx.EachFunction(functionsOf(users), func(u *pass.Unit) error {
		f, calls := u.Function, users[u.Index].calls
		own := slices.IndexFunc(calls, func(c call) bool { return c.kind == coroID && f.Args(c.inst)[idFunction] == f.Value() })
		inlined := slices.DeleteFunc(slices.Clone(calls), func(c call) bool {
			switch c.kind {
			case coroID:
				return own >= 0 && c == calls[own]
			case coroAlloc, coroBegin, coroFree:
				return own >= 0 && f.Args(c.inst)[0] == calls[own].inst.Value()
			case coroSubfnAddr:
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
			if c.kind != coroAsyncSizeReplace || isUnsplit(u.f, u.calls) {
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
	declared, called := declarationsOf(m), map[ir.Value]bool{}
	for _, u := range users {
		for i := range u.f.AllInsts() {
			if declared.called(u.f, i) != notCoro {
				called[u.f.Callee(i)] = true
			}
		}
	}
	m.RemoveGlobals(func(g *ir.Global) bool { return declared[g.Value().Index()] != notCoro && !called[g.Value()] })
}
