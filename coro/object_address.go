package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/transform"
)

// In IR, an alloca has one address, in each of its lifetimes and between them. So this is valid:
//
//	lifetime.start %a; store ptr %a, ptr @kept; lifetime.end %a
//	suspend
//	lifetime.start %a; %p = load ptr, ptr @kept; store i64 7, ptr %p
//
// %a is then in the frame, although it is not live at the suspend. cxx_fresh.go has the exception.

// keepAddresses completes the histories of the objects whose address escapes, and finds those that
// are in the frame so that it stays the same.
func (a *objectAnalysis) keepAddresses(solver *rangeSolver) {
	escaping := slices.DeleteFunc(slices.Clone(a.all), func(o *object) bool {
		return o.firstEscape() == 0 || !o.hasUse(analysis.UseLifetimeStart)
	})
	lifetimes := make([]history, len(escaping))
	for n, o := range escaping {
		for _, e := range o.events {
			if _, starts := a.f.LifetimeMarker(e.inst); starts {
				lifetimes[n].events = append(lifetimes[n].events, event{e.point, e.inst, resets | escapes})
			} else if e.does&resets != 0 {
				lifetimes[n].events = append(lifetimes[n].events, event{e.point, e.inst, resets})
			}
		}
	}
	for n, lifetime := range solver.solve(lifetimes) {
		o := escaping[n]
		o.endsAtSuspend = a.module.callLocal != 0 && a.f.Attached(o.root.Inst(), a.module.callLocal) != 0
		a.keepAddress(o, lifetime)
	}
}

func (a *objectAnalysis) keepAddress(o *object, lifetime liveRange) {
	f, t := a.f, a.timeline
	first, fresh := a.earliestEscape(o), a.isFresh(o)
	escape := o.events[first].inst
	from := t.componentOf(escape)
	suspendsBefore := t.components[from].suspendsSoFar
	if t.components[from].cyclic {
		suspendsBefore = t.components[from-1].suspendsSoFar
	}
	for n := range o.events {
		e := &o.events[n]
		_, starts := f.LifetimeMarker(e.inst)
		dead := e.does&resets == 0 && !t.isBeforeBegin(e.inst) && !t.blocks[f.BlockOf(e.inst)].afterReturn && !covers(lifetime.live, e.point)
		observes := e.does&(escapes|compares) != 0
		// An optimiser has moved it out of all lifetimes, as it does a ptrtoint in a loop. The object needs no bytes there.
		if dead && e.givesAddressOut() && !transform.HasSideEffects(f, e.inst) {
			e.does = escapesDead
		}
		to := t.componentOf(e.inst)
		if follows := to > from || to == from && (n > first || t.components[to].cyclic); fresh || !follows {
			continue
		}
		if starts {
			e.does |= touches | escapes
		}
		if (starts || dead && observes) && t.components[to].suspendsSoFar > suspendsBefore {
			o.reason, o.cause = becauseSameAddress, escape
		}
	}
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
