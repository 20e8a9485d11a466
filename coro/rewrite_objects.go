package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// prepareObjects takes from the objects that go into the frame what is only true of memory of their own.
func (p *plan) prepareObjects(f *ir.Function, shared map[*object]bool) {
	for _, field := range p.fields {
		o := field.object
		if o == nil {
			continue
		}
		needsFence, isShared := shared[o]
		if needsFence {
			p.fenceBirths(f, o)
		}
		for _, use := range o.uses {
			switch name, info := f.Intrinsic(use.User), f.Info(use.User); {
			case name == "lifetime.start" || name == "lifetime.end" || name == "invariant.start" || name == "invariant.end":
				f.Erase(use.User)
			case isShared:
				info.Attachments = p.m.Detach(info.Attachments, ir.AttachTBAA, ir.AttachTBAAStruct, ir.AttachAliasScope,
					ir.AttachNoAlias, ir.AttachInvariantLoad, ir.AttachInvariantGroup)
			}
		}
	}
}

// fenceBirths keeps an optimiser from moving one object's accesses past those of the next in the
// same bytes. Callees that are inlined later bring type-based alias tags which cannot be taken off
// here. A fence for one thread is no instruction on any target.
func (p *plan) fenceBirths(f *ir.Function, o *object) {
	scope, ok := p.m.SyncScope("singlethread")
	for _, birth := range o.births {
		if ok && p.timeline.points[birth] > p.timeline.born && f.Op(birth) != ir.OpNone {
			f.BuildBefore(p.earliestFence(f, o, birth)).Emit(ir.Info{Op: ir.OpFence, Ordering: ir.AcqRel, Scope: scope})
		}
	}
}

// earliestFence moves a fence up its block for as long as no other object has the bytes. It then
// does not part an inlined ramp's stores from the transfer that loads them.
func (p *plan) earliestFence(f *ir.Function, o *object, at ir.Inst) ir.Inst {
	const mostFields, mostSteps = 64, 32
	if len(p.fields) > mostFields {
		return at
	}
	own, points := p.fieldOf[o.root], p.timeline.points
	for i, steps := f.Prev(at), 0; i != 0 && steps < mostSteps; i = f.Prev(i) {
		op := f.Op(i)
		if op.IsDebug() {
			continue
		}
		if op == ir.OpPhi || op.IsPad() || int(i) >= len(points) || points[i] <= p.timeline.born || slices.ContainsFunc(p.fields, func(other field) bool {
			return other.object != nil && other.Offset < own.Offset+own.Size && own.Offset < other.Offset+other.Size && covers(other.Live, points[i])
		}) {
			break
		}
		at, steps = i, steps+1
	}
	return at
}

// objectAddress emits the address of an object in the frame, with the type of the original's.
func (p *plan) objectAddress(b *ir.Builder, frame ir.Value, field *field) ir.Value {
	address := b.Cast(ir.OpAddrSpaceCast, fieldAddress(b, frame, field), b.F.TypeOf(field.value))
	if address != frame {
		b.F.SetName(address, suffixed(p.f, field.value, ".addr"))
	}
	return address
}

// moveObjectsIn makes the ramp use the frame's copy of each object from the builder's point on.
// What was written before is copied, and pointers that were made before are moved along: it
// returns what each of those has become.
func (p *plan) moveObjectsIn(b *ir.Builder, frame ir.Value) map[ir.Value]ir.Value {
	type move struct {
		field   *field
		address ir.Value
		later   [][]ir.Use // beside the object's pointers
	}
	var moves []move
	// Uses are collected first, as those that the moves themselves add must stay as they are.
	for n := range p.fields {
		if field := &p.fields[n]; field.object != nil {
			moves = append(moves, move{field: field, later: p.usesAfterBegin(field.object)})
		}
	}
	for n := range moves {
		m := &moves[n]
		m.address = p.objectAddress(b, frame, m.field)
		p.moveHeldPointers(b, m.field.object, m.address)
	}
	for _, m := range moves {
		if o := m.field.object; p.isWrittenBeforeBegin(o) {
			b.MemCpy(m.address, o.root, o.size, min(o.align, m.field.Align))
		}
	}
	moved := map[ir.Value]ir.Value{}
	for _, m := range moves {
		for n, uses := range m.later {
			pointer := m.field.object.pointers[n]
			if spilled := n > 0 && p.fieldOf[pointer.Value] != nil && p.isBeforeBegin(pointer.Value.Inst()); spilled || len(uses) > 0 {
				// A pointer that may be into several objects has been moved for those before.
				old := cmp.Or(moved[pointer.Value], pointer.Value)
				moved[pointer.Value] = movePointer(b, m.field.object, pointer, old, m.address)
			}
		}
	}
	for _, m := range moves {
		for n, uses := range m.later {
			pointer := m.field.object.pointers[n].Value
			p.redirect(pointer, moved[pointer], uses)
		}
	}
	return moved
}

func (p *plan) isBeforeBegin(i ir.Inst) bool { return i == 0 || p.timeline.points[i] < p.timeline.born }

func (p *plan) isWrittenBeforeBegin(o *object) bool {
	if o.need == needsPromise {
		return slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool {
			return use.Access&ir.Writes != 0 && use.User != p.id && p.isBeforeBegin(use.User)
		})
	}
	return covers(o.live, p.timeline.born)
}

// usesAfterBegin returns, for the object's address and each pointer into it that is made before coro.begin, the uses that may follow that.
func (p *plan) usesAfterBegin(o *object) [][]ir.Use {
	f := p.f
	later := make([][]ir.Use, len(o.pointers))
	for n, pointer := range o.pointers {
		def := pointer.Value.Inst()
		if n > 0 && !p.timeline.dom.InstDominates(def, p.begin) {
			continue
		}
		for use := range f.AllUses(pointer.Value) {
			at := reader(f, use)
			if int(at) < len(p.timeline.points) && p.timeline.points[at]+1 >= p.timeline.born && at != p.begin {
				later[n] = append(later[n], use)
			}
		}
	}
	return later
}

// redirect makes uses of a pointer use the moved one, or a phi of both where coro.begin may have been bypassed.
func (p *plan) redirect(old, moved ir.Value, uses []ir.Use) {
	f := p.f
	uses = slices.DeleteFunc(uses, func(use ir.Use) bool {
		if f.Operand(use.User, use.Operand) != old {
			return true // redirected for another object
		}
		certain := p.hasFrame(f.UseBlock(use))
		if certain {
			f.SetOperand(use.User, use.Operand, moved)
		}
		return certain
	})
	if len(uses) == 0 || !p.isBeforeBegin(old.Inst()) {
		return
	}
	before := transform.Definition{Value: old, Block: f.Entry()}
	if old.Inst() != 0 {
		before = transform.DefinedBy(old.Inst())
	}
	defs := []transform.Definition{before, {Value: moved, After: p.begin}}
	transform.NewSSAUpdater(p.timeline.dom).Rewrite(f.TypeOf(old), f.NameOf(old), defs, uses)
}

// movePointer returns what a pointer into an object's first place becomes in its new one.
func movePointer(b *ir.Builder, o *object, pointer analysis.DerivedPointer, old, address ir.Value) ir.Value {
	f, m := b.F, b.F.Module
	t := f.TypeOf(old)
	if pointer.KnownOffset && !pointer.Mixed {
		return b.Cast(ir.OpAddrSpaceCast, b.Offset(address, pointer.Offset), t)
	}
	integer := m.Layout().IndexType(t)
	start := b.Cast(ir.OpPtrToInt, b.Cast(ir.OpAddrSpaceCast, o.root, t), integer)
	offset := b.Binary(ir.OpSub, b.Cast(ir.OpPtrToInt, old, integer), start)
	moved := b.Emit(ir.Info{Op: ir.OpGetElementPtr, Type: t, Elem: ir.I8}, b.Cast(ir.OpAddrSpaceCast, address, t), offset).Value()
	if !pointer.Mixed {
		return moved
	}
	return b.Select(b.Compare(ir.ULT, offset, m.Int(integer, int64(o.size))), moved, old)
}

// moveHeldPointers mends the variables that were given a pointer into the object before coro.begin.
func (p *plan) moveHeldPointers(b *ir.Builder, o *object, address ir.Value) {
	f := p.f
	for _, use := range o.uses {
		if use.Kind != analysis.UseHeld || !p.isBeforeBegin(use.User) {
			continue
		}
		slot, offset, known := analysis.StripOffsets(f, f.Operand(use.User, 1))
		if place := f.Operand(use.User, 1); p.timeline.dom.InstDominates(place.Inst(), p.begin) {
			slot, offset = place, 0
		} else if !known || !p.timeline.dom.InstDominates(slot.Inst(), p.begin) {
			continue
		}
		slot = b.Offset(slot, offset)
		t, align := f.TypeOf(use.Pointer.Value), f.AlignOf(use.User)
		held := b.Emit(ir.Info{Op: ir.OpFreeze, Type: t}, b.Load(t, slot, align)).Value()
		pointer := use.Pointer
		pointer.Mixed = true // the store may not have run, or not last
		b.Store(movePointer(b, o, pointer, held, address), slot, align)
	}
}

// dropUnpairedMarkers erases the lifetime markers of each alloca whose lifetime starts in another
// part of the coroutine. Code generation would take its uses here to be outside any lifetime.
func dropUnpairedMarkers(f *ir.Function) {
	markers := map[ir.Value][]ir.Inst{}
	var allocas []ir.Value
	for i := range f.AllInsts() {
		if alloca, _ := f.LifetimeMarker(i); alloca != 0 {
			if markers[alloca] = append(markers[alloca], i); len(markers[alloca]) == 1 {
				allocas = append(allocas, alloca)
			}
		}
	}
	if len(allocas) == 0 {
		return
	}
	dom, walker := analysis.NewDomTree(analysis.NewCFG(f)), analysis.PointerWalker{ThroughSlots: true}
	for _, alloca := range allocas {
		starts := slices.DeleteFunc(slices.Clone(markers[alloca]), func(i ir.Inst) bool {
			_, starts := f.LifetimeMarker(i)
			return !starts
		})
		const mostStarts = 8
		outside := func(use analysis.PointerUse) bool {
			return use.Kind != analysis.UseLifetimeStart && use.Kind != analysis.UseLifetimeEnd &&
				!slices.ContainsFunc(starts, func(start ir.Inst) bool { return dom.InstDominates(start, use.User) })
		}
		if len(starts) == 0 || len(starts) > mostStarts || slices.ContainsFunc(walker.Walk(f, alloca).Uses, outside) {
			for _, i := range markers[alloca] {
				f.Erase(i)
			}
		}
	}
}

// sharedObjects returns the objects that have a byte in common with another object, and
// whether code elsewhere accesses both.
func (p *plan) sharedObjects() map[*object]bool {
	var placed []*field
	for n := range p.fields {
		if f := &p.fields[n]; f.object != nil && f.Size > 0 {
			placed = append(placed, f)
		}
	}
	slices.SortStableFunc(placed, func(a, b *field) int { return cmp.Compare(a.Offset, b.Offset) })
	shared := map[*object]bool{}
	for _, opaque := range []bool{false, true} {
		var furthest *field
		for _, f := range placed {
			if opaque && !f.object.opaque {
				continue
			}
			if furthest != nil && f.Offset < furthest.Offset+furthest.Size {
				shared[f.object], shared[furthest.object] = opaque, opaque
			}
			if furthest == nil || f.Offset+f.Size > furthest.Offset+furthest.Size {
				furthest = f
			}
		}
	}
	return shared
}
