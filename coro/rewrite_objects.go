package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// prepareObjects takes from the objects that go into the frame what is only true of memory of their own.
func (p *rewriter) prepareObjects(f *ir.Function) {
	for n := range p.fields {
		field := &p.fields[n]
		if field.object == nil {
			continue
		}
		for _, use := range field.object.uses {
			if k := f.CalledIntrinsic(use.User); k.IsLifetimeMarker() || k == ir.IntrInvariantStart || k == ir.IntrInvariantEnd {
				f.Erase(use.User)
			}
			if f.Op(use.User) == ir.OpNone {
				continue
			}
			if field.shared {
				dropAliasTags(f, use.User)
			}
			if field.Align < field.object.align && field.realignTo == 0 {
				lowerAlignment(f, use.Use, field.Align)
			}
		}
	}
}

// lowerAlignment makes a load, a store or a memory intrinsic assume no more than an alignment of its pointer.
func lowerAlignment(f *ir.Function, use ir.Use, align uint64) {
	m, info := f.Module, f.Info(use.User)
	if info.Op == ir.OpLoad || info.Op == ir.OpStore {
		info.Align = ir.AlignOf(min(align, f.AlignOf(use.User)))
	} else if arg := use.Operand - 1; info.Op == ir.OpCall && f.ArgAttr(use.User, arg, ir.AttrAlign).Int > align {
		info.Attrs = m.WithParamAttrs(info.Attrs, arg, m.AddAttrs(m.ParamAttrs(info.Attrs, arg), ir.Attr{Kind: ir.AttrAlign, Int: align}))
	}
}

// objectAddress emits the address of an object in the frame, with the type of the original's.
func objectAddress(b *ir.Builder, frame ir.Value, field *field) ir.Value {
	address := b.Cast(ir.OpAddrSpaceCast, fieldAddress(b, frame, field), b.F.TypeOf(field.value))
	if address != frame {
		b.F.SetName(address, suffixed(b.F, field.value, ".addr"))
	}
	return address
}

// moveObjectsIn makes the ramp use the frame's copy of each object from the builder's point on.
// What was written before is copied, and pointers that were made before are moved along: it
// returns what each of those has become.
func (p *rewriter) moveObjectsIn(b *ir.Builder, frame ir.Value) map[ir.Value]ir.Value {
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
		m.address = objectAddress(b, frame, m.field)
		p.moveHeldPointers(b, m.field.object, m.address)
	}
	for _, m := range moves {
		if o := m.field.object; p.isWrittenBeforeBegin(o) {
			copyObject(b, m.address, o, min(o.align, m.field.Align))
		}
	}
	moved := map[ir.Value]ir.Value{}
	for _, m := range moves {
		for n, uses := range m.later {
			pointer := m.field.object.pointers[n]
			if spilled := n > 0 && p.fieldOf[pointer.Value] != nil && p.timeline.isBeforeBegin(pointer.Value.Inst()); spilled || len(uses) > 0 {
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

func (p *rewriter) isWrittenBeforeBegin(o *object) bool {
	if o.reason == becausePromise {
		return slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool {
			return use.Access&ir.Writes != 0 && use.User != p.id && p.timeline.isBeforeBegin(use.User)
		})
	}
	return covers(o.live, p.timeline.frameStart)
}

// usesAfterBegin returns, for the object's address and each pointer into it that is made before coro.begin, the uses that may follow that.
func (p *rewriter) usesAfterBegin(o *object) [][]ir.Use {
	f := p.f
	later := make([][]ir.Use, len(o.pointers))
	for n, pointer := range o.pointers {
		def := pointer.Value.Inst()
		if n > 0 && !p.timeline.dom.InstDominates(def, p.begin) {
			continue
		}
		for use := range f.AllUses(pointer.Value) {
			at := reader(f, use)
			if int(at) < len(p.timeline.points) && p.timeline.points[at]+1 >= p.timeline.frameStart && at != p.begin {
				later[n] = append(later[n], use)
			}
		}
	}
	return later
}

// redirect makes uses of a pointer use the moved one, or a phi of both where coro.begin may have been bypassed.
func (p *rewriter) redirect(old, moved ir.Value, uses []ir.Use) {
	f := p.f
	uses = slices.DeleteFunc(uses, func(use ir.Use) bool {
		if f.Operand(use.User, use.Operand) != old {
			return true // redirected for another object
		}
		certain := p.timeline.hasFrame(f.UseBlock(use))
		if certain {
			f.SetOperand(use.User, use.Operand, moved)
		}
		return certain
	})
	if len(uses) == 0 || !p.timeline.isBeforeBegin(old.Inst()) {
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
	if pointer.KnownOffset && !pointer.Mixed && o.layoutIsCertain {
		return b.Cast(ir.OpAddrSpaceCast, b.Offset(address, pointer.Offset), t)
	}
	integer := m.Layout().IndexType(t)
	start := b.Cast(ir.OpPtrToInt, b.Cast(ir.OpAddrSpaceCast, o.root, t), integer)
	offset := b.Binary(ir.OpSub, b.Cast(ir.OpPtrToInt, old, integer), start)
	moved := b.Emit(ir.Info{Op: ir.OpGetElementPtr, Type: t, Elem: ir.I8}, b.Cast(ir.OpAddrSpaceCast, address, t), offset).Value()
	if !pointer.Mixed {
		return moved
	}
	return b.Select(b.Compare(ir.ULT, offset, sizeOf(b, o, integer)), moved, old)
}

// sizeOf emits the size of an object, which only the compiler of the result knows if its layout is not certain.
func sizeOf(b *ir.Builder, o *object, integer ir.Type) ir.Value {
	m := b.F.Module
	if m.Layout().IsCertain(o.typ) {
		return m.Int(integer, int64(o.size))
	}
	return b.Cast(ir.OpPtrToInt, b.Emit(ir.Info{Op: ir.OpGetElementPtr, Type: ir.Ptr, Elem: o.typ}, m.Zero(ir.Ptr), m.Int(ir.I32, 1)).Value(), integer)
}

func copyObject(b *ir.Builder, to ir.Value, o *object, align uint64) {
	const sizeOperand = 3
	if copied := b.MemCpy(to, o.root, o.size, align); !b.F.Module.Layout().IsCertain(o.typ) {
		b.F.SetOperand(copied, sizeOperand, sizeOf(b.F.BuildBefore(copied), o, b.F.TypeOf(b.F.Operand(copied, sizeOperand))))
	}
}

// moveHeldPointers corrects the variables that were given a pointer into the object before coro.begin.
func (p *rewriter) moveHeldPointers(b *ir.Builder, o *object, address ir.Value) {
	f := p.f
	for _, use := range o.uses {
		if use.Kind != analysis.UseHeld || !p.timeline.isBeforeBegin(use.User) {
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
			return !isMarker(use) &&
				!slices.ContainsFunc(starts, func(start ir.Inst) bool { return dom.InstDominates(start, use.User) })
		}
		walker.StopAtMerges = walker.Steps > walkBudget(f)
		if len(starts) == 0 || walker.StopAtMerges || len(starts) > mostStarts || slices.ContainsFunc(walker.Walk(f, alloca).Uses, outside) {

			for _, i := range markers[alloca] {
				f.Erase(i)
			}
		}
	}
}
