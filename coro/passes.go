package coro

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// Passes returns coro, coro-early, coro-split and coro-cleanup.
func Passes() []pass.Pass {
	params := []string{"reuse-storage", "elide"}
	return []pass.Pass{
		{Name: "coro", Params: params, Expands: "coro-early,coro-split,coro-cleanup", Summary: "lower coroutines: the next three passes"},
		{Name: "coro-early", Run: early, ReportsChanges: true, Summary: "lower the intrinsics that use a coroutine from outside"},
		{Name: "coro-split", Params: append(params, "leaves"), Run: split, ReportsChanges: true, Summary: "split coroutines into functions and a frame"},
		{Name: "coro-cleanup", Run: cleanup, ReportsChanges: true, Summary: "lower the intrinsics that allow a frame's allocation to be elided"},
	}
}

// A user is a function that calls coroutine intrinsics, or is marked as a coroutine.
type user struct {
	f     *ir.Function
	calls []call
}

// findUsers changes nothing, and fails on a call that has the wrong form.
func findUsers(ctx *pass.Context) (declarations, []user, error) {
	declared := declarationsOf(ctx.Module)
	if declared == nil {
		return nil, nil, nil
	}
	functions := ctx.Module.Definitions()
	calls := make([][]call, len(functions))
	err := ctx.EachFunction(functions, func(u *pass.Unit) (err error) {
		calls[u.Index], err = declared.callsIn(u.Function)
		return err
	})
	var users []user
	for i, f := range functions {
		if len(calls[i]) > 0 || f.HasAttr(ir.AttrPresplitCoroutine) {
			users = append(users, user{f, calls[i]})
		}
	}
	return declared, users, err
}

func functionsOf(users []user) []*ir.Function {
	functions := make([]*ir.Function, len(users))
	for i, u := range users {
		functions[i] = u.f
	}
	return functions
}

func split(ctx *pass.Context) error {
	plans, err := planModule(ctx, planOptions{share: ctx.Switch("reuse-storage", true), elide: ctx.Has("elide"), leaves: ctx.Has("leaves")}, "")
	if err != nil {
		return err
	}
	functions := make([]*ir.Function, len(plans))
	for i, p := range plans {
		functions[i] = p.original
	}
	declareNoAllocRamps(plans)
	err = ctx.EachFunction(functions, func(u *pass.Unit) error {
		p := plans[u.Index]
		if p.begin != 0 {
			u.Remark(pass.Passed, 0, "split with a frame of %d bytes, aligned to %d", p.size, p.align)
			u.Count("coroutines split", 1)
			u.Count("suspend points", p.realSuspends())
			u.Count("frame bytes", int(p.size))
			u.Count("frame fields", len(p.fields))
			u.Count("values recomputed", len(p.recomputed))
			u.Count("frames placed in their caller's", len(p.elided))
		}
		p.rewrite()
		u.Changed()
		return nil
	})
	// Other functions read these, so they change only now.
	for _, p := range plans {
		p.original.Attrs = p.rampAttrs()
		p.updateAsyncPointer()
	}
	if err != nil || !ctx.Has("elide") {
		return err
	}
	return settleInlinedRamps(ctx)
}
