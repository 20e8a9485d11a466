package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A slotWriter carries out the plans that move objects to the stack.
type slotWriter struct{ *editor }

// addSlots gives each site of a web a slot in the entry block. It returns the objects' new addresses, by site.
func (o slotWriter) addSlots(p *plan) map[ir.Value]ir.Value {
	slots := map[ir.Value]ir.Value{}
	for _, s := range p.sites() {
		slots[s.call.Value()] = o.newStackSlot(p, s)
	}
	for _, end := range p.ends {
		b := ir.Builder{F: o.f, At: o.f.After(end.after), Loc: o.f.Info(end.after).Loc}
		b.LifetimeEnd(slots[p.aliases[end.site].inst.Value()])
	}
	for _, s := range p.sites() {
		if s.tagged {
			slots[s.call.Value()] = o.storeTag(p, s, slots[s.call.Value()])
		}
	}
	return slots
}

// oldAndMarked are the collector's bits in a type tag. It neither traces nor frees an object that has both.
const oldAndMarked = 3

// storeTag writes a site's type tag into the word before its object, and returns the object's address.
func (o slotWriter) storeTag(p *plan, s *site, slot ir.Value) ir.Value {
	f := o.f
	b := f.BuildBefore(s.call)
	// The collector's rules allow only julia.pointer_from_objref to make a plain pointer of the type.
	address := p.events[slices.IndexFunc(p.events, func(e event) bool { return e.kind == evAddress })].User
	tag := b.Call(f.CalledFunction(address), b.Cast(ir.OpAddrSpaceCast, tagOf(f, s), f.TypeOf(f.Args(address)[0]))).Value()
	object := b.Offset(slot, s.slotOffset())
	b.Store(b.Offset(tag, oldAndMarked), b.GEP(f.TypeOf(tag), object, f.Module.Int(ir.I32, -1)), 1)
	return object
}

// moveBlocks moves the blocks of a web that malloc or its like allocates.
func (o slotWriter) moveBlocks(p *plan) {
	f, slots := o.f, o.addSlots(p)
	for n := range p.events {
		e := &p.events[n]
		if e.kind == evRelease || e.kind == evMarker {
			if slot := slots[p.aliases[e.alias].inst.Value()]; slot != 0 && e.kind == evRelease && !o.survey().callsSetjmp {
				f.BuildBefore(e.User).LifetimeEnd(slot)
			}
			o.dropCall(e.User)
		} else if e.kind != evDefine {
			f.Info(e.User).Flags &^= ir.Tail
			shareAcrossIterations(f, e.User)
		}
	}
	for _, s := range p.sites() {
		f.ReplaceAllUses(s.call.Value(), slots[s.call.Value()])
		o.dropCall(s.call)
	}
}

// shareAcrossIterations drops the metadata which says that no other iteration of a loop touches or changes
// the memory of an access. Each iteration had an object of its own, and now all share one slot.
func shareAcrossIterations(f *ir.Function, access ir.Inst) {
	if info := f.Info(access); info.Attachments != 0 {
		info.Attachments = f.Module.Detach(info.Attachments, ir.AttachAccessGroup, ir.AttachParallelLoopAccess, ir.AttachInvariantLoad, ir.AttachInvariantGroup)
	}
}

func (o slotWriter) newStackSlot(p *plan, s *site) ir.Value {
	f, m := o.f, o.f.Module
	entry := f.BuildAt(f.Top(f.Entry()))
	// Objects of size zero still have addresses of their own.
	slot := entry.Alloca(m.ArrayType(uint64(s.slotOffset()+max(s.size, 1)), ir.I8), s.align)
	if p.references {
		// The collector finds roots by this type.
		f.Info(slot.Inst()).Elem = o.reference
		f.SetOperand(slot.Inst(), 0, m.Int(ir.I32, max(1, s.size/int64(m.Layout().Size(o.reference)))))
	}
	f.SetName(slot, f.NameOf(s.call.Value()))
	info := f.Info(slot.Inst())
	info.Loc, info.Attachments = f.Info(s.call).Loc, attachmentsForAlloca(m, f.Info(s.call).Attachments)

	b := f.BuildBefore(s.call)
	// The collector scans a root slot throughout the call, and a longjmp may bypass any lifetime marker.
	if !p.references && !o.survey().callsSetjmp {
		b.LifetimeStart(slot)
	}
	if (s.zeroed || p.references) && s.size > 0 {
		b.MemSet(slot, 0, uint64(s.slotOffset()+s.size), s.align)
	}
	if s.callee.box != nil {
		b.Store(f.Args(s.call)[0], b.Offset(slot, s.slotOffset()), s.align)
	}
	if p.resumed {
		// As with a heap object, any call may now read the slot, so no store to it is dead.
		preserve(f, s.call, s.call, slot)
	}
	return slot
}

// attachmentsForAlloca drops the attachments that only a call may have.
func attachmentsForAlloca(m *ir.Module, list ir.Attachments) ir.Attachments {
	return m.Attachments(slices.DeleteFunc(slices.Clone(m.AttachmentsOf(list)), func(a ir.Attachment) bool {
		if a.Kind < ir.NumFixedAttachKinds {
			return a.Kind != ir.AttachAnnotation && a.Kind != ir.AttachNoSanitize
		}
		return slices.Contains([]string{"alloc_token", "callee_type", "heapallocsite", "srcloc", "mmra", "noalias.addrspace"}, m.AttachName(a.Kind))
	})...)
}

// moveObjects moves the objects of a Julia web. It derives every pointer again from the slots, outside
// the collector's address spaces, so that the collector never sees a slot's address.
func (o slotWriter) moveObjects(p *plan) {
	f, m, plain := o.f, o.f.Module, o.addSlots(p)
	pointer := m.PointerType(m.Layout().AllocaAddrSpace)
	variables := o.untrackVariables(p, plain)
	var merges []ir.Inst
	for _, i := range p.derived {
		if _, done := plain[i.Value()]; done || o.aliasOf(p.web, i.Value()) < 0 {
			continue
		}
		info := *f.Info(i)
		info.Type = pointer
		if info.Op == ir.OpPhi || info.Op == ir.OpSelect {
			plain[i.Value()] = f.Insert(f.Before(i), info, slices.Clone(f.Operands(i))...).Value()
			merges = append(merges, plain[i.Value()].Inst())
		} else if base := plain[f.Operand(i, 0)]; info.Op == ir.OpGetElementPtr {
			plain[i.Value()] = f.Insert(f.Before(i), info, slices.Concat([]ir.Value{base}, f.Operands(i)[1:])...).Value()
			f.SetName(plain[i.Value()], f.NameOf(i.Value()))
		} else {
			plain[i.Value()] = base
		}
	}
	for _, i := range merges {
		for n := range f.Operands(i) {
			if v := f.Operand(i, n); plain[v] != 0 {
				f.SetOperand(i, n, plain[v])
			} else if m.IsPointer(f.TypeOf(v)) {
				f.SetOperand(i, n, m.Zero(pointer))
			}
		}
	}
	for n := range p.events {
		if e := &p.events[n]; e.kind == evAssign {
			store := f.BuildBefore(e.User).Store(cmp.Or(plain[o.assigned(e)], m.Zero(pointer)), variables[e.alias], 0)
			f.Info(store).Flags = ir.Volatile
			if f.Op(e.User) == ir.OpStore {
				o.dead = append(o.dead, e.User)
			}
		} else {
			o.untrackUse(p, e, plain)
		}
	}
	o.erasePointers(p.web)
}

// untrackVariables gives each variable a second alloca that is not a GC root, and loads from that. It returns those by alias.
func (o slotWriter) untrackVariables(p *plan, plain map[ir.Value]ir.Value) map[int]ir.Value {
	f := o.f
	pointer, variables := f.Module.PointerType(f.Module.Layout().AllocaAddrSpace), map[int]ir.Value{}
	for n := range p.events {
		e := &p.events[n]
		if p.aliases[e.alias].variable && variables[e.alias] == 0 {
			variables[e.alias] = f.BuildAt(f.Top(f.Entry())).Alloca(pointer, 0)
		}
		if p.aliases[e.alias].variable && e.kind == evFeed {
			load := f.BuildBefore(e.User).Load(pointer, variables[e.alias], 0)
			plain[e.User.Value()], f.Info(load.Inst()).Flags = load, ir.Volatile
		}
	}
	return variables
}

func (o slotWriter) untrackUse(p *plan, e *event, plain map[ir.Value]ir.Value) {
	f, m, i := o.f, o.f.Module, e.User
	pointer, b := plain[e.pointer], f.BuildBefore(i)
	switch e.kind {
	case evDefine, evFeed:
	case evBarrier, evMarker:
		o.dead = append(o.dead, i)
	case evTypeof:
		o.replace(i, tagOf(f, p.aliases[e.alias].site))
	case evAddress:
		o.replace(i, b.Cast(ir.OpAddrSpaceCast, pointer, f.Info(i).Type))
		o.clearTails()
	case evElements:
		o.replace(i, b.Cast(ir.OpAddrSpaceCast, f.Args(i)[1], f.Info(i).Type))
		o.clearTails()
	case evPreserve, evRoots:
		var roots []ir.Value
		if p.references {
			roots = append(roots, plain[p.aliases[e.alias].inst.Value()])
		}
		o.replaceRoot(e, roots)
	case evCompare:
		if other := plain[f.Operand(i, 1-e.Operand)]; other != 0 && e.Operand == 0 {
			o.replace(i, b.Compare(f.Info(i).Pred, pointer, other))
		} else if other == 0 && e.state == mayBeVirtual {
			o.foldComparison(e, 0, m.Bool(true))
		} else if other == 0 {
			o.foldComparison(e, m.Zero(f.TypeOf(e.pointer)), b.Compare(ir.NE, pointer, m.Zero(f.TypeOf(pointer))))
		}
	case evArgument:
		f.SetOperand(i, e.Operand, b.Cast(ir.OpAddrSpaceCast, pointer, f.TypeOf(e.pointer)))
		f.Info(i).Flags &^= ir.Tail
	default:
		f.SetOperand(i, e.Operand, pointer)
		shareAcrossIterations(f, i)
		info := f.Info(i)
		// Julia's alias tags say that an immutable object never changes, and that its parent keeps a loaded reference alive.
		info.Attachments = m.Detach(info.Attachments, ir.AttachTBAA, ir.AttachAliasScope, ir.AttachNoAlias)
		if info.Op.IsCall() {
			info.Flags &^= ir.Tail
			f.RedeclareIntrinsic(i)
		} else if p.resumed && info.Op != ir.OpVAArg {
			info.Flags |= ir.Volatile
		}
	}
}
