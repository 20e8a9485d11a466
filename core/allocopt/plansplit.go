package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// exposure returns why an event needs its object to be in memory.
func (o *optimizer) exposure(w *web, e *event) obstacle {
	f, m := o.f, o.f.Module
	var size int64
	tagged := true
	for n := range w.names[e.name].sites.all() {
		size, tagged = max(size, w.names[n].site.size), tagged && w.names[n].site.hasTag()
	}
	switch {
	case e.kind == evAddress || e.kind == evElements:
		return addressTaken
	case e.kind == evArgument && (e.mayWrite || size > o.runtime.maxObject || !o.walker.Lookup(e.pointer).KnownOffset || f.Op(e.User) != ir.OpCall || f.Info(e.User).Flags&ir.MustTail != 0):
		return escapes
	case e.kind == evTypeof && !tagged, e.kind == evCompare && !o.comparesIdentity(w, e):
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
		o.leaves, ok = o.runtime.appendLeaves(m, o.leaves[:0], accessType(f, e), 0)
		ok = ok && (e.kind != evUpdate || canUnfold(f, e.User))
	}
	if !ok {
		return unsupported
	}
	return noObstacle
}

// comparesIdentity reports whether an icmp only asks if two pointers are the same object.
func (o *optimizer) comparesIdentity(w *web, e *event) bool {
	if pred := o.f.Info(e.User).Pred; pred != ir.EQ && pred != ir.NE {
		return false
	}
	other := o.f.Operand(e.User, 1-e.Operand)
	if o.nameOf(w, other) < 0 {
		return true
	}
	a, b := o.walker.Lookup(e.pointer), o.walker.Lookup(other)
	return a.KnownOffset && b.KnownOffset && a.Offset == b.Offset
}

func (o *optimizer) planSplit(p *plan, excluded nameSet) refusal {
	w := p.web
	if o.f.Personality != 0 && (len(w.names) > 1 || w.has(evEscape)) {
		return refusal{why: unsupported}
	}
	if len(w.names) == 1 && w.has(evEscape) && o.isThrowing(o.f.BlockOf(w.names[0].inst)) {
		return refusal{why: escapes}
	}
	if r := o.addBuilds(w); r.why != noObstacle {
		return r
	}
	builds := w.has(evBuild)
	o.sortEvents(w)
	for simple := len(w.names) == 1 && !builds && !o.survey().resumable; !simple; {
		if o.spread(w, excluded); len(w.events) == 0 {
			return refusal{why: escapes}
		}
		if !o.findRegion(w) {
			return refusal{why: tooComplex}
		}
		o.findOthers(w, 0)
		losers := o.sitesThatGainNothing(w)
		if losers == 0 {
			if len(w.names) > 1 || slices.ContainsFunc(w.events, mutates) {
				p.volatile = o.liveAtResume()
			}
			break
		}
		for n := range losers.all() {
			o.decide(w, n, Heap, refusal{})
		}
		excluded |= losers
	}
	addsSafepoint := func(e event) bool { return e.kind == evBuild && !o.runtime.isSafepoint(o.f, e.User) }
	if builds && slices.ContainsFunc(w.events, addsSafepoint) && o.hasQuietStretch() {
		return refusal{why: escapes}
	}
	fields, why, blame := o.layoutOf(w)
	if why != noObstacle {
		return refuse(why, blame)
	}
	p.fields = fields
	o.findRooted(p)
	if always := p.volatile | p.rooted; len(w.names) > 1 && always != 0 {
		o.findOthers(w, always)
	}
	if builds && p.volatile == 0 && !slices.ContainsFunc(w.names, func(nm name) bool { return nm.cell }) && !o.refineStates(w) {
		return refusal{why: tooComplex}
	}
	return o.checkSplit(p)
}

func mutates(e event) bool { return e.kind == evBuild || e.kind.writes() && !e.fresh }

func (o *optimizer) sitesThatGainNothing(w *web) nameSet {
	var built, losers nameSet
	for n := range w.events {
		if e := &w.events[n]; e.kind == evBuild {
			built |= w.names[e.name].sites
		}
	}
	for n := range built.all() {
		if !o.gains(w, n) {
			losers |= only(n)
		}
	}
	return losers
}

// addBuilds makes an escape of every event that needs memory, and plans to build the object ahead of each escape.
func (o *optimizer) addBuilds(w *web) refusal {
	needsHeap := false
	for n := range w.events {
		e := &w.events[n]
		if why := o.exposure(w, e); why != noObstacle {
			e.kind, e.why = evEscape, why
		}
		needsHeap = needsHeap || e.kind == evEscape || e.state&mayBeReal != 0
	}
	for n := range len(w.events) {
		e := &w.events[n]
		if e.kind == evArgument && needsHeap {
			e.kind, e.why = evEscape, escapes
		}
		if e.kind != evEscape {
			continue
		}
		at, safe := o.buildPoint(w, e)
		if !safe {
			return refusal{why: escapes}
		}
		w.events = append(w.events, event{Use: ir.Use{User: at}, name: e.name, kind: evBuild})
	}
	return refusal{}
}

// findRooted finds the names that are preserved while their references may change.
func (o *optimizer) findRooted(p *plan) {
	changesRoots := func(e event) bool {
		return e.kind == evBuild || mutates(e) && slices.ContainsFunc(p.fields, func(fl field) bool {
			return fl.t == o.runtime.reference && fl.overlaps(e.offset, e.size)
		})
	}
	p.rooted = 0
	if !p.has(evPreserve) || !slices.ContainsFunc(p.events, changesRoots) {
		return
	}
	for n, e := range p.events {
		if e.kind != evPreserve || p.rooted.has(e.name) {
			continue
		}
		end := o.endInSameBlock(e.User)
		quiet := end != 0
		for _, later := range p.events[n+1:] {
			if !quiet || o.f.BlockOf(later.User) != o.f.BlockOf(end) || o.placeOf(later.User).order > o.placeOf(end).order {
				break
			}
			quiet = !changesRoots(later) && o.spend(1)
		}
		if !quiet {
			p.rooted |= only(e.name)
		}
	}
}

// endInSameBlock returns the only end of a preserve region, if it is in the block of the beginning.
func (o *optimizer) endInSameBlock(begin ir.Inst) ir.Inst {
	var end ir.Inst
	for use := range o.f.Uses(begin.Value()) {
		if end != 0 || o.f.BlockOf(use.User) != o.f.BlockOf(begin) {
			return 0
		}
		end = use.User
	}
	return end
}

// checkSplit refuses what the rewrite could not keep the collector's rules for, or only with too much code.
func (o *optimizer) checkSplit(p *plan) refusal {
	f, m := o.f, o.f.Module
	for n, nm := range p.names {
		if nm.sites == 0 || nm.cell {
			continue
		}
		t := f.Info(nm.inst).Type
		if !nm.knownOffset {
			return refusal{variableIndex, nm.inst}
		}
		// Only a whole object can be in a root slot.
		inSlot := nm.state&mayBeReal != 0 && (p.volatile | p.rooted).has(n)
		if !isManaged(m, t) || m.AddrSpace(t) == spaceLoaded || inSlot && (t != o.runtime.reference || nm.offset != 0) {
			return refusal{unsupported, nm.inst}
		}
	}
	updates := 0
	for n := range p.events {
		e := &p.events[n]
		if mutates(*e) {
			updates += e.others.count()
		}
		if e.fresh {
			e.state = mayBeLocal
		}
		cost := 0
		if e.state&mayBeReal != 0 {
			// The event needs its pointer derived again, and may need the block split.
			cost = len(o.derivation(p.web, e.pointer)) + int(o.placeOf(f.Last(f.BlockOf(e.User))).order-o.placeOf(e.User).order)/8
		}
		if !o.spend(cost + e.others.count()) {
			return refusal{why: tooComplex}
		}
	}
	if updates > maxNames+len(p.events) {
		return refusal{why: tooManyAliases}
	}
	return refusal{}
}

// derivation returns the casts and getelementptrs that lead from its name to a pointer, last first.
func (o *optimizer) derivation(w *web, pointer ir.Value) []ir.Inst {
	if pointer == 0 {
		return nil
	}
	var steps []ir.Inst
	for named := w.names[o.originOf(pointer).index].inst; pointer != named.Value(); pointer = o.f.Operand(pointer.Inst(), 0) {
		steps = append(steps, pointer.Inst())
	}
	return steps
}
