package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// maxElisionDepth bounds how many frames nest in one.
const maxElisionDepth = 32

// planModule plans each unsplit coroutine, or only the one with a name, in the module's order.
func planModule(ctx *pass.Context, options planOptions, only string) ([]*plan, error) {
	declared, users, err := findUsers(ctx)
	if err != nil {
		return nil, err
	}
	coroutines := functionsOf(slices.DeleteFunc(users, func(u user) bool {
		return !isUnsplit(u.f, u.calls) || only != "" && u.f.Name() != only && !options.elide
	}))
	if options.leaves {
		coroutines = leavesOf(coroutines)
	}
	planned, callees := make(map[*ir.Function]*plan, len(coroutines)), map[*ir.Function][]*ir.Function{}
	for _, f := range coroutines {
		planned[f], callees[f] = nil, nil
		for _, i := range elisionSafeCalls(f) {
			callees[f] = append(callees[f], f.CalledFunction(i))
		}
	}
	// A callee's frame needs its size before its caller's can hold it, so planning goes in waves.
	waiting := slices.Clone(coroutines)
	for depth := 0; len(waiting) > 0; depth++ {
		wave := slices.DeleteFunc(slices.Clone(waiting), func(f *ir.Function) bool {
			return options.elide && slices.ContainsFunc(callees[f], func(callee *ir.Function) bool {
				p, isCoroutine := planned[callee]
				return isCoroutine && p == nil && callee != f
			})
		})
		if len(wave) == 0 || depth == maxElisionDepth {
			wave = slices.Clone(waiting)
		}
		plans := make([]*plan, len(wave))
		if err := ctx.EachFunction(wave, func(u *pass.Unit) (err error) {
			plans[u.Index], err = makePlan(u.Function, declared, options, planned)
			return err
		}); err != nil {
			return nil, err
		}
		for i, f := range wave {
			planned[f] = plans[i]
		}
		waiting = slices.DeleteFunc(waiting, func(f *ir.Function) bool { return planned[f] != nil })
	}
	var plans []*plan
	for _, f := range coroutines {
		planned[f].coroutines = planned
		for _, callee := range callees[f] {
			if p := planned[callee]; p.canBeElided() {
				p.mayBeElided = true
			}
		}
		if only == "" || f.Name() == only {
			plans = append(plans, planned[f])
		}
	}
	return plans, nil
}

// leavesOf returns the coroutines that call no other that could be inlined. It returns all of
// them if there are none such, or if one's frame may go into another's, for which both are planned together.
func leavesOf(coroutines []*ir.Function) []*ir.Function {
	inlinable := make(map[*ir.Function]bool, len(coroutines))
	for _, f := range coroutines {
		if len(elisionSafeCalls(f)) > 0 {
			return coroutines
		}
		inlinable[f] = !f.HasAttr(ir.AttrNoInline)
	}
	leaves := slices.DeleteFunc(slices.Clone(coroutines), func(f *ir.Function) bool {
		for i := range f.AllInsts() {
			if callee := f.CalledFunction(i); callee != f && inlinable[callee] {
				return true
			}
		}
		return false
	})
	if len(leaves) == 0 {
		return coroutines
	}
	return leaves
}
