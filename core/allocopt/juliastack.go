package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A juliaStackPlanner plans stack slots for Julia's objects. Beyond what any slot needs, the
// collector must still find every reference in the object, and must never see the object itself.
type juliaStackPlanner struct {
	stackPlanner
	leaves []field
}

// plan plans a slot for each site of a web that does not escape.
func (o *juliaStackPlanner) plan(p *plan) refusal {
	w := p.web
	if r := o.checkCollectorRules(p); r.why != noObstacle {
		return r
	}
	if p.references && !o.f.Module.Layout().IsKnown() {
		return refusal{why: unknownLayout}
	}
	if r := o.checkTag(w); r.why != noObstacle {
		return r
	}
	if r := o.checkFrame(w); r.why != noObstacle {
		return r
	}
	// An object is live until the end of each preserve region that has it.
	for n := range len(w.events) {
		if e := w.events[n]; e.kind == evPreserve {
			for end := range o.f.Uses(e.User.Value()) {
				w.events = append(w.events, event{Use: end, alias: e.alias, kind: evRegionEnd})
			}
		}
	}
	resumed, r := o.checkIterations(w)
	if len(w.aliases) == 1 && !o.survey().callsSetjmp {
		if r.why == noObstacle && !p.references && !w.has(evElements) {
			p.ends = o.lifetimeEnds(w)
		}
		r = refusal{} // liveness was only for the ends
	}
	w.events = slices.DeleteFunc(w.events, func(e event) bool { return e.kind == evRegionEnd })
	p.onStack, p.resumed = r.why == noObstacle, resumed
	return r
}

// checkTag handles an object whose address reaches unknown code, which may turn it back into an
// object, as a callback does with its user data. That object stays on the heap. If Julia's own
// pass would then move it to the stack, and lose its type, it gets a slot with a tag instead.
func (o *juliaStackPlanner) checkTag(w *web) refusal {
	for n := range w.events {
		if e := &w.events[n]; e.kind == evAddress && o.reachesUnknownCode(e.User) {
			s := w.aliases[e.alias].site
			if s == nil || !s.juliaMoves {
				return refuse(addressReachesC, e)
			}
			s.tagged = true
		}
	}
	return refusal{}
}

// A lifetimeEnd says that the slot of a site is dead after an instruction.
type lifetimeEnd struct {
	site  int
	after ir.Inst
}

// lifetimeEnds returns places where the object of a web with one alias is dead. To miss one is safe.
func (o *juliaStackPlanner) lifetimeEnds(w *web) []lifetimeEnd {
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
		// Even outside a preserve region, code may use a raw address until the next safepoint.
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

// contents sums up what is done with the bytes of a web's objects.
type contents struct {
	reference, data, opaque *event
	address, barrier        *event
	// shared is an event that lets other code see the bytes, and preserved one that keeps their referents alive.
	shared, preserved *event
}

// checkCollectorRules makes sure that objects on the stack never reach the collector, and that it still finds what they refer to.
func (o *juliaStackPlanner) checkCollectorRules(p *plan) refusal {
	w := p.web
	for _, al := range w.aliases {
		if al.sites != 0 && al.state&mayBeOnHeap != 0 {
			return refusal{mixesWithHeap, al.inst}
		}
	}
	c, r := o.contentsOf(w)
	word := int64(o.f.Module.Layout().Size(o.reference))
	switch {
	case r.why != noObstacle:
		return r
	case c.address != nil && (c.reference != nil || c.barrier != nil):
		return refuse(addressOfReferences, c.address)
	case c.reference != nil && (c.data != nil || c.shared != nil || len(w.aliases) > 1 || w.aliases[0].site.size%word != 0):
		return refuse(mixedInMemory, c.reference)
	case c.opaque != nil && c.address == nil && (c.shared != nil || c.preserved != nil):
		return refuse(hidesReferences, c.opaque)
	}
	p.references = c.reference != nil
	return refusal{}
}

func (o *juliaStackPlanner) contentsOf(w *web) (c contents, r refusal) {
	f, m := o.f, o.f.Module
	word := int64(m.Layout().Size(o.reference))
	for n := range w.events {
		e := &w.events[n]
		s := w.aliases[e.alias].site
		// The type tag lies before the object.
		if e.kind.isAccess() && e.known && e.offset < 0 || e.kind == evTypeof && (s == nil || !s.hasTag()) ||
			e.kind == evCompare && o.aliasOf(w, f.Operand(e.User, 1-e.Operand)) < 0 && !o.comparesIdentity(f, w, e) {
			return c, refuse(unsupported, e)
		}
		switch e.kind {
		case evDefine:
			if s != nil && s.callee.box != nil {
				c.data = e
			}
		case evLoad, evStore, evUpdate:
			switch t := accessType(f, e); {
			case t == o.reference && (!e.known || e.offset%word == 0):
				c.reference = e
			case holdsManaged(m, t):
				c.reference, c.data = e, e
			case !clears(f, e):
				c.data = e
				if e.kind == evStore && mayDisguiseReference(f, e.User) {
					c.opaque = e
				}
			}
		case evFill:
			if !clears(f, e) {
				c.data = e
			}
		case evCopyIn:
			var known bool
			o.leaves, known = copiedReferences(f, o.leaves[:0], e)
			if c.data = e; len(o.leaves) > 0 {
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
