package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// maxElisionDepth bounds how many frames nest in one.
const maxElisionDepth = 32

// moduleFacts is all that one coroutine's plan may know of the rest of the module.
type moduleFacts struct {
	coroutines map[*ir.Function]*coroutineInfo
	// borrows holds parameters that callees are known not to capture.
	borrows            map[parameter]bool
	hasInvariantMemory bool
	callLocal          ir.AttachKind // 0 unless coro-early<c++> has run
	// elisionUnsafe holds the coroutines that LLVM might elide into a caller that they outlive.
	elisionUnsafe map[*ir.Function]bool
}

func gatherFacts(m *ir.Module, coroutines []*ir.Function) *moduleFacts {
	facts := &moduleFacts{coroutines: infosOf(coroutines)}
	if len(coroutines) == 0 {
		return facts
	}
	facts.borrows, facts.hasInvariantMemory = findBorrowedParameters(coroutines), hasInvariantMemory(m)
	if slices.ContainsFunc(coroutines, isPreparedCXX) {
		facts.callLocal, facts.elisionUnsafe = m.AttachKind(callLocalKind), findUnsafeElisions(m)
	}
	return facts
}

type coroutineInfo struct {
	position int // in the module's order
	// elisionSafe says that some call of it is marked coro_elide_safe.
	elisionSafe bool
	callees     []*coroutineInfo // of its own such calls
	planned     bool
	frame       *calleeFrame // once it is planned, if it can be handed its frame
}

// eachPlan plans each unsplit coroutine, or only the one with a name, and returns what use makes of
// the plans, in the module's order. A plan is dropped once it is used, as it is many times the size of its coroutine.
func eachPlan[T any](ctx *pass.Context, options planOptions, only string, use func(*pass.Unit, *plan) T) ([]T, error) {
	users, err := findUsers(ctx)
	if err != nil {
		return nil, err
	}
	waiting := functionsOf(slices.DeleteFunc(users, func(u user) bool { return !isUnsplit(u.f, u.calls) }))
	if options.leaves {
		waiting = leavesOf(waiting)
	}
	facts, results := gatherFacts(ctx.Module, waiting), make([]T, len(waiting))
	all := facts.coroutines
	if only != "" && !options.elide {
		waiting = slices.DeleteFunc(waiting, func(f *ir.Function) bool { return f.Name() != only })
	}
	// A callee's frame needs its size before its caller's can hold it, so planning goes in waves.
	for depth := 0; len(waiting) > 0; depth++ {
		wave := slices.DeleteFunc(slices.Clone(waiting), func(f *ir.Function) bool {
			return options.elide && slices.ContainsFunc(all[f].callees, func(callee *coroutineInfo) bool { return !callee.planned && callee != all[f] })
		})
		if len(wave) == 0 || depth == maxElisionDepth {
			wave = slices.Clone(waiting)
		}
		frames := make([]*calleeFrame, len(wave))
		if err := ctx.EachFunction(wave, func(u *pass.Unit) error {
			p, err := makePlan(u.Function, options, facts)
			if err == nil {
				results[all[u.Function].position] = use(u, p)
				frames[u.Index] = p.asCallee()
			}
			return err
		}); err != nil {
			return nil, err
		}
		for i, f := range wave {
			all[f].planned, all[f].frame = true, frames[i]
		}
		waiting = slices.DeleteFunc(waiting, func(f *ir.Function) bool { return all[f].planned })
	}
	return results, nil
}

func infosOf(coroutines []*ir.Function) map[*ir.Function]*coroutineInfo {
	all := make(map[*ir.Function]*coroutineInfo, len(coroutines))
	for position, f := range coroutines {
		all[f] = &coroutineInfo{position: position}
	}
	for _, f := range coroutines {
		for _, i := range elisionSafeCalls(f) {
			if callee := all[f.CalledFunction(i)]; callee != nil {
				callee.elisionSafe, all[f].callees = true, append(all[f].callees, callee)
			}
		}
	}
	return all
}
