package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro/internal/layout"
)

// A field is a value's or an object's bytes in the frame.
type field struct {
	layout.Item
	history
	kind    FieldKind
	value   ir.Value
	object  *object
	readers []ir.Inst // of a spill
	// realignTo is the object's alignment, if that is more than the frame is sure to have.
	realignTo uint64
	// anyAlign says that every access can be told of a lower alignment.
	anyAlign bool
	// holdsResult says that a callee may come to write the spill itself. See sharing.go.
	holdsResult bool
	// shared says that another field has some of the same bytes.
	shared bool
}

// A frameLayout is where everything is in a frame.
type frameLayout struct {
	fields      []field
	fieldOf     map[ir.Value]*field
	index       *field // nil if the switch ABI can do without
	recomputed  map[ir.Value]bool
	size, align uint64
}

// A fieldMaker turns objects and spills into fields, and picks the spills that give the smallest frame.
type fieldMaker struct {
	*shape
	module *moduleFacts
	solver *rangeSolver
	rules  frameRules
}

// layOut packs each choice of spills. Of equal frames it keeps the first, which rematerialises least.
func (k fieldMaker) layOut(objects *objectSet, choices []spillChoice) (best frameLayout) {
	var fixed []field
	if k.abi == Switch {
		fixed = k.switchHeader()
	}
	for _, o := range objects.all {
		if o.reason != notInFrame {
			fixed = append(fixed, k.objectField(o))
		}
	}
	for n, choice := range choices {
		fields := slices.Concat(fixed, k.spillFields(choice.spills, objects.results))
		if size, align := k.rules.pack(fields); n == 0 || size < best.size {
			best = frameLayout{fields: fields, recomputed: choice.recomputed, size: size, align: align}
		}
	}
	k.rules.avoidBarriers(&best)
	best.fieldOf = make(map[ir.Value]*field, len(best.fields))
	for n := range best.fields {
		if f := &best.fields[n]; f.kind == IndexField {
			best.index = f
		} else if f.value != 0 {
			best.fieldOf[f.value] = f
		}
	}
	for _, f := range overlapping(best.fields, func(*field) bool { return true }) {
		f.shared = true
	}
	return best
}

// switchHeader returns the two function addresses, and an index if a null resume address, which
// means done, is not enough to tell the sites apart.
func (k fieldMaker) switchHeader() []field {
	t, size := k.solver.t, pointerSize(k.m)
	align := k.m.Layout().Align(ir.Ptr)
	fields := []field{
		{Item: layout.Item{Size: size, Align: align, Fixed: true, Offset: resumeSlot * size}, kind: HeaderField},
		{Item: layout.Item{Size: size, Align: align, Fixed: true, Offset: destroySlot * size}, kind: HeaderField},
	}
	var atFinals []event
	for _, site := range k.sites {
		if store := site.stateStore(); site.final {
			read := k.f.Last(site.destroy)
			atFinals = append(atFinals, event{t.points[store] - 1, store, touches | writes | kills}, event{t.points[read], read, reads})
		}
	}
	finals := len(atFinals) / 2
	if finals <= 1 && len(k.sites)-finals <= 1 {
		return fields
	}
	bytes := uint64(1)
	for len(k.sites) > 1<<(8*bytes) {
		bytes *= 2
	}
	index := field{Item: layout.Item{Size: bytes, Align: bytes}, kind: IndexField}
	// If it only tells the final sites apart, it is only live at those. An unwinding coro.end may store it too, unless it has a site.
	if len(k.sites)-finals <= 1 && len(k.sites)-k.suspendCount() >= len(t.unwindEnds) {
		index.events = mergeEvents(atFinals)
		index.Live = k.solver.solve([]history{index.history})[0].live
	}
	return append(fields, index)
}

func (k fieldMaker) objectField(o *object) field {
	f := field{Item: layout.Item{Size: o.size, Align: o.align, Live: o.live}, history: o.history, kind: AllocaField, value: o.root, object: o}
	f.anyAlign = k.acceptsAnyAlign(o)
	switch promised := k.rules.promisedAlign; {
	case o.reason == becausePromise:
		f.kind, f.Live, f.Fixed, f.Offset, f.anyAlign = PromiseField, nil, true, promiseOffset(k.m, o.align), false
	case o.align > promised && f.anyAlign:
		f.Align = promised
	case o.align > promised:
		f.Size, f.Align, f.realignTo = o.size+o.align-promised, promised, o.align
	}
	if o.root.Inst() == 0 {
		f.kind = ByValField
	}
	if k.isWrittenOutOfTurn(o.events) || o.accessedElsewhere && k.module.hasInvariantMemory {
		f.Live = nil
	}
	return f
}

// acceptsAnyAlign reports whether nothing but plain accesses can tell how an object is aligned.
func (k fieldMaker) acceptsAnyAlign(o *object) bool {
	f := k.f
	return !slices.ContainsFunc(o.pointers, func(p analysis.DerivedPointer) bool { return f.Op(p.Value.Inst()).IsCall() }) &&
		!slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool {
			info := f.Info(use.User)
			plain := (info.Op == ir.OpLoad || info.Op == ir.OpStore) && info.Ordering == 0 || f.CalledIntrinsic(use.User).IsMemIntrinsic()
			return !isMarker(use) && use.Kind != analysis.UseCompare && (!plain || use.Volatile || use.Kind != analysis.UseRead && use.Kind != analysis.UseWrite)
		})
}

// isWrittenOutOfTurn reports whether storage is written where live ranges do not say what else is
// live: on a suspend's way back to the caller, or where coro.begin may have been bypassed.
func (k fieldMaker) isWrittenOutOfTurn(events []event) bool {
	t := k.solver.t
	return slices.ContainsFunc(events, func(e event) bool {
		b := k.f.BlockOf(e.inst)
		return e.does&writes != 0 && (t.blocks[b].afterReturn || e.point > t.frameStart && !t.hasFrame(b))
	})
}

// spillFields gives each value a slot, which is live from the store after its definition to the reloads before its readers.
func (k fieldMaker) spillFields(spills []spill, results map[ir.Value]bool) []field {
	t, dl := k.solver.t, k.m.Layout()
	fields, histories := make([]field, len(spills)), make([]history, len(spills))
	for n, s := range spills {
		def, kind := s.value.Inst(), SpillField
		if def == 0 {
			kind = ArgumentField
		}
		if t.isBeforeBegin(def) {
			def = k.begin
		}
		events := append(make([]event, 0, 1+len(s.readers)), event{t.points[def] + 1, def, touches | writes | kills})
		for _, i := range s.readers {
			events = append(events, event{t.points[i], i, reads})
		}
		histories[n].events = mergeEvents(events)
		typ := k.f.TypeOf(s.value)
		item := layout.Item{Size: dl.StoreSize(typ), Align: min(dl.Align(typ), k.rules.spillAlign)}
		if !dl.IsCertain(typ) {
			item.Size = dl.MaxSize(typ)
		}
		fields[n] = field{Item: item, history: histories[n], kind: kind, value: s.value, readers: s.readers, anyAlign: true, holdsResult: results[s.value]}
	}
	for n, solved := range k.solver.solve(histories) {
		if !k.isWrittenOutOfTurn(histories[n].events) {
			fields[n].Live = solved.live
		}
	}
	return fields
}
