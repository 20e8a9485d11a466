package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A plan is how one web is to be rewritten.
type plan struct {
	*web
	onStack bool

	// Of a web that is split:
	fields []field
	// volatile holds the names whose fields must be in volatile memory, as a catch block may read them.
	volatile nameSet
	// rooted holds the names whose references must be in root slots, as they change inside a preserve region.
	rooted nameSet

	// Of a web on the stack:
	references bool // the objects hold only references
	resumed    bool // they are live at a call that returns twice
	ends       []lifetimeEnd
}

// A refusal is why a way of rewriting a web fails.
type refusal struct {
	why obstacle
	at  ir.Inst
}

func refuse(why obstacle, e *event) refusal {
	if e == nil {
		return refusal{why: why}
	}
	return refusal{why, e.User}
}

// planWebs decides each web after those that hold it: an object whose holder goes is best left for the next round.
// It returns the plans, and the webs that hold each other in cycles or are held by those.
func (o *optimizer) planWebs(webs []web) (plans []plan, cyclic []*web) {
	o.claimed = grow.Zeroed(o.claimed, o.f.NumInsts())
	ready := make([]*web, 0, len(webs))
	for n := range webs {
		w := &webs[n]
		if !o.staysAtAGlance(w) {
			for k := range w.events {
				if holder := o.holderOf(&w.events[k]); holder != nil && holder.web != nil {
					holder.web.held, w.holders = append(holder.web.held, w), w.holders+1
				}
			}
		}
		if w.holders == 0 {
			ready = append(ready, w)
		}
	}
	for n := 0; n < len(ready); n++ {
		w := ready[n]
		if w.status == unplanned {
			if p, ok := o.planWeb(w); ok {
				plans = append(plans, p)
			}
		}
		for _, held := range w.held {
			if w.status != staying && held.status == unplanned {
				o.wait(held)
			}
			if held.holders--; held.holders == 0 {
				ready = append(ready, held)
			}
		}
	}
	for n := range webs {
		if w := &webs[n]; w.status == unplanned {
			o.stay(w, refusal{})
			cyclic = append(cyclic, w)
		}
	}
	return plans, cyclic
}

// holderOf returns the origin of the object that an escape stores into, if that may be a site's.
func (o *optimizer) holderOf(e *event) *origin {
	f := o.f
	if e.kind != evEscape || !o.runtime.collected() {
		return nil
	}
	use := e.Use
	if f.Op(use.User) == ir.OpInsertValue {
		use = aggregateUse(f, use.User)
	}
	switch op := f.Op(use.User); {
	case op == ir.OpStore && use.Operand == 0, o.runtime.roleOf(f, use.User) == roleBarrier:
		return o.originOf(f.Operand(use.User, 1))
	case (op == ir.OpCmpXchg || op == ir.OpAtomicRMW) && use.Operand != 0:
		return o.originOf(f.Operand(use.User, 0))
	}
	return nil
}

// staysAtAGlance settles the webs that need no further analysis.
func (o *optimizer) staysAtAGlance(w *web) bool {
	switch {
	case len(w.names) > maxNames:
		o.stay(w, refusal{why: tooManyNames})
	case len(w.names) == 1 && o.escapesAtOnce(w):
		w.names[0].site.escapesAtOnce = true
		o.stay(w, refusal{})
	case !o.runtime.collected() && w.has(evEscape):
		o.stay(w, refusal{})
	}
	return w.status == staying
}

// escapesAtOnce reports whether the object of a web with one name escapes in the block of its site.
func (o *optimizer) escapesAtOnce(w *web) bool {
	block := o.f.BlockOf(w.names[0].inst)
	for n := range w.events {
		if e := &w.events[n]; e.kind == evEscape && e.why == escapes && o.f.BlockOf(e.User) == block && !o.mayVanish(e) {
			return true
		}
	}
	return false
}

// mayVanish reports whether rewriting another web may do away with an escape.
func (o *optimizer) mayVanish(e *event) bool {
	f := o.f
	if o.holderOf(e) != nil || f.Op(e.User) == ir.OpInsertValue {
		return true
	}
	// The object stored into may be loaded from one that is about to be split.
	var parent ir.Value
	if f.Op(e.User) == ir.OpStore || o.runtime.roleOf(f, e.User) == roleBarrier {
		parent, _, _ = analysis.StripOffsets(f, f.Operand(e.User, 1))
	}
	return f.Op(parent.Inst()) == ir.OpLoad || f.Op(parent.Inst()) == ir.OpPhi || f.Op(parent.Inst()) == ir.OpSelect
}

func (o *optimizer) planWeb(w *web) (plan, bool) {
	var excluded nameSet
	for n, nm := range w.names {
		if nm.site == nil {
			continue
		}
		if why := o.unfit(nm.site); why != noObstacle {
			excluded |= only(n)
			o.decide(w, n, Heap, refusal{why: why})
		}
	}
	if o.spread(w, excluded); len(w.events) == 0 {
		w.status = staying
		return plan{}, false
	}
	p := plan{web: w}
	r := o.choose(&p, excluded)
	switch {
	case r.why != noObstacle:
		o.stay(w, r)
	case !o.claim(w):
		o.wait(w)
	default:
		o.accept(&p)
		return p, true
	}
	return p, false
}

// unfit returns what keeps a site's objects on the heap however they are used.
func (o *optimizer) unfit(s *site) obstacle {
	f := o.f
	switch {
	case s.size < 0:
		return variableSize
	case s.align == 0:
		return variableAlign
	case o.runtime.collected():
		if f.Op(s.call) != ir.OpCall || f.Info(s.call).Bundles != 0 {
			return unsupported
		}
	case !s.callee.allocator.appliesTo(f, s.call):
		return notBuiltin
	case f.HasAttr(ir.AttrOptNone):
		return notOptimized
	case f.HasAttr(ir.AttrPresplitCoroutine):
		return inCoroutine
	case f.Module.AddrSpace(f.Info(s.call).Type) != f.Module.Layout().AllocaAddrSpace || f.Info(s.call).Flags&ir.MustTail != 0:
		return unsupported
	}
	return noObstacle
}

// choose tries the ways to rewrite a web, best first.
func (o *optimizer) choose(p *plan, excluded nameSet) refusal {
	w := p.web
	if !o.runtime.collected() {
		return o.planStack(p)
	}
	var stack refusal
	exposed := slices.ContainsFunc(w.events, func(e event) bool { return o.exposure(w, &e) != noObstacle })
	escaping := w.has(evEscape)
	if !escaping && (exposed || w.has(evArgument)) {
		if stack = o.planStack(p); stack.why == noObstacle {
			return stack
		}
	}
	split := o.planSplit(p, excluded)
	switch {
	case split.why == noObstacle:
	case stack.why != noObstacle:
		// Nothing escapes, so this says more than why sinking gains nothing.
		for n, nm := range w.names {
			if nm.site != nil && !excluded.has(n) {
				o.decide(w, n, Heap, stack)
			}
		}
		return stack
	case !escaping && !w.has(evEscape) && o.planStack(p).why == noObstacle:
		return refusal{}
	}
	return split
}

// claim reserves the instructions that a rewrite replaces or moves. It reports false if another web has one already.
func (o *optimizer) claim(w *web) bool {
	exclusive := func(e *event) bool {
		switch e.kind {
		case evBuild, evCompare, evPreserve, evRoots, evRegionEnd, evArgument:
			return false
		case evAssign:
			return o.f.Op(e.User) == ir.OpStore
		case evEscape:
			role := o.runtime.roleOf(o.f, e.User)
			return role != roleNone || !o.runtime.isSafepoint(o.f, e.User)
		}
		return o.runtime.collected()
	}
	for n := range w.events {
		if e := &w.events[n]; o.claimed[e.User] && exclusive(e) {
			return false
		}
	}
	for n := range w.events {
		if e := &w.events[n]; exclusive(e) {
			o.claimed[e.User] = true
		}
	}
	return true
}

func (o *optimizer) accept(p *plan) {
	p.status = rewritten
	var built, read nameSet
	for n := range p.events {
		switch e := &p.events[n]; e.kind {
		case evBuild:
			built |= p.names[e.name].sites
		case evLoad, evUpdate, evCopyOut, evArgument:
			read |= p.names[e.name].sites
		}
	}
	for n, s := range p.sites() {
		verdict := Removed
		switch {
		case p.onStack:
			verdict = Stack
			o.frame += stackSize(s)
		case built.has(n):
			verdict = Sunk
		case read.has(n):
			verdict = Split
		}
		o.decide(p.web, n, verdict, refusal{})
	}
}

// isZeroOffset reports whether a pointer of the current walk is the start of its object.
func isZeroOffset(p *analysis.DerivedPointer) bool { return p.KnownOffset && p.Offset == 0 }
