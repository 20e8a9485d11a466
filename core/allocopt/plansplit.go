package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A splitPlanner plans to replace the objects of a web with one SSA value for each field. Where
// an object escapes, the plan materialises it: it allocates it there, and stores the fields.
//
//	%o = call @julia.gc_alloc_obj(...)        br i1 %rare, label %escape, label %done
//	store i64 %n, %o                        escape:
//	br i1 %rare, label %escape, label %done   %o = call @julia.gc_alloc_obj(...)
//	escape:                                   store i64 %n, %o
//	call void @keep(%o)                       call void @keep(%o)
type splitPlanner struct {
	*stackPlanner
	verdicts   *recorder
	safepoints safepointRules
	layout     layoutFinder
	leaves     []field
}

// reset readies the planner for a round.
func (o *splitPlanner) reset(verdicts *recorder, stack *stackPlanner) {
	o.stackPlanner, o.verdicts, o.layout.function = stack, verdicts, stack.function
	o.safepoints = safepointRules{function: stack.function, webSet: stack.webSet}
}

// needsMemory returns why an event cannot be rewritten in terms of fields, if it cannot.
func (o *splitPlanner) needsMemory(w *web, e *event) obstacle {
	f, m := o.f, o.f.Module
	size, tagged := w.largestSize(e.alias), true
	for n := range w.aliases[e.alias].sites.all() {
		tagged = tagged && w.aliases[n].site.hasTag()
	}
	switch {
	case e.kind == evAddress || e.kind == evElements:
		return addressTaken
	case e.kind == evArgument && (e.mayWrite || size > o.budget.object || !o.flow.Lookup(e.pointer).KnownOffset || f.Op(e.User) != ir.OpCall || f.Info(e.User).Flags&ir.MustTail != 0):
		return escapes
	case e.kind == evTypeof && !tagged, e.kind == evCompare && !o.comparesIdentity(f, w, e):
		return unsupported
	case !e.kind.isAccess():
		return noObstacle
	case !e.known:
		return variableIndex
	case e.volatile || e.offset < 0 || e.offset+e.size > size:
		return unsupported
	}
	var ok bool
	switch e.kind {
	case evFill:
		ok = m.ConstKind(f.Args(e.User)[1]) == ir.ConstInt
	case evCopyIn, evCopyOut:
		from := o.originOf(f.Operand(e.User, 3-e.Operand))
		ok = from == nil || from.web != w
	default:
		o.leaves, ok = appendLeaves(m, o.leaves[:0], accessType(f, e), 0)
		ok = ok && (e.kind != evUpdate || canUnfold(f, e.User))
	}
	if !ok {
		return unsupported
	}
	return noObstacle
}

// comparesIdentity reports whether an icmp only asks if two pointers are the same object.
func (o *webSet) comparesIdentity(f *ir.Function, w *web, e *event) bool {
	if pred := f.Info(e.User).Pred; pred != ir.EQ && pred != ir.NE {
		return false
	}
	other := f.Operand(e.User, 1-e.Operand)
	if o.aliasOf(w, other) < 0 {
		return true
	}
	a, b := o.flow.Lookup(e.pointer), o.flow.Lookup(other)
	return a.KnownOffset && b.KnownOffset && a.Offset == b.Offset
}

// plan drops from the plan, one after another, the sites that sinking would not help, and then
// finds the fields of those that are left. The sites in excluded stay as they are.
func (o *splitPlanner) plan(p *plan, excluded aliasSet) refusal {
	w := p.web
	if o.f.Personality != 0 && (len(w.aliases) > 1 || w.has(evEscape)) {
		return refusal{why: unsupported}
	}
	if len(w.aliases) == 1 && w.has(evEscape) && o.isThrowing(o.f.BlockOf(w.aliases[0].inst)) {
		return refusal{why: escapes}
	}
	if r := o.addMaterialisations(w); r.why != noObstacle {
		return r
	}
	materialises := w.has(evMaterialise)
	o.sortEvents(w)
	for simple := len(w.aliases) == 1 && !materialises && !o.survey().callsSetjmp; !simple; {
		if o.propagate(w, excluded); len(w.events) == 0 {
			return refusal{why: escapes}
		}
		if !o.findLiveBlocks(w) {
			return refusal{why: tooComplex}
		}
		o.findOthers(w, 0)
		useless := o.sitesThatGainNothing(w)
		if useless == 0 {
			if len(w.aliases) > 1 || slices.ContainsFunc(w.events, mutates) {
				p.volatile = o.liveAtResume()
			}
			break
		}
		for n := range useless.all() {
			o.verdicts.decide(w, n, Heap, refusal{})
		}
		excluded |= useless
	}
	addsSafepoint := func(e event) bool { return e.kind == evMaterialise && !o.runtime.isSafepoint(o.f, e.User) }
	if materialises && slices.ContainsFunc(w.events, addsSafepoint) && o.safepoints.hasNoSafepointRange() {
		return refusal{why: escapes}
	}
	fields, why, blame := o.layout.layoutOf(w)
	if why != noObstacle {
		return refuse(why, blame)
	}
	if at := o.layout.dependsOnTarget(w, fields); at != 0 {
		return refusal{unknownLayout, at}
	}
	p.fields = fields
	o.findRooted(p)
	if always := p.volatile | p.rooted; len(w.aliases) > 1 && always != 0 {
		o.findOthers(w, always)
	}
	if materialises && p.volatile == 0 && !slices.ContainsFunc(w.aliases, func(al alias) bool { return al.variable }) && !o.refineStates(w) {
		return refusal{why: tooComplex}
	}
	return o.checkSplit(p)
}

// mutates reports whether an event changes an object that other aliases may already stand for.
func mutates(e event) bool { return e.kind == evMaterialise || e.kind.writes() && !e.fresh }

// sitesThatGainNothing returns the sites whose objects would be materialised on every path that does not throw.
func (o *splitPlanner) sitesThatGainNothing(w *web) aliasSet {
	var materialised, useless aliasSet
	for n := range w.events {
		if e := &w.events[n]; e.kind == evMaterialise {
			materialised |= w.aliases[e.alias].sites
		}
	}
	for n := range materialised.all() {
		if !o.sinkingPays(w, n) {
			useless |= only(n)
		}
	}
	return useless
}

// addMaterialisations makes an escape of every event that needs memory, and plans to materialise the object ahead of each escape.
func (o *splitPlanner) addMaterialisations(w *web) refusal {
	needsHeap := false
	for n := range w.events {
		e := &w.events[n]
		if why := o.needsMemory(w, e); why != noObstacle {
			e.kind, e.why = evEscape, why
		}
		needsHeap = needsHeap || e.kind == evEscape || e.state&mayBeOnHeap != 0
	}
	for n := range len(w.events) {
		e := &w.events[n]
		if e.kind == evArgument && needsHeap {
			e.kind, e.why = evEscape, escapes
		}
		if e.kind != evEscape {
			continue
		}
		at, safe := o.safepoints.allocationPoint(w, e)
		if !safe {
			return refusal{why: escapes}
		}
		w.events = append(w.events, event{Use: ir.Use{User: at}, alias: e.alias, kind: evMaterialise})
	}
	return refusal{}
}

// findRooted finds the aliases whose reference fields may change inside a preserve region. The
// region must then be given root slots, as a list of values would miss what is stored later:
//
//	%t = call token @llvm.julia.gc_preserve_begin(%holder)
//	store %child, %holder   ; %child must live until the region ends
func (o *splitPlanner) findRooted(p *plan) {
	changesRoots := func(e event) bool {
		return e.kind == evMaterialise || mutates(e) && slices.ContainsFunc(p.fields, func(fl field) bool {
			return fl.t == o.reference && fl.overlaps(e.offset, e.size)
		})
	}
	p.rooted = 0
	if !p.has(evPreserve) || !slices.ContainsFunc(p.events, changesRoots) {
		return
	}
	for n, e := range p.events {
		if e.kind != evPreserve || p.rooted.has(e.alias) {
			continue
		}
		end := o.endInSameBlock(e.User)
		unchanged := end != 0
		for _, later := range p.events[n+1:] {
			if !unchanged || o.f.BlockOf(later.User) != o.f.BlockOf(end) || o.placeOf(later.User).order > o.placeOf(end).order {
				break
			}
			unchanged = !changesRoots(later) && o.spend(1)
		}
		if !unchanged {
			p.rooted |= only(e.alias)
		}
	}
}

// endInSameBlock returns the only end of a preserve region, if it is in the block of the beginning.
func (x *function) endInSameBlock(begin ir.Inst) ir.Inst {
	var end ir.Inst
	for use := range x.f.Uses(begin.Value()) {
		if end != 0 || x.f.BlockOf(use.User) != x.f.BlockOf(begin) {
			return 0
		}
		end = use.User
	}
	return end
}

// checkSplit refuses what the rewrite could not keep the collector's rules for, or only with too much code.
func (o *splitPlanner) checkSplit(p *plan) refusal {
	f, m := o.f, o.f.Module
	for n, al := range p.aliases {
		if al.sites == 0 || al.variable {
			continue
		}
		t := f.Info(al.inst).Type
		if !al.knownOffset {
			return refusal{variableIndex, al.inst}
		}
		// Only a whole object can be in a root slot.
		inSlot := al.state&mayBeOnHeap != 0 && (p.volatile | p.rooted).has(n)
		if !isManaged(m, t) || m.AddrSpace(t) == spaceLoaded || inSlot && (t != o.reference || al.offset != 0) {
			return refusal{unsupported, al.inst}
		}
	}
	updates := 0
	for n := range p.events {
		e := &p.events[n]
		if mutates(*e) {
			updates += e.others.count()
		}
		if e.kind == evArgument {
			p.copies += int64(ir.AlignUp(uint64(p.largestSize(e.alias)), heapAlign))
		}
		if e.fresh {
			e.state = mayBeVirtual
		}
		cost := 0
		if e.state&mayBeOnHeap != 0 {
			// The event needs its pointer derived again, and may need the block split.
			cost = len(o.derivation(f, p.web, e.pointer)) + int(o.placeOf(f.Last(f.BlockOf(e.User))).order-o.placeOf(e.User).order)/8
		}
		if !o.spend(cost + e.others.count()) {
			return refusal{why: tooComplex}
		}
	}
	if updates > maxAliases+len(p.events) {
		return refusal{why: tooManyUpdates}
	}
	if p.copies > 0 {
		return o.checkGrowth(p.copies)
	}
	return refusal{}
}
