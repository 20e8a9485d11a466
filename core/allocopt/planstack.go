package allocopt

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A stackBudget limits the bytes of stack that a function may gain.
type stackBudget struct {
	object, frame int64
	// recursiveFrame replaces frame in a function that may recurse, which pays once for each level.
	recursiveFrame int64
	calls          *analysis.CallGraph
}

// A stackPlanner checks what any object needs in order to live in a slot of its function's frame.
type stackPlanner struct {
	*liveness
	budget *stackBudget
	frame  int64 // the bytes that accepted plans have taken
}

// stackSize returns what a site's slot adds to the frame, with the padding that it may need.
func stackSize(s *site) int64 {
	return s.slotOffset() + int64(ir.AlignUp(uint64(max(s.size, 1)), s.align))
}

// slotOffset returns where a site's object starts in its slot.
func (s *site) slotOffset() int64 {
	if s.tagged {
		return int64(s.align)
	}
	return 0
}

// reserve charges an accepted plan to the budget.
func (o *stackPlanner) reserve(p *plan) {
	if o.frame += p.copies; p.onStack {
		for _, s := range p.sites() {
			o.frame += stackSize(s)
		}
	}
}

// checkGrowth refuses to let the frame grow past the budget.
func (o *stackPlanner) checkGrowth(bytes int64) refusal {
	switch frame := o.frame + bytes; {
	case frame > o.budget.recursiveFrame && o.budget.calls.MayRecurse(o.f):
		return refusal{why: recursiveFrame}
	case frame > o.budget.frame:
		return refusal{why: frameFull}
	}
	return refusal{}
}

// maxExemptSlot is the largest slot with a type tag that is exempt from the budget.
const maxExemptSlot = 256

// checkFrame makes sure that the frame has room for a web's objects, and outlives their uses.
// It raises each site's alignment to what its accesses claim.
func (o *stackPlanner) checkFrame(w *web) refusal {
	f := o.f
	for n := range w.events {
		if e := &w.events[n]; e.kind.isAccess() {
			align := f.Info(e.User).Align.Bytes()
			if f.Op(e.User).IsCall() {
				align = f.ArgAttr(e.User, e.Operand-1, ir.AttrAlign).Int
			}
			for site := range w.aliases[e.alias].sites.all() {
				w.aliases[site].site.align = max(w.aliases[site].site.align, align)
			}
		}
	}
	var bytes int64
	for _, s := range w.sites() {
		if s.size > o.budget.object || s.align > uint64(o.budget.object) {
			return refusal{why: tooLarge}
		}
		bytes += stackSize(s)
	}
	// If this pass left a small tagged object, Julia's own would take the same stack for it, and drop the tag.
	exempt := len(w.aliases) == 1 && w.aliases[0].site.tagged && bytes <= maxExemptSlot
	if r := o.checkGrowth(bytes); r.why != noObstacle && !exempt {
		return r
	}
	for n := range w.events {
		if e := &w.events[n]; f.Info(e.User).Flags&ir.MustTail != 0 || (e.kind == evAddress || e.kind == evElements) && o.survey().hasMustTail {
			return refuse(mustTail, e)
		}
	}
	return refusal{}
}

// checkIterations makes sure that one slot is enough for each site. It is not where the previous
// iteration's object is live when the next is allocated:
//
//	loop:
//	  %previous = phi ptr [ null, %entry ], [ %next, %loop ]
//	  %next = call ptr @malloc(i64 8)
//	  call void @compare(ptr %previous, ptr %next)
//
// It also reports whether an object may be live at a call that returns twice.
func (o *stackPlanner) checkIterations(w *web) (resumed bool, r refusal) {
	o.sortEvents(w)
	if !o.findLiveBlocks(w) {
		return false, refusal{why: tooComplex}
	}
	live := o.liveAtResume()
	o.findOthers(w, live)
	// Liveness does not follow a raw address, so it may be in use anywhere.
	raw := w.has(evAddress) || w.has(evElements)
	for n := range w.events {
		e := &w.events[n]
		if e.kind != evDefine || w.aliases[e.alias].site == nil || len(w.aliases) == 1 || !o.mayRepeat(o.f.BlockOf(e.User)) {
			continue
		}
		for other := range e.others.all() {
			return false, refusal{livesAcrossIterations, w.aliases[other].inst}
		}
		if raw {
			return false, refusal{why: addressTaken}
		}
	}
	return o.survey().callsSetjmp && (live != 0 || raw), refusal{}
}
