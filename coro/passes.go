package coro

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// Passes returns coro, coro-early, coro-split and coro-cleanup.
func Passes() []pass.Pass {
	return []pass.Pass{
		{Name: "coro", Params: []string{"reuse-storage", "elide", cxxParam}, Expands: "coro-early,coro-split,coro-cleanup", Summary: "lower coroutines: the next three passes"},
		{Name: "coro-early", Params: []string{cxxParam}, Run: early, ReportsChanges: true, Summary: "lower the intrinsics that use a coroutine from outside"},
		{Name: "coro-split", Params: []string{"reuse-storage", "elide", "leaves"}, Run: split, ReportsChanges: true, Summary: "split coroutines into functions and a frame"},
		{Name: "coro-cleanup", Run: cleanup, ReportsChanges: true, Summary: "lower the intrinsics that allow a frame's allocation to be elided"},
	}
}

// A user is a function that calls coroutine intrinsics, or is marked as a coroutine.
type user struct {
	f     *ir.Function
	calls []call
}

// findUsers changes nothing, and fails on a call that has the wrong form.
func findUsers(ctx *pass.Context) ([]user, error) {
	declared, wellTyped := declaredIntrinsics(ctx.Module)
	if declared == nil {
		return nil, nil
	}
	functions := ctx.Module.Definitions()
	calls := make([][]call, len(functions))
	err := ctx.EachFunction(functions, func(u *pass.Unit) (err error) {
		calls[u.Index], err = coroutineCalls(u.Function, declared, wellTyped)
		return err
	})
	var users []user
	for i, f := range functions {
		if len(calls[i]) > 0 || f.HasAttr(ir.AttrPresplitCoroutine) {
			users = append(users, user{f, calls[i]})
		}
	}
	return users, err
}

func functionsOf(users []user) []*ir.Function {
	functions := make([]*ir.Function, len(users))
	for i, u := range users {
		functions[i] = u.f
	}
	return functions
}

// split changes no coroutine until all have their new bodies, so that a refusal has only additions to undo.
func split(ctx *pass.Context) error {
	m, firstNew := ctx.Module, ctx.Module.NumConsts()
	options := planOptions{share: ctx.Switch("reuse-storage", true), elide: ctx.Has("elide"), leaves: ctx.Has("leaves")}
	ramps, err := eachPlan(ctx, options, "", func(u *pass.Unit, p *plan) ramp {
		if p.begin != 0 {
			u.Remark(pass.Passed, 0, "split with a frame of %d bytes, aligned to %d", p.size, p.align)
			u.Count("coroutines split", 1)
			u.Count("suspend points", p.suspendCount())
			u.Count("frame bytes", int(p.size))
			u.Count("frame fields", len(p.fields))
			u.Count("values recomputed", len(p.recomputed))
			u.Count("frames placed in their caller's", len(p.elided))
		}
		return rewrite(p)
	})
	if err != nil {
		m.RemoveGlobals(func(g *ir.Global) bool { return g.Value().Index() >= firstNew })
		return err
	}
	for _, r := range ramps {
		r.coroutine.Commit(r.body)
		if r.coroutine.Attrs = r.attrs; r.asyncPointer != nil {
			setContextSize(m, r.asyncPointer, r.contextSize)
		}
		ctx.Changed(r.coroutine)
	}
	if err := finishCXX(ctx); err != nil || !options.elide {
		return err
	}
	return lowerInlinedAllocations(ctx)
}

// A ramp is what a coroutine itself becomes: the function that makes the frame and runs up to the first suspend.
type ramp struct {
	coroutine, body *ir.Function
	attrs           ir.AttrList
	asyncPointer    *ir.Global
	contextSize     uint64
}
