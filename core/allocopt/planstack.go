package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A lifetimeEnd says that the slot of a site is dead after an instruction.
type lifetimeEnd struct {
	site  int
	after ir.Inst
}

// stackSize returns what a site's slot adds to the frame, with the padding that it may need.
func stackSize(s *site) int64 { return int64(ir.AlignUp(uint64(max(s.size, 1)), s.align)) }

// planStack plans a slot for each site of a web that does not escape.
func (o *optimizer) planStack(p *plan) refusal {
	w := p.web
	check := o.checkReleases
	if o.runtime.collected() {
		check = o.checkCollectorRules
	}
	if r := check(p); r.why != noObstacle {
		return r
	}
	if r := o.checkBudget(w); r.why != noObstacle {
		return r
	}
	for n := range len(w.events) {
		switch e := &w.events[n]; {
		case o.f.Info(e.User).Flags&ir.MustTail != 0, (e.kind == evAddress || e.kind == evElements) && o.survey().hasMustTail:
			return refuse(mustTail, e)
		case e.kind == evPreserve:
			for end := range o.f.Uses(e.User.Value()) {
				w.events = append(w.events, event{Use: end, name: w.events[n].name, kind: evRegionEnd})
			}
		}
	}
	r := o.checkLiveness(p)
	w.events = slices.DeleteFunc(w.events, func(e event) bool { return e.kind == evRegionEnd })
	p.onStack = r.why == noObstacle
	return r
}

func (o *optimizer) checkBudget(w *web) refusal {
	f := o.f
	for n := range w.events {
		if e := &w.events[n]; e.kind.isAccess() {
			align := f.Info(e.User).Align.Bytes()
			if f.Op(e.User).IsCall() {
				align = f.ArgAttr(e.User, e.Operand-1, ir.AttrAlign).Int
			}
			for site := range w.names[e.name].sites.all() {
				w.names[site].site.align = max(w.names[site].site.align, align)
			}
		}
	}
	frame := o.frame
	for _, s := range w.sites() {
		if s.size > o.runtime.maxObject || s.align > uint64(o.runtime.maxObject) {
			return refusal{why: tooLarge}
		}
		frame += stackSize(s)
	}
	switch {
	case frame > maxRecursiveFrame && o.mayRecurse():
		return refusal{why: recursiveFrame}
	case frame > o.runtime.maxFrame:
		return refusal{why: frameFull}
	}
	return refusal{}
}

func (o *optimizer) checkLiveness(p *plan) refusal {
	w, resumable := p.web, o.survey().resumable
	if len(w.names) == 1 && !resumable && !o.runtime.collected() {
		return refusal{}
	}
	o.sortEvents(w)
	if !o.findRegion(w) {
		if len(w.names) == 1 && !resumable {
			return refusal{}
		}
		return refusal{why: tooComplex}
	}
	resumed := o.liveAtResume()
	o.findOthers(w, resumed)
	for n := range w.events {
		e := &w.events[n]
		if e.kind != evDefine || w.names[e.name].site == nil || len(w.names) == 1 || !o.mayRepeat(o.f.BlockOf(e.User)) {
			continue
		}
		for other := range e.others.all() {
			return refusal{livesAcrossIterations, w.names[other].inst}
		}
		if w.has(evAddress) || w.has(evElements) {
			return refusal{why: addressTaken}
		}
	}
	// Julia's raw addresses have no liveness to go by.
	p.resumed = resumable && (resumed != 0 || w.has(evAddress) || w.has(evElements))
	switch {
	case p.resumed && !o.runtime.collected():
		return refusal{why: crossesSetjmp}
	case o.runtime.collected() && !resumable && !p.references && len(w.names) == 1 && !w.has(evElements):
		p.ends = o.lifetimeEnds(w)
	}
	return refusal{}
}

// lifetimeEnds returns places where the object of a web with one name is dead. To miss one is safe.
func (o *optimizer) lifetimeEnds(w *web) []lifetimeEnd {
	f := o.f
	raw := w.has(evAddress)
	for n := range w.events {
		// A region may be left without passing an end, with the raw address still in use.
		if e := &w.events[n]; raw && e.kind == evPreserve && o.endInSameBlock(e.User) == 0 {
			return nil
		}
	}
	var ends []lifetimeEnd
	for n := range o.region.blocks {
		b := &o.region.blocks[n]
		if b.liveOut != 0 || len(b.events) == 0 {
			continue
		}
		last := b.events[len(b.events)-1].User
		// Even unpreserved, a raw address is good until the collector has had a chance to run.
		for steps := 0; raw && last != 0 && (steps == 0 || !o.runtime.isSafepoint(f, last)); {
			if last = f.Next(last); !f.Op(last).IsDebug() {
				steps++
			}
			if steps > lookahead {
				last = 0
			}
		}
		if last != 0 && !f.Op(last).IsTerminator() && f.Info(last).Flags&ir.MustTail == 0 {
			ends = append(ends, lifetimeEnd{0, last})
		}
	}
	return ends
}

// checkReleases makes sure that every release of a block can be dropped.
func (o *optimizer) checkReleases(p *plan) refusal {
	f := o.f
	for n := range p.events {
		e := &p.events[n]
		if e.kind == evMarker && e.state&mayBeReal != 0 {
			return refuse(unsupported, e)
		}
		if e.kind != evRelease {
			continue
		}
		if e.state&mayBeReal != 0 || !isZeroOffset(o.walker.Lookup(e.pointer)) || f.HasUses(e.User.Value()) {
			return refuse(sharedRelease, e)
		}
		for site := range p.names[e.name].sites.all() {
			if !releases(o.runtime.calleeOf(f, e.User).allocator, p.names[site].site.callee.allocator) {
				return refuse(otherFamily, e)
			}
		}
	}
	return refusal{}
}

// contents sums up what is done with the bytes of a web's objects.
type contents struct {
	reference, data, opaque *event
	address, barrier        *event
	// shared is an event that lets other code see the bytes, and preserved one that keeps their referents alive.
	shared, preserved *event
}

// checkCollectorRules makes sure that objects on the stack never reach the collector, and that it still finds what they refer to.
func (o *optimizer) checkCollectorRules(p *plan) refusal {
	w := p.web
	for _, nm := range w.names {
		if nm.sites != 0 && nm.state&mayBeReal != 0 {
			return refusal{mixesWithHeap, nm.inst}
		}
	}
	c, r := o.contentsOf(w)
	word := int64(o.f.Module.Layout().Size(o.runtime.reference))
	switch {
	case r.why != noObstacle:
		return r
	case c.address != nil && (c.reference != nil || c.barrier != nil):
		return refuse(addressOfReferences, c.address)
	case c.reference != nil && (c.data != nil || c.shared != nil || len(w.names) > 1 || w.names[0].site.size%word != 0):
		return refuse(mixedInMemory, c.reference)
	case c.opaque != nil && c.address == nil && (c.shared != nil || c.preserved != nil):
		return refuse(hidesReferences, c.opaque)
	}
	p.references = c.reference != nil
	return refusal{}
}

func (o *optimizer) contentsOf(w *web) (c contents, r refusal) {
	f, m := o.f, o.f.Module
	word := int64(m.Layout().Size(o.runtime.reference))
	for n := range w.events {
		e := &w.events[n]
		s := w.names[e.name].site
		// The type tag lies before the object.
		if e.kind.isAccess() && e.known && e.offset < 0 || e.kind == evTypeof && (s == nil || !s.hasTag()) ||
			e.kind == evCompare && o.nameOf(w, f.Operand(e.User, 1-e.Operand)) < 0 && !o.comparesIdentity(w, e) {
			return c, refuse(unsupported, e)
		}
		switch e.kind {
		case evDefine:
			if s != nil && s.callee.box != nil {
				c.data = e
			}
		case evLoad, evStore, evUpdate:
			switch t := accessType(f, e); {
			case t == o.runtime.reference && (!e.known || e.offset%word == 0):
				c.reference = e
			case holdsManaged(m, t):
				c.reference, c.data = e, e
			case !clears(f, e):
				c.data = e
				if e.kind == evStore && o.mayDisguiseReference(e.User) {
					c.opaque = e
				}
			}
		case evFill:
			if !clears(f, e) {
				c.data = e
			}
		case evCopyIn:
			references, known := o.copiedReferences(e)
			if c.data = e; len(references) > 0 {
				c.reference = e
			} else if !known {
				c.opaque = e
			}
		case evCopyOut, evArgument:
			c.shared = e
		case evPreserve, evRoots:
			c.preserved = e
		case evBarrier:
			c.barrier = e
		case evAddress, evElements:
			if c.address = e; o.becomesManaged(e.User) || e.kind == evElements && o.outlivesObject(e.User) {
				return c, refuse(addressOfReferences, e)
			}
		}
	}
	return c, refusal{}
}

// outlivesObject reports whether the result of julia.gc_loaded, which keeps its object alive, may
// reach a callee that expects so, or the next iteration of a loop.
func (o *optimizer) outlivesObject(elements ir.Inst) bool {
	flow := o.sideWalker.Walk(o.f, elements.Value())
	return flow.Escape() != nil || slices.ContainsFunc(flow.Pointers, func(p analysis.DerivedPointer) bool { return p.Merged })
}

// becomesManaged reports whether the function turns a raw address back into an object, or moves references through it.
func (o *optimizer) becomesManaged(address ir.Inst) bool {
	f, m := o.f, o.f.Module
	for work, steps := []ir.Value{address.Value()}, 0; len(work) > 0; steps++ {
		flow := o.sideWalker.Walk(f, grow.Pop(&work))
		if steps > lookahead || !o.spend(len(flow.Pointers)+len(flow.Uses)) {
			return true
		}
		for _, p := range flow.Pointers {
			if t := f.TypeOf(p.Value); isManaged(m, t) && m.AddrSpace(t) != spaceLoaded {
				return true
			}
		}
		for _, use := range flow.Uses {
			switch i := use.User; {
			case f.Op(i) == ir.OpLoad && holdsManaged(m, f.Info(i).Type), f.Op(i) == ir.OpStore && holdsManaged(m, f.TypeOf(f.Operand(i, 0))):
				return true
			case use.Cause == analysis.EscapeToInteger:
				for back := range f.Uses(i.Value()) {
					if f.Op(back.User) == ir.OpIntToPtr {
						work = append(work, back.User.Value())
					}
				}
			}
		}
	}
	return false
}
