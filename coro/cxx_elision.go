package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// LLVM puts a frame on its caller's stack if the handle is destroyed on every path to a return. It
// overlooks that a plain call may unwind, after which the coroutine is alive and the stack is gone:
//
//	kept = task.handle; may_throw(); task.handle.destroy();
//
// A coroutine that some function starts like that loses its coro.alloc, so that LLVM cannot elide it.

// A startSite is a call that may start a coroutine.
type startSite struct {
	caller *ir.Function
	call   ir.Inst
}

// findUnsafeElisions returns those coroutines, among other functions.
func findUnsafeElisions(m *ir.Module) map[*ir.Function]bool {
	sites, destroyers := map[*ir.Function][]startSite{}, map[*ir.Function]bool{}
	var starters, work []*ir.Function
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if callee := f.CalledFunction(i); callee != nil && !callee.IsDeclaration() {
				sites[callee] = append(sites[callee], startSite{f, i})
			} else if !destroyers[f] && mayEndCoroutine(f, i) {
				destroyers[f], work = true, append(work, f)
			}
		}
		if f.HasAttr(ir.AttrPresplitCoroutine) {
			starters = append(starters, f)
		}
	}
	for n := 0; n < len(work); n++ {
		for _, site := range sites[work[n]] {
			if !destroyers[site.caller] {
				destroyers[site.caller], work = true, append(work, site.caller)
			}
		}
	}

	// A function that returns with a coroutine alive starts it too, as far as its own callers are concerned.
	unsafe, handsOn, queued := map[*ir.Function]bool{}, map[*ir.Function][]*ir.Function{}, map[*ir.Function]bool{}
	searches := map[*ir.Function]*unwindSearch{}
	work = work[:0]
	for n := 0; n < len(starters); n++ {
		starter := starters[n]
		resumeUnwinds := !starter.HasAttr(ir.AttrPresplitCoroutine) || mayUnwindAfterResume(starter)
		for _, site := range sites[starter] {
			f := site.caller
			if searches[f] == nil {
				searches[f] = newUnwindSearch(f, destroyers)
			}
			unwinds, returns := searches[f].from(site.call, resumeUnwinds)
			if unwinds && !unsafe[starter] {
				unsafe[starter], work = true, append(work, starter)
			}
			if returns && !f.HasAttr(ir.AttrPresplitCoroutine) {
				if handsOn[f] = append(handsOn[f], starter); !queued[f] {
					queued[f], starters = true, append(starters, f)
				}
			}
		}
	}
	for n := 0; n < len(work); n++ {
		for _, starter := range handsOn[work[n]] {
			if !unsafe[starter] {
				unsafe[starter], work = true, append(work, starter)
			}
		}
	}
	return unsafe
}

// mayUnwindAfterResume reports whether an exception may leave a coroutine that has been resumed.
func mayUnwindAfterResume(f *ir.Function) bool {
	var suspends []ir.Block
	for i := range f.AllInsts() {
		if isSuspend(f.CalledIntrinsic(i)) && !isUnwoundSuspend(f, i) {
			suspends = append(suspends, f.BlockOf(i))
		}
	}
	for _, b := range transform.Reachable(f, nil, suspends...) {
		for i := range f.Insts(b) {
			// A symmetric transfer runs another coroutine, whatever await_suspend promises.
			if op := f.Op(i); op == ir.OpResume || op == ir.OpCleanupRet || op == ir.OpCatchSwitch ||
				op == ir.OpCall && !f.CallHasAttr(i, ir.AttrNoUnwind) || f.CalledIntrinsic(i) == ir.IntrCoroAwaitSuspendHandle {
				return true
			}
		}
	}
	return false
}

// handleCall returns the handle that an instruction resumes or destroys, and the slot of the function, or else 0.
func handleCall(f *ir.Function, i ir.Inst) (handle ir.Value, slot uint64) {
	switch k := f.CalledIntrinsic(i); {
	case k == ir.IntrCoroResume:
		return f.Args(i)[0], resumeSlot
	case k == ir.IntrCoroDestroy:
		return f.Args(i)[0], destroySlot
	case f.Op(i).IsCall() && f.CalledIntrinsic(f.Callee(i).Inst()) == ir.IntrCoroSubfnAddr:
		address := f.Callee(i).Inst()
		return f.Args(address)[0], constantArg(f, address, 1)
	}
	return 0, 0
}

func mayEndCoroutine(f *ir.Function, i ir.Inst) bool {
	handle, slot := handleCall(f, i)
	return handle != 0 && (slot == destroySlot || f.Module.Dialect.Version >= versionCoroDead)
}

// An unwindSearch follows the paths of one function from where it starts a coroutine.
type unwindSearch struct {
	f *ir.Function
	// risky holds the plain calls that may unwind, and that some destroy can follow.
	risky  map[ir.Inst]bool
	budget int
}

func newUnwindSearch(f *ir.Function, destroyers map[*ir.Function]bool) *unwindSearch {
	s := &unwindSearch{f: f, risky: map[ir.Inst]bool{}, budget: 16 * f.NumInsts()}
	if f.HasAttr(ir.AttrNoUnwind) {
		return s
	}
	cfg, scanned := analysis.NewCFG(f), map[ir.Inst]bool{}
	var work []ir.Inst // scans go backward from these
	for i := range f.AllInsts() {
		if !mayEndCoroutine(f, i) && !destroyers[f.CalledFunction(i)] {
			continue
		}
		for work = append(work[:0], i); len(work) > 0; {
			at := work[len(work)-1]
			work = work[:len(work)-1]
			b := f.BlockOf(at)
			for ; at != 0 && !scanned[at]; at = f.Prev(at) {
				scanned[at] = true
				if prev := f.Prev(at); f.Op(prev) == ir.OpCall && !f.CallHasAttr(prev, ir.AttrNoUnwind) {
					s.risky[prev] = true
				}
			}
			if at == 0 {
				for _, pred := range cfg.Preds(b) {
					work = append(work, f.Last(pred))
				}
			}
		}
	}
	return s
}

// from reports whether a risky call, and whether a return, can follow a call before its handle is destroyed.
func (s *unwindSearch) from(call ir.Inst, resumeUnwinds bool) (unwinds, returns bool) {
	f := s.f
	result := call.Value()
	for n, arg := range f.Args(call) {
		if f.ArgAttr(call, n, ir.AttrSRet).Kind != ir.AttrNone {
			result, _, _ = analysis.StripOffsets(f, arg)
		}
	}
	isHandle := func(v ir.Value) bool {
		base, _, _ := analysis.StripOffsets(f, v)
		if op := f.Op(base.Inst()); op == ir.OpLoad || op == ir.OpExtractValue {
			base, _, _ = analysis.StripOffsets(f, f.Operand(base.Inst(), 0))
		}
		return base == result
	}
	seen, work := map[ir.Block]bool{}, []ir.Inst{f.Next(call)}
	if f.Op(call).IsTerminator() {
		work[0] = f.First(f.NormalDest(call))
	}
	for len(work) > 0 {
		i := work[len(work)-1]
		for work = work[:len(work)-1]; i != 0; i = f.Next(i) {
			if handle, slot := handleCall(f, i); handle != 0 && isHandle(handle) {
				if slot == destroySlot {
					break
				} else if !resumeUnwinds && f.Op(i) == ir.OpCall {
					continue
				}
			}
			if s.budget--; s.risky[i] || s.budget < 0 {
				return len(s.risky) > 0, true
			}
			if returns = returns || f.Op(i) == ir.OpRet; !f.Op(i).IsTerminator() {
				continue
			}
			next := slices.Collect(f.Successors(f.BlockOf(i)))
			if f.Op(i) == ir.OpBr && len(next) == 2 {
				// The handle of a coroutine that has started is not null.
				if test := f.Operand(i, 0).Inst(); f.Op(test) == ir.OpICmp && f.Module.IsZero(f.Operand(test, 1)) && isHandle(f.Operand(test, 0)) {
					next = next[rank(f.Info(test).Pred == ir.EQ):][:1]
				}
			}
			for _, b := range next {
				if !seen[b] {
					seen[b], work = true, append(work, f.First(b))
				}
			}
		}
	}
	return false, returns
}
