package extract

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// planAllocas decides which allocas move with the region, and what becomes of the lifetime markers of the others.
func (p *planner) planAllocas() {
	f := p.f
	for _, alloca := range p.allocas {
		if p.Refusal == nil && !p.isLocalToRegion(p.useOf(alloca), true) {
			p.refuse(CauseAlloca, alloca, "the address of the alloca %v may outlive the region", alloca.Value())
		}
	}
	for _, v := range p.Inputs {
		if v.Inst() != 0 {
			base, _, _ := analysis.StripOffsets(f, v)
			p.tryToMove(base.Inst())
		}
	}
	for _, marker := range p.markers {
		p.tryToMove(markedObject(f, marker).Inst())
	}
	if len(p.Moved) > 0 {
		p.Inputs = slices.DeleteFunc(p.Inputs, func(v ir.Value) bool { return p.insts[v.Inst()].moved == p.stamp })
	}
	p.planMarkers()
}

func (p *planner) tryToMove(alloca ir.Inst) {
	f := p.f
	if f.Op(alloca) != ir.OpAlloca || p.insts[alloca].examined == p.stamp || p.inside(f.BlockOf(alloca)) {
		return
	}
	p.insts[alloca].examined = p.stamp
	if f.BlockOf(alloca) != f.Entry() || !f.Operand(alloca, 0).IsConst() || f.Info(alloca).Flags&ir.InAlloca != 0 {
		return
	}
	first := len(p.Moved)
	if p.collectIfUnusedOutside(alloca, 0) {
		if use := p.useOf(alloca); p.isLocalToRegion(use, false) {
			for _, i := range p.Moved[first:] {
				p.insts[i].moved = p.stamp
			}
			if use.markedOutside {
				p.unmarked = append(p.unmarked, alloca)
			}
			return
		}
	}
	p.Moved = p.Moved[:first]
}

const maxCastDepth = 4

// collectIfUnusedOutside reports whether a pointer is used outside the region only by lifetime markers and by
// casts of which the same holds, and adds those to Moved. It stops at the first other use, so an
// alloca that every region shares costs each of them little.
func (p *planner) collectIfUnusedOutside(pointer ir.Inst, depth int) bool {
	f := p.f
	p.Moved = append(p.Moved, pointer)
	for use := range f.Uses(pointer.Value()) {
		switch op := f.Op(use.User); {
		case p.moves(use.User) && p.inside(f.UseBlock(use)):
		case op == ir.OpBitCast || op == ir.OpAddrSpaceCast || op == ir.OpGetElementPtr:
			if depth == maxCastDepth || slices.ContainsFunc(f.Operands(use.User)[1:], ir.Value.IsLocal) || !p.collectIfUnusedOutside(use.User, depth+1) {
				return false
			}
		default:
			if marked, _ := f.LifetimeMarker(use.User); marked == 0 {
				return false
			}
			if p.budget--; p.budget < 0 {
				return false
			}
		}
	}
	return true
}

// An event is a use of an alloca inside the region.
type event struct {
	block    ir.Block
	position int32
	kind     eventKind
}

type eventKind uint8

const (
	reads eventKind = 1 << iota
	overwrites
	starts
	ends
)

// An allocaUse sums up what happens to an alloca.
type allocaUse struct {
	events                              []event // by block, and in order within one
	usedOutside, markedOutside, escapes bool
	started, markedInPart               bool
}

func (p *planner) useOf(alloca ir.Inst) (u allocaUse) {
	f := p.f
	size, sized := f.AllocaSize(alloca)
	flow := p.walker.Walk(f, alloca.Value())
	for _, pointer := range flow.Pointers {
		u.usedOutside = u.usedOutside || p.carriesOut(pointer.Value)
	}
	for n := range flow.Uses {
		use := &flow.Uses[n]
		e := event{block: f.BlockOf(use.User), position: p.insts[use.User].position}
		switch {
		case use.Kind == analysis.UseLifetimeStart:
			e.kind, u.started = starts, true
		case use.Kind == analysis.UseLifetimeEnd:
			e.kind = ends
		case sized && use.Overwrites(int64(size)):
			e.kind = overwrites
		case use.Access&ir.Reads != 0:
			e.kind = reads
		}
		marks := e.kind&(starts|ends) != 0
		if marks && (!use.Pointer.KnownOffset || use.Pointer.Offset != 0 || use.Size >= 0 && uint64(use.Size) < size) {
			u.markedInPart = true
		}
		u.escapes = u.escapes || use.Kind == analysis.UseEscape
		switch {
		case p.inside(e.block) && f.Op(use.User) != ir.OpRet:
			u.events = append(u.events, e)
		case marks:
			u.markedOutside = true
		default:
			u.usedOutside = true
		}
	}
	sortEvents(u.events)
	return u
}

// carriesOut reports whether a pointer of the region is an output, or is a phi outside. All its accesses
// may still be inside, if it comes back through a phi of the header:
//
//	header:
//	  %old = phi ptr [ %new, %outside ], ...
//	  load i64, ptr %old    ; would read the frame of the previous call
//	  %new = getelementptr i8, ptr %alloca, i64 8
func (p *planner) carriesOut(pointer ir.Value) bool {
	if !p.definedInside(pointer) {
		return p.f.Op(pointer.Inst()) == ir.OpPhi
	}
	for use := range p.f.Uses(pointer) {
		if b := p.f.UseBlock(use); !p.inside(b) && p.reachable(b) {
			return true
		}
	}
	return false
}

func sortEvents(events []event) {
	slices.SortFunc(events, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.position, b.position), cmp.Compare(a.kind, b.kind))
	})
}

// eventsIn returns the events of one block.
func eventsIn(events []event, b ir.Block) []event {
	byBlock := func(e event, b ir.Block) int { return cmp.Compare(e.block, b) }
	start, _ := slices.BinarySearchFunc(events, b, byBlock)
	end, _ := slices.BinarySearchFunc(events, b+1, byBlock)
	return events[start:end]
}

// isLocalToRegion reports whether an alloca could be allocated on each entry to the region and freed on each
// exit: no content and no address is carried across either. allocatedInside says that the alloca itself is in the region.
func (p *planner) isLocalToRegion(u allocaUse, allocatedInside bool) bool {
	facts := p.facts()
	switch {
	case u.usedOutside || allocatedInside && u.markedOutside || facts.ambiguousMarkers && (u.started || u.markedOutside):
		return false
	case u.escapes && facts.returnsTwice:
		return false // a longjmp may leave the region at any call
	case len(p.Exits) == 0 && !facts.returnsTwice:
		return true
	case u.escapes:
		return u.started && !u.markedOutside && !u.markedInPart && !p.aliveAtExit(u.events, 0)
	}
	return allocatedInside || !p.onCycle(p.header) || !p.readsOldContent(u)
}

// aliveAtExit reports whether an object may be alive at an exit, by a start inside the region or
// from the top of the block from, unless that is 0.
func (p *planner) aliveAtExit(events []event, from ir.Block) bool {
	var work []ir.Block // at whose end it may be alive
	enter := func(b ir.Block) {
		if p.visit(b) && !slices.ContainsFunc(eventsIn(events, b), func(e event) bool { return e.kind&(starts|ends) != 0 }) {
			work = append(work, b)
		}
	}
	p.walks++
	var later ir.Block
	for _, e := range slices.Backward(events) {
		if e.kind&(starts|ends) != 0 && e.block != later {
			if later = e.block; e.kind == starts {
				work = append(work, e.block)
			}
		}
	}
	if from != 0 {
		enter(from)
	}
	for len(work) > 0 {
		b := grow.Pop(&work)
		if p.blocks[b].leaves || p.budget < 0 {
			return true
		}
		for next := range p.f.Successors(b) {
			p.budget--
			enter(next)
		}
	}
	return false
}

// readsOldContent reports whether the region may read what an alloca held when the region was entered.
func (p *planner) readsOldContent(u allocaUse) bool {
	kills := overwrites | starts | ends
	if u.markedInPart {
		kills = overwrites
	}
	var work []ir.Block // at whose top the content matters
	var earlier ir.Block
	for _, e := range u.events {
		if e.kind&(kills|reads) != 0 && e.block != earlier {
			if earlier = e.block; e.kind == reads {
				work = append(work, e.block)
			}
		}
	}
	p.walks++
	for len(work) > 0 {
		b := grow.Pop(&work)
		if b == p.header || p.budget < 0 {
			return true
		}
		for pred := range p.f.Predecessors(b) {
			p.budget--
			if p.inside(pred) && p.visit(pred) &&
				!slices.ContainsFunc(eventsIn(u.events, pred), func(e event) bool { return e.kind&(kills|reads) != 0 }) {
				work = append(work, pred)
			}
		}
	}
	return false
}

// planMarkers deals with the region's lifetime markers of allocas that stay in the caller. If every path
// through the region has a lifetime.end, one follows the call. Otherwise all markers of the alloca are
// removed: a lifetime.start before the call would make its content undefined on the paths that had none.
func (p *planner) planMarkers() {
	f := p.f
	type marked struct {
		object, marker ir.Inst
	}
	var list []marked
	for _, marker := range p.markers {
		object := markedObject(f, marker).Inst()
		if object != 0 && p.insts[object].moved != p.stamp && (f.Op(object) != ir.OpAlloca || !p.moves(object)) {
			list = append(list, marked{object, marker})
		}
	}
	slices.SortStableFunc(list, func(a, b marked) int { return cmp.Compare(a.object, b.object) })
	var events []event
	onlyEnds := true
	for n, m := range list {
		pointer, start := f.LifetimeMarker(m.marker)
		onlyEnds = onlyEnds && !start && pointer == m.object.Value() && f.Op(m.object) == ir.OpAlloca
		events = append(events, event{f.BlockOf(m.marker), p.insts[m.marker].position, ends})
		if n+1 < len(list) && list[n+1].object == m.object {
			continue
		}
		if sortEvents(events); onlyEnds && !p.aliveAtExit(events, p.header) {
			p.ended = append(p.ended, m.marker)
		} else {
			p.unmarked = append(p.unmarked, m.object)
		}
		events, onlyEnds = events[:0], true
	}
}

// dropMarkers erases all lifetime markers of an object.
func (x *Extractor) dropMarkers(object ir.Inst) {
	f, facts := x.f, x.facts()
	if facts.ambiguousMarkers {
		for _, marker := range facts.markers {
			f.Erase(marker)
		}
		facts.ambiguousMarkers, facts.markers = false, nil
	}
	var markers []ir.Inst
	for _, use := range x.walker.Walk(f, object.Value()).Uses {
		if use.Kind == analysis.UseLifetimeStart || use.Kind == analysis.UseLifetimeEnd {
			markers = append(markers, use.User)
		}
	}
	for _, marker := range markers {
		f.Erase(marker)
	}
}
