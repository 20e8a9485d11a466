package allocopt

import (
	"cmp"

	"github.com/tenon/tenon/core/ir"
)

// A heapPlanner decides which malloc and new blocks move to the stack.
type heapPlanner struct {
	recorder
	stack stackPlanner
}

func (r *heapRuntime) optimize(w *workspace, sites []*site) bool {
	firstNew := ir.Inst(w.function.f.NumInsts())
	planner := heapPlanner{w.recorder(), stackPlanner{liveness: &w.live, budget: &r.budget}}
	var plans []plan
	webs := w.finder.findWebs(sites)
	for n := range webs {
		if p, ok := planner.planWeb(&webs[n]); ok {
			plans = append(plans, p)
		}
	}
	for n := range plans {
		slotWriter{&w.editor}.moveBlocks(&plans[n])
	}
	w.editor.finish(firstNew)
	return len(plans) > 0
}

func (o *heapPlanner) planWeb(w *web) (plan, bool) {
	p := plan{web: w, onStack: true}
	switch {
	case len(w.aliases) > maxAliases:
		o.stay(w, refusal{why: tooManyAliases})
		return p, false
	case w.has(evEscape):
		o.stay(w, refusal{})
		return p, false
	}
	if o.stack.propagate(w, o.exclude(w, o.obstacleOf)); len(w.events) == 0 {
		return p, false
	}
	if r := o.check(w); r.why != noObstacle {
		o.stay(w, r)
		return p, false
	}
	o.stack.reserve(&p)
	o.accept(&p)
	return p, true
}

// obstacleOf returns what keeps a site's blocks on the heap however they are used.
func (o *heapPlanner) obstacleOf(s *site) obstacle {
	f := o.f
	switch {
	case !s.callee.allocator.appliesTo(f, s.call):
		return notBuiltin
	case s.callee.allocator.own:
		return ownAllocator
	case f.HasAttr(ir.AttrOptNone):
		return notOptimized
	case f.HasAttr(ir.AttrPresplitCoroutine):
		return inCoroutine
	case f.Module.AddrSpace(f.Info(s.call).Type) != f.Module.Layout().AllocaAddrSpace || f.Info(s.call).Flags&ir.MustTail != 0:
		return unsupported
	}
	return noObstacle
}

func (o *heapPlanner) check(w *web) refusal {
	if r := cmp.Or(o.checkReleases(w), o.checkBounds(w)); r.why != noObstacle {
		return r
	}
	if r := o.stack.checkFrame(w); r.why != noObstacle || len(w.aliases) == 1 && !o.survey().callsSetjmp {
		return r
	}
	resumed, r := o.stack.checkIterations(w)
	if r.why == noObstacle && resumed {
		return refusal{why: crossesSetjmp}
	}
	return r
}

// checkReleases makes sure that every release of a block can be dropped.
func (o *heapPlanner) checkReleases(w *web) refusal {
	f := o.f
	for n := range w.events {
		e := &w.events[n]
		if e.kind == evMarker && e.state&mayBeOnHeap != 0 {
			return refuse(unsupported, e)
		}
		if e.kind != evRelease {
			continue
		}
		if e.state&mayBeOnHeap != 0 || !o.pointsAtStart(e.pointer) || f.HasUses(e.User.Value()) {
			return refuse(sharedRelease, e)
		}
		for site := range w.aliases[e.alias].sites.all() {
			if !releases(o.runtime.calleeOf(f, e.User).allocator, w.aliases[site].site.callee.allocator) {
				return refuse(otherFamily, e)
			}
		}
	}
	return refusal{}
}

func (o *heapPlanner) pointsAtStart(pointer ir.Value) bool {
	p := o.flow.Lookup(pointer)
	return p.KnownOffset && p.Offset == 0
}

// checkBounds refuses a block whose neighbouring bytes are used. That is what remains of an
// inlined release that reads the allocator's header, and a stack slot has no header:
//
//	%p = call ptr @_Znwm(i64 32) builtin
//	%header = getelementptr i8, ptr %p, i64 -16
//	%size = load i64, ptr %header
func (o *heapPlanner) checkBounds(w *web) refusal {
	for n := range w.events {
		e := &w.events[n]
		if !e.kind.isAccess() && e.kind != evArgument {
			continue
		}
		p := o.flow.Lookup(e.pointer)
		if p.KnownOffset && (p.Offset < 0 || p.Offset > w.largestSize(e.alias)-max(e.size, 0)) {
			return refuse(outOfBounds, e)
		}
	}
	return refusal{}
}
