package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/coro/internal/layout"
)

// In IR, an alloca has the same address in each of its lifetimes, so this is valid:
//
//	lifetime.start %a; store ptr %a, ptr @kept; lifetime.end %a
//	suspend
//	lifetime.start %a; %p = load ptr, ptr @kept; store i64 7, ptr %p
//
// %a is then in the frame, although it is not live at the suspend. In C++ each lifetime is a new
// object, so the source never does that. An optimiser still can, by hoisting or merging the
// instructions that hand the address out. But it may do so across a suspend only if it knows that the
// copy of the address survives the suspend, and a suspend may write any memory that others can reach.
// That leaves two places: an SSA value, and memory private to the function. A fact about the address,
// such as whether it is a multiple of 32, can also be kept in the path that was taken:
//
//	br i1 %is.aligned, label %loop.for.aligned, label %loop.for.others
//
// Such a branch dominates the lifetimes that rely on it. If nothing that is computed from the address
// gets to a later lifetime in one of these three ways, the optimiser has not used the promise.
//
// The same test lets the locals of inlined calls end at the next suspend, where exceptions have left
// them without a lifetime.end. See callLocalKind.

// deferDeadEscapes finds escapes that an optimiser has hoisted out of all lifetimes of their object,
// such as a ptrtoint before a loop. The object needs no bytes there.
func (a *objectAnalysis) deferDeadEscapes(solver *rangeSolver) {
	var objects []*object
	var lifetimes []history
	for _, o := range a.all {
		if !o.hasUse(analysis.UseLifetimeStart) || !slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool { return isMovableEscape(a.f, o, use) }) {
			continue
		}
		var lifetime history
		for _, e := range o.events {
			if _, starts := a.f.LifetimeMarker(e.inst); e.does&resets != 0 && starts {
				lifetime.events = append(lifetime.events, event{e.point, e.inst, resets | escapes})
			} else if e.does&resets != 0 {
				lifetime.events = append(lifetime.events, event{e.point, e.inst, resets})
			}
		}
		objects, lifetimes = append(objects, o), append(lifetimes, lifetime)
	}
	for n, lifetime := range solver.solve(lifetimes) {
		for k, e := range objects[n].events {
			known := !a.timeline.isBeforeBegin(e.inst) && !a.timeline.blocks[a.f.BlockOf(e.inst)].afterReturn
			if e.givesAddressOut() && known && !covers(lifetime.live, e.point) && !transform.HasSideEffects(a.f, e.inst) {
				objects[n].events[k].does = escapesDead
			}
		}
	}
}

// assumeAddressesStayLocal completes the histories of the objects, as if each address passes the test that may.
func (a *objectAnalysis) assumeAddressesStayLocal(solver *rangeSolver) {
	var restarted []*object
	var reaches []history
	for _, o := range a.all {
		if !a.isCXX {
			a.escapeAtRestarts(o, nil)
			continue
		}
		o.endsAtSuspend = a.module.callLocal != 0 && o.firstEscape() != 0 && a.f.Attached(o.root.Inst(), a.module.callLocal) != 0
		reach := history{endsAtSuspend: true}
		for _, use := range o.uses {
			if isMovableEscape(a.f, o, use) {
				reach.events = append(reach.events, event{a.timeline.points[use.User], use.User, escapes})
			}
		}
		if len(reach.events) > 0 && len(a.restartsAfterEscape(o)) > 0 {
			reach.events = mergeEvents(reach.events)
			restarted, reaches = append(restarted, o), append(reaches, reach)
		}
	}
	// Between suspends, an escape may have been hoisted out of a lifetime, or stand for one in the next.
	for n, reach := range solver.solve(reaches) {
		a.escapeAtRestarts(restarted[n], reach.live)
	}
}

// escapeAtRestarts makes an object's address escape at each lifetime.start that follows an escape, within a range.
func (a *objectAnalysis) escapeAtRestarts(o *object, within []layout.Range) {
	for _, n := range a.restartsAfterEscape(o) {
		if covers(within, o.events[n].point) {
			o.events[n].does |= touches | escapes
		}
	}
}

// isMovableEscape is false for an instruction that also accesses the object, as that cannot leave its lifetime.
func isMovableEscape(f *ir.Function, o *object, use analysis.PointerUse) bool {
	i, arg := use.User, use.Operand-1
	switch {
	case use.Kind != analysis.UseEscape || updatesAnyMemory(f, i):
		return false
	case f.Op(i) == ir.OpStore:
		base, _, _ := analysis.StripOffsets(f, f.Operand(i, 1))
		return base != o.root
	case f.Op(i).IsCall() && arg >= 0 && arg < len(f.Args(i)):
		return f.CallEffects(i).On(ir.ArgMem) == 0 || f.ArgAttr(i, arg, ir.AttrReadNone).Kind != ir.AttrNone
	}
	return true
}

// updatesAnyMemory reports whether an instruction is a call that no optimiser moves or merges. One that only
// reads, or only writes, may be.
func updatesAnyMemory(f *ir.Function, i ir.Inst) bool {
	return f.Op(i).IsCall() && f.CallEffects(i).On(ir.OtherMem) == ir.Reads|ir.Writes
}

// earliestEscape returns the position among an object's events of an escape that no other comes before in every run.
func (a *objectAnalysis) earliestEscape(o *object) int {
	first := -1
	for n, e := range o.events {
		if e.givesAddressOut() && (first < 0 || a.timeline.componentOf(e.inst) < a.timeline.componentOf(o.events[first].inst)) {
			first = n
		}
	}
	return first
}

// restartsAfterEscape returns the positions among an object's events of each lifetime.start that may follow an escape.
func (a *objectAnalysis) restartsAfterEscape(o *object) (restarts []int) {
	t, first := a.timeline, a.earliestEscape(o)
	if first < 0 {
		return nil
	}
	from := t.componentOf(o.events[first].inst)
	for n, e := range o.events {
		to := t.componentOf(e.inst)
		if _, starts := a.f.LifetimeMarker(e.inst); starts && (to > from || to == from && (n > first || t.components[to].cyclic)) {
			restarts = append(restarts, n)
		}
	}
	return restarts
}

// testAddresses applies the test, now that live ranges are known. It returns the objects whose histories it has changed.
func (a *objectAnalysis) testAddresses() (changed []*object) {
	t := a.timeline
	for _, o := range a.all {
		restarts := a.restartsAfterEscape(o)
		if len(restarts) == 0 && !o.endsAtSuspend || a.isCXX && a.addressStaysLocal(o) {
			continue
		}
		if a.isCXX {
			o.endsAtSuspend, changed = false, append(changed, o)
			a.escapeAtRestarts(o, nil)
		}
		escape := o.events[a.earliestEscape(o)].inst
		from := t.componentOf(escape)
		if t.components[from].cyclic {
			from--
		}
		for _, n := range restarts {
			if t.components[t.componentOf(o.events[n].inst)].suspendsSoFar > t.components[from].suspendsSoFar {
				o.reason, o.cause = becauseSameAddress, escape
			}
		}
	}
	return changed
}

// addressStaysLocal reports whether no escape of an object leads to an SSA value or to private memory that
// crosses a suspend, or to a branch that comes before a lifetime.
func (a *objectAnalysis) addressStaysLocal(o *object) bool {
	const mostDerived, mostStarts = 64, 64
	f := a.f
	var users, starts []ir.Inst
	for _, use := range o.uses {
		if isMovableEscape(f, o, use) {
			users = append(users, use.User)
		} else if use.Kind == analysis.UseLifetimeStart {
			starts = append(starts, use.User)
		}
	}
	precedesLifetime := func(i ir.Inst) bool {
		return len(starts) == 0 || len(starts) > mostStarts ||
			slices.ContainsFunc(starts, func(start ir.Inst) bool { return a.timeline.dom.InstDominates(i, start) })
	}
	for n, limit := 0, len(users)+mostDerived; n < len(users); n++ {
		i := users[n]
		switch op := f.Op(i); {
		case len(users) > limit:
			return false
		case op.IsTerminator() && !op.IsCall():
			if precedesLifetime(i) {
				return false
			}
		case updatesAnyMemory(f, i):
			continue
		case op == ir.OpStore:
			if a.isPrivateAcrossSuspend(f.Operand(i, 1)) {
				return false
			}
		case transform.HasSideEffects(f, i):
			if slices.ContainsFunc(f.Operands(i), func(v ir.Value) bool { return a.m.IsPointer(f.TypeOf(v)) && a.isPrivateAcrossSuspend(v) }) {
				return false
			}
		}
		if _, crosses := a.resumed.crossing[i.Value()]; crosses {
			return false
		}
		for use := range f.Uses(i.Value()) {
			// What is compared or loaded inside a lifetime is the program's own data, as is the length of a text in the object.
			isData := (f.Op(use.User) == ir.OpICmp || f.Op(use.User) == ir.OpLoad) && !precedesLifetime(use.User)
			if !isData && !slices.Contains(users[max(0, len(users)-mostDerived):], use.User) {
				users = append(users, use.User)
			}
		}
	}
	return true
}

// isPrivateAcrossSuspend reports whether an optimiser may know that what a pointer points to is the same after a suspend.
func (a *objectAnalysis) isPrivateAcrossSuspend(pointer ir.Value) bool {
	f, m := a.f, a.m
	base, _, _ := analysis.StripOffsets(f, pointer)
	switch holder, op := a.byRoot[base], f.Op(base.Inst()); {
	case holder != nil:
		return base == a.promise || a.timeline.crossesSuspend(holder.live)
	case op.IsCall():
		callee := f.CalledFunction(base.Inst())
		return m.HasAttr(m.ResultAttrs(f.Info(base.Inst()).Attrs), ir.AttrNoAlias) || callee != nil && m.HasAttr(m.ResultAttrs(callee.Attrs), ir.AttrNoAlias)
	default:
		return op != ir.OpNone && op != ir.OpLoad
	}
}
