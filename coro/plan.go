package coro

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro/internal/layout"
)

type planOptions struct {
	share bool // fields that are never live together may overlap
	elide bool // a callee's frame may be placed in its caller's
	// leaves keeps a coroutine whole while an optimiser could still inline another's ramp into it.
	leaves bool
}

// A plan is everything that is decided about one coroutine. Making it changes nothing in the module.
type plan struct {
	*shape
	options  planOptions
	resumed  *resumedFunction
	timeline *timeline
	objects  []*object
	onStack  map[ir.Value]bool // pointers into objects that are not in the frame
	scratch  rangeScratch

	fields     []field
	fieldOf    map[ir.Value]*field
	index      *field // nil if the switch ABI can do without
	recomputed map[ir.Value]bool
	// elements are addresses that are always computed again, from indexes that never are.
	elements, indexes map[ir.Value]bool
	size, align       uint64

	peers   peers
	elided  []elidedCall
	noAlloc *ir.Function // a ramp that is handed its frame, if a caller could use one
	// capturedArgs are the pointer arguments that may outlive the ramp.
	capturedArgs map[int]bool
}

// A field is a value's or an object's bytes in the frame.
type field struct {
	layout.Item
	kind    FieldKind
	value   ir.Value
	object  *object
	readers []ir.Inst // of a spill
	// realignTo is the object's alignment, if that is more than the frame is sure to have.
	realignTo uint64
}

func makePlan(f *ir.Function, declared declarations, options planOptions, all peers) (*plan, error) {
	s, err := findShape(f, declared)
	if err != nil {
		return nil, err
	}
	p := &plan{shape: s, options: options, peers: all, elements: map[ir.Value]bool{}, indexes: map[ir.Value]bool{}}
	if s.begin == 0 {
		return p, nil
	}
	slices.Sort(s.calls[coroAwaitHandle])
	if options.elide {
		p.reserveCalleeFrames()
	}
	if err := s.normalize(); err != nil {
		return nil, err
	}
	p.resumed = s.buildResumed()
	if err := s.checkCrossings(p.resumed); err != nil {
		return nil, err
	}
	p.timeline = s.newTimeline()
	if err := p.findObjects(); err != nil {
		return nil, err
	}
	p.layOut()
	p.findCapturedArgs()
	return p, nil
}

// promisedAlign returns the alignment that the frame's storage is sure to have.
func (p *plan) promisedAlign() uint64 {
	switch {
	case p.abi == Async:
		return p.async.align
	case len(p.calls[coroAlign]) > 0:
		return ir.MaxAlign
	case p.abi == Switch:
		return max(pointerSize(p.m), cmp.Or(ir.AlignOf(constantArg(p.f, p.id, idAlign)).Bytes(), p.allocatorAlign()))
	}
	return p.allocatorAlign()
}

// allocatorAlign is what malloc and its like give.
func (s *shape) allocatorAlign() uint64 { return 2 * pointerSize(s.m) }

// fixedFields returns the fields that do not depend on what is spilled.
func (p *plan) fixedFields() []field {
	var fields []field
	if p.abi == Switch {
		fields = p.switchHeader()
	}
	promised := p.promisedAlign()
	p.onStack = map[ir.Value]bool{}
	for _, o := range p.objects {
		added := field{Item: layout.Item{Size: o.size, Align: o.align, Live: o.live}, kind: AllocaField, value: o.root, object: o}
		switch {
		case o.need == needsNothing:
			for _, pointer := range o.pointers {
				p.onStack[pointer.Value] = true
			}
			continue
		case o.need == needsPromise:
			added.kind, added.Live, added.Fixed, added.Offset = PromiseField, nil, true, promiseOffset(p.m, o.align)
		case o.align > promised:
			added.Size, added.Align, added.realignTo = o.size+o.align-promised, promised, o.align
		}
		if o.writtenSuspended {
			added.Live = nil
		}
		if o.root.Inst() == 0 {
			added.kind = ByValField
		}
		fields = append(fields, added)
	}
	return fields
}

// layOut packs each choice of spills, and keeps the smallest frame. Of equal ones it keeps the first, which recomputes least.
func (p *plan) layOut() {
	fixed := p.fixedFields()
	granule, spillAlign := uint64(1), min(p.promisedAlign(), p.allocatorAlign())
	switch p.abi {
	case Switch:
		granule = pointerSize(p.m)
	case Retcon, RetconOnce:
		spillAlign = min(spillAlign, constantArg(p.f, p.id, retconAlign))
	}
	share := p.options.share && !p.returnsTwice()
	for n, choice := range p.spillChoices() {
		fields := append(make([]field, 0, len(fixed)+len(choice.spills)), fixed...)
		for _, s := range choice.spills {
			fields = append(fields, p.spillField(s, spillAlign))
		}
		items := make([]layout.Item, len(fields))
		for i := range fields {
			if items[i] = fields[i].Item; !share {
				items[i].Live = nil
			}
		}
		if size := layout.Pack(items, p.checkpoints(fields), granule); n == 0 || size < p.size {
			for i := range fields {
				fields[i].Offset = items[i].Offset
			}
			p.size, p.fields, p.recomputed = size, fields, choice.recomputed
		}
	}
	p.avoidFences(granule)
	p.align, p.fieldOf = 1, make(map[ir.Value]*field, len(p.fields))
	for i := range p.fields {
		f := &p.fields[i]
		p.align, p.fieldOf[f.value] = max(p.align, f.Align), f
		if f.kind == IndexField {
			p.index = f
		}
	}
	delete(p.fieldOf, 0)
}

// avoidFences gives objects that code elsewhere accesses bytes of their own, where the frame has
// room: all of them, or else the empty awaiters. Sharing between two of them costs a fence, which
// keeps the optimiser from holding the frame's values in registers.
func (p *plan) avoidFences(granule uint64) {
	if !slices.Contains(slices.Collect(maps.Values(p.sharedObjects())), true) {
		return
	}
	for _, largest := range []uint64{maxObjectSize, 1} {
		items, pinned := make([]layout.Item, len(p.fields)), uint64(0)
		for i, f := range p.fields {
			if items[i] = f.Item; f.object != nil && f.object.opaque && f.Size <= largest {
				items[i].Live, pinned = nil, pinned+f.Size
			}
		}
		if pinned > 0 && pinned <= p.size && layout.Pack(items, p.checkpoints(p.fields), granule) == p.size {
			for i := range items {
				p.fields[i].Offset = items[i].Offset
			}
			return
		}
	}
}

// checkpoints returns the points at which fields that are live must not overlap. Elsewhere, two
// ranges that meet only say that paths join, on each of which one of them is live.
func (p *plan) checkpoints(fields []field) []uint32 {
	t := p.timeline
	points := []uint32{t.born}
	for _, entry := range t.entries {
		points = append(points, entry.point)
	}
	for _, f := range fields {
		if f.object != nil {
			points = append(points, f.object.writes...)
		} else if def := f.value.Inst(); def != 0 {
			points = append(points, t.points[def]+1)
		}
	}
	return points
}

func (p *plan) spillField(s spill, maxAlign uint64) field {
	t, kind := p.f.TypeOf(s.value), SpillField
	if s.value.Kind() == ir.ValueArg {
		kind = ArgumentField
	}
	live := p.timeline.valueRange(s.value, p.begin, s.readers, &p.scratch)
	if def := s.value.Inst(); def != 0 && p.timeline.blocks[p.f.BlockOf(def)].afterReturn {
		live = nil // its store may run while the coroutine is suspended
	}
	item := layout.Item{Size: p.m.Layout().StoreSize(t), Align: min(p.m.Layout().Align(t), maxAlign), Live: live}
	return field{Item: item, kind: kind, value: s.value, readers: s.readers}
}

// returnsTwice reports whether the coroutine calls setjmp or the like, whose hidden edges no live range knows of.
func (p *plan) returnsTwice() bool {
	for i := range p.f.AllInsts() {
		if analysis.ReturnsTwice(p.f, i) {
			return true
		}
	}
	return false
}
